"""The Aspect Identifier: which qualities, such as security or speed, a decision bears on."""

import numpy as np

from whyso.agents import prompts
from whyso.agents.branch import Branch
from whyso.agents.brief import Brief, long_enough
from whyso.agents.prompts import ASPECTS, described
from whyso.lazy import LOADING
from whyso.models.chat.chat import Chat
from whyso.models.encoders import Embedder
from whyso.records import Quote

_RANK_COST = 0.03  # what an argument's fit loses for each argument that is ranked above it
_ARGUMENTS_AN_ASPECT = 3  # about one restatement in four is faithful enough to be kept


def identify_aspects(chat: Chat, embedder: Embedder, brief: Brief, count: int) -> list[Branch]:
    """A Branch for each of at most `count` aspects, with the recorded arguments that fit it."""
    # If it is offered them all, a small model names the same few for every decision.
    offered = count + 1 if chat.is_slow else len(ASPECTS)
    among = _nearest_aspects(embedder, brief)[:offered]
    names = chat.choose(prompts.identify_aspects(brief, count, among), among)[:count]
    arguments = _share_out(embedder, brief, names)
    return [Branch(place, name, brief, arguments[name]) for place, name in enumerate(names)]


def _nearest_aspects(embedder: Embedder, brief: Brief) -> list[str]:
    """All the aspects, those nearest in meaning to what was said first."""
    said = [brief.problem, brief.decision, *(quote.text for quote in brief.arguments()[:5])]
    vectors = embedder.embed([*map(described, ASPECTS), *said])
    cosines = vectors[: len(ASPECTS)] @ vectors[len(ASPECTS) :].T
    nearness = dict(zip(ASPECTS, cosines.max(axis=1) + cosines.mean(axis=1), strict=True))
    return sorted(ASPECTS, key=lambda aspect: -nearness[aspect])


def _share_out(embedder: Embedder, brief: Brief, aspects: list[str]) -> dict[str, list[Quote]]:
    """Deals the recorded arguments to the aspects that they fit, favouring the best reasons."""
    with LOADING:  # It is slow to import, and a quick answer does not need it.
        from scipy.optimize import linear_sum_assignment

    quotes = long_enough(brief.arguments())
    vectors = embedder.embed([*map(described, aspects), *(quote.text for quote in quotes)])
    fit = vectors[: len(aspects)] @ vectors[len(aspects) :].T - _RANK_COST * np.arange(len(quotes))
    shares: dict[str, list[Quote]] = {aspect: [] for aspect in aspects}
    left = np.arange(len(quotes))
    for _ in range(_ARGUMENTS_AN_ASPECT):
        rows, columns = linear_sum_assignment(fit[:, left], maximize=True)
        for row, index in zip(rows, left[columns], strict=True):
            shares[aspects[row]].append(quotes[index])
        left = np.delete(left, columns)
    return shares
