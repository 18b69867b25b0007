"""Solutions from DSEA's roles and DSPA's relations. What is unsure is left `open` or `unclear`."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from whyso.miner.card import Thresholds
from whyso.miner.heads import OUTCOMES, Relation, Role
from whyso.miner.linkage import average_linkage
from whyso.miner.predictions import Extraction, Pairing
from whyso.miner.stated_options import with_stated_options
from whyso.records import Argument, Outcome, Quote, Rationale, Solution, Stance

Mask = NDArray[np.bool_]

_MOST_PROBLEM_SENTENCES = 4
_MOST_OUTCOME_SENTENCES = 2
_LIKELY = 0.5
_VERDICT_WEIGHT = 0.8


class _Tie(NamedTuple):
    """A sentence's tie to a solution."""

    sentence: int
    strength: float
    negative: float  # how likely it argues against the solution, or turns it down


@dataclass
class _Group:
    sentences: list[int]
    arguments: list[_Tie] = field(default_factory=list)
    verdicts: list[_Tie] = field(default_factory=list)


def construct(extraction: Extraction, pairing: Pairing, thresholds: Thresholds) -> Rationale:
    thread = extraction.discussion.thread
    mined = _Construction(extraction, pairing, thresholds).rationale()
    return with_stated_options(thread, mined) if thread.kind == "record" else mined


class _Construction:
    def __init__(self, extraction: Extraction, pairing: Pairing, thresholds: Thresholds) -> None:
        self.thread = extraction.discussion.thread
        self.quotes = [sentence.quote for sentence in extraction.discussion.sentences]
        self.roles, self.outcomes = extraction.roles, extraction.outcomes
        self.first, self.second = pairing.pairs
        self.logits = pairing.logits
        self.thresholds = thresholds

    def rationale(self) -> Rationale:
        problem = self.roles[:, Role.PROBLEM]
        likeliest = np.argsort(-problem)[:_MOST_PROBLEM_SENTENCES]
        shown = self.roles[:, [Role.SOLUTION, Role.ARGUMENT, Role.PROBLEM]].astype(float).round(3)
        return Rationale(
            problem=tuple(self.quotes[i] for i in sorted(likeliest) if problem[i] >= _LIKELY - 0.1),
            solutions=tuple(map(self._solution, self.groups())),
            roles={quote.id: tuple(row) for quote, row in zip(self.quotes, shown, strict=True)},
        )

    def groups(self) -> list[_Group]:
        design, solution, argument = self.roles[:, : Role.PROBLEM].T
        limits = self.thresholds
        # A design sentence takes the role that is further above its threshold, or both.
        leans = solution - limits.solution >= argument - limits.argument
        states = (design >= limits.design) & (leans | (solution >= limits.solution))
        argues = (design >= limits.design) & (~leans | (argument >= limits.argument))
        same = self._scores(Relation.SAME_SOLUTION, states[self.first] & states[self.second])
        clusters = average_linkage(np.flatnonzero(states).tolist(), same, limits.same_solution)
        groups = [_Group(cluster) for cluster in clusters]
        group_of = np.full(len(design), -1)
        for index, group in enumerate(groups):
            group_of[group.sentences] = index
        for index, tie in self._ties(argues, group_of, Relation.SUPPORTS, Relation.AGAINST):
            groups[index].arguments.append(tie)
        settles = self.roles[:, Role.VERDICT] >= _LIKELY / 2
        for index, tie in self._ties(settles, group_of, Relation.SETTLES, Relation.REJECTS):
            strength = tie.strength * self.roles[tie.sentence, Role.VERDICT]
            groups[index].verdicts.append(tie._replace(strength=strength))
        return groups

    def _scores(self, relation: Relation, chosen: Mask) -> list[tuple[int, int, float]]:
        first, second = self.first[chosen].tolist(), self.second[chosen].tolist()
        return list(zip(first, second, expit(self.logits[chosen, relation]).tolist(), strict=True))

    def _ties(
        self, sentences: Mask, group_of: NDArray[np.int64], choice: Relation, negative: Relation
    ) -> list[tuple[int, _Tie]]:
        """For each sentence, the group whose sentences together draw most of its choice."""
        rows = np.flatnonzero(sentences[self.first] & (group_of[self.second] >= 0))
        ties = []
        for own in np.split(rows, np.flatnonzero(np.diff(self.first[rows])) + 1):
            if not len(own):
                continue
            targets, logits = self.second[own], self.logits[own]
            odds = np.exp(logits[:, choice] - logits[:, choice].max())
            odds *= self.roles[targets, Role.SOLUTION]
            shares = np.bincount(group_of[targets], odds) / odds.sum()
            best = int(shares.argmax())
            against = np.average(
                expit(logits[:, negative]), weights=odds * (group_of[targets] == best)
            )
            ties.append((best, _Tie(int(self.first[own[0]]), float(shares[best]), float(against))))
        return ties

    def _solution(self, group: _Group) -> Solution:
        lead = max(group.sentences, key=self._stands_alone)
        outcome = self._outcome(group)
        return Solution(
            id="s" + self.quotes[group.sentences[0]].id[1:],
            quotes=tuple(self.quotes[i] for i in sorted(group.sentences, key=lambda i: i != lead)),
            outcome=outcome,
            outcome_quotes=self._outcome_quotes(group, outcome),
            arguments=self._arguments(group),
        )

    def _stands_alone(self, sentence: int) -> float:
        """How well a sentence states its solution to someone who reads no other."""
        roles = self.roles[sentence]
        fullness = min(len(self.quotes[sentence].text), 100) / 250
        return float(roles[Role.SOLUTION] + roles[Role.LEAD] - roles[Role.VERDICT] + fullness)

    def _outcome_odds(self, group: _Group) -> NDArray[np.float64]:
        """What its own sentences suggest, moved by the sentences that seem to settle it."""
        weights = self.roles[group.sentences, Role.SOLUTION]
        own = np.average(self.outcomes[group.sentences], axis=0, weights=weights)
        agreed = sum(tie.strength * (1 - tie.negative) for tie in group.verdicts)
        refused = sum(tie.strength * tie.negative for tie in group.verdicts)
        odds = own * np.exp(_VERDICT_WEIGHT * np.sqrt([agreed, refused, 0]))
        return np.asarray(odds / odds.sum())

    def _outcome(self, group: _Group) -> Outcome:
        odds = self._outcome_odds(group)
        outcome = OUTCOMES[int(odds.argmax())]
        # A thread that went on elsewhere was closed, but what it proposed was not turned down.
        if outcome == "rejected" and self.thread.continued_in:
            return "open"
        return outcome if odds.max() >= self.thresholds.outcome else "open"

    def _outcome_quotes(self, group: _Group, outcome: Outcome) -> tuple[Quote, ...]:
        if outcome == "open":
            return ()
        agreeing = [
            tie
            for tie in sorted(group.verdicts, key=lambda tie: -tie.strength)
            if tie.strength >= _LIKELY / 2 and (tie.negative > _LIKELY) == (outcome == "rejected")
        ]
        return tuple(self.quotes[tie.sentence] for tie in agreeing[:_MOST_OUTCOME_SENTENCES])

    def _arguments(self, group: _Group) -> tuple[Argument, ...]:
        """The surest first."""
        by_stance: dict[Stance, list[int]] = defaultdict(list)
        for tie in group.arguments:
            by_stance[self._stance(tie)].append(tie.sentence)
        sure = {
            t.sentence: t.strength * self.roles[t.sentence, Role.ARGUMENT] for t in group.arguments
        }
        same = [edge for sentence in sure for edge in self._same_argument(sentence)]
        points = [
            (stance, point)
            for stance, sentences in by_stance.items()
            for point in average_linkage(sentences, same, _LIKELY)
        ]
        points.sort(key=lambda point: -max(sure[sentence] for sentence in point[1]))
        return tuple(
            Argument(stance=stance, quotes=tuple(self.quotes[i] for i in point))
            for stance, point in points
        )

    def _same_argument(self, sentence: int) -> list[tuple[int, int, float]]:
        start, end = np.searchsorted(self.first, [sentence, sentence + 1])
        scores = expit(self.logits[start:end, Relation.SAME_ARGUMENT]).tolist()
        others = self.second[start:end].tolist()
        return [(sentence, other, score) for other, score in zip(others, scores, strict=True)]

    def _stance(self, tie: _Tie) -> Stance:
        if max(tie.negative, 1 - tie.negative) < self.thresholds.stance:
            return "unclear"
        return "con" if tie.negative > _LIKELY else "pro"
