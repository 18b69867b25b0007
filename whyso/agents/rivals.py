"""A thread often settles several things. Find its main one, and the options that rivalled it."""

import re
from math import log
from typing import TYPE_CHECKING

from whyso.errors import WhysoError
from whyso.records import Decision, Solution, Thread
from whyso.text.words import without_urls

if TYPE_CHECKING:
    from whyso.models.encoders import Embedder

_SAME_MATTER = 0.4
_OFFERED_INSTEAD = re.compile(
    r"\b(?:instead|alternative\w*|rather than|another (?:option|approach|way)|why not)\b",
    re.IGNORECASE,
)
_BONUS_IF_OFFERED_INSTEAD = 0.15


class Matters:
    """How near a thread's Solutions are to its problem, and to each other."""

    def __init__(self, thread: Thread, embedder: "Embedder") -> None:
        self._thread, self._solutions = thread, thread.solutions
        problem = " ".join([thread.title, *(quote.text for quote in thread.problem[:2])])
        subject, *vectors = embedder.embed([without_urls(problem), *map(_said, thread.solutions)])
        self._vectors = {s.id: vector for s, vector in zip(self._solutions, vectors, strict=True)}
        self._on_problem = {id: float(vector @ subject) for id, vector in self._vectors.items()}
        self.by_weight = sorted(
            self._solutions, key=lambda s: -_weight(thread, s, self._on_problem[s.id])
        )

    def are_rivals(self, chosen: Solution, other: Solution) -> bool:
        def alike(one: Solution) -> float:
            return float(self._vectors[one.id] @ self._vectors[other.id])

        # Whatever else was adopted stands beside an adopted option, so it cannot have lost to it.
        beside = [s for s in self._thread.adopted() if s != chosen and chosen.outcome == "adopted"]
        if other == chosen or other in beside or any(alike(s) > alike(chosen) for s in beside):
            return False
        is_main = chosen == self.by_weight[0]
        if other.outcome == "rejected" and is_main and not beside:
            return True
        # Two answers to one problem may have few words in common.
        both_answer = (
            self._on_problem[other.id]
            if is_main
            else min(map(self._on_problem.__getitem__, (chosen.id, other.id)))
        )
        offered = bool(_OFFERED_INSTEAD.search(_said(other)))
        return max(alike(chosen), both_answer) + _BONUS_IF_OFFERED_INSTEAD * offered >= _SAME_MATTER


def decision_in(thread: Thread, solution_id: str | None, embedder: "Embedder") -> Decision:
    by_id = {solution.id: solution for solution in thread.solutions}
    if not by_id:
        raise WhysoError(f"the miner found no design option in {thread.key}, so no decision")
    if solution_id and solution_id not in by_id:
        raise WhysoError(f"{thread.key} has no solution {solution_id}; it has {', '.join(by_id)}")
    matters = Matters(thread, embedder)
    chosen = by_id[solution_id] if solution_id else matters.by_weight[0]
    # An option that nobody argued about is more often a detail of the decision than its rival.
    rivals = [s for s in matters.by_weight if matters.are_rivals(chosen, s) and _was_weighed(s)]
    return Decision(
        thread=thread,
        solution=chosen,
        rivals=tuple(rivals),
        separate=tuple(s for s in matters.by_weight if s not in (chosen, *rivals)),
    )


def _weight(thread: Thread, solution: Solution, on_problem: float) -> float:
    """How central a solution is. One that was adopted comes before any other."""
    size = log(len(solution.quotes) + len(solution.argued())) / 8
    opens = any(quote.post == thread.opening_id for quote in solution.quotes)
    standing = {"adopted": 2, "open": 0, "rejected": 0 if thread.ending == "dropped" else -2}
    return standing[solution.outcome] + on_problem + size + opens * (thread.kind == "pull") / 4


def _was_weighed(solution: Solution) -> bool:
    return bool(
        solution.outcome != "open"
        or solution.argued("con")
        or _OFFERED_INSTEAD.search(_said(solution))
    )


def _said(solution: Solution) -> str:
    return without_urls(" ".join(quote.text for quote in solution.quotes[:3]))
