"""The published rules of construction. They know no stance and no outcome."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from whyso.miner.card import Thresholds
from whyso.miner.discussion import Discussion
from whyso.miner.paper.causal import Label
from whyso.miner.predictions import Floats
from whyso.records import Argument, Rationale, Solution

Indexes = NDArray[np.intp]


@dataclass(frozen=True)
class DesignSentences:
    discussion: Discussion
    design: Floats  # for each sentence, how likely it is about design


@dataclass(frozen=True)
class LabelledPairs:
    sentences: Indexes
    labels: Floats  # [first, second, Label]: probabilities, by position in `sentences`


def construct(found: DesignSentences, pairs: LabelledPairs, thresholds: Thresholds) -> Rationale:
    every = [sentence.quote for sentence in found.discussion.sentences]
    quotes = [every[index] for index in pairs.sentences]
    support = pairs.labels[..., Label.SUPPORTING]
    support = np.where(support >= thresholds.argument, support, 0)
    complementary = pairs.labels[..., Label.COMPLEMENTARY] >= thresholds.same_solution
    states = support.any(axis=0)
    argues = np.flatnonzero(support.any(axis=1) & ~states)

    def joined(members: Indexes) -> list[Indexes]:
        count, group = connected_components(complementary[np.ix_(members, members)], directed=False)
        return [members[group == number] for number in range(count)]

    solutions = []
    for members in joined(np.flatnonzero(states)):
        supporters = argues[np.isin(support[argues].argmax(axis=1), members)]
        arguments = (tuple(quotes[i] for i in point) for point in joined(supporters))
        solutions.append(
            Solution(
                id="s" + quotes[members[0]].id[1:],
                quotes=tuple(quotes[i] for i in members),
                outcome="open",
                arguments=tuple(Argument(stance="unclear", quotes=own) for own in arguments),
            )
        )
    stated = {quote.id for solution in solutions for quote in solution.quotes}
    roles = {
        quote.id: (design, 0.0, 0.0) if quote.id in stated else (0.0, design, 0.0)
        for quote, design in zip(every, found.design.astype(float).round(3), strict=True)
    }
    return Rationale(solutions=tuple(solutions), roles=roles)
