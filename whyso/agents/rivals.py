"""A thread often settles several things. Find its main one, and the options that rivalled it."""

import re
from math import log

import numpy as np

from whyso.errors import WhysoError
from whyso.records import DESCRIPTION, Decision, Solution, Thread
from whyso.retrieval.encoders import Embedder
from whyso.text.words import without_urls

_SAME_MATTER = 0.45
_OFFERED_INSTEAD = re.compile(
    r"\b(?:instead|alternative\w*|rather than|another (?:option|approach|way)|why not)\b",
    re.IGNORECASE,
)
_BONUS_IF_OFFERED_INSTEAD = 0.15


def decision_in(thread: Thread, solution_id: str | None, embedder: Embedder) -> Decision:
    if not thread.solutions:
        raise WhysoError(f"the miner found no design option in {thread.key}, so no decision")
    ids = [solution.id for solution in thread.solutions]
    if solution_id and solution_id not in ids:
        raise WhysoError(f"{thread.key} has no solution {solution_id}; it has {', '.join(ids)}")
    texts = [_said(solution) for solution in thread.solutions]
    problem = " ".join([thread.title, *(quote.text for quote in thread.problem[:2])])
    vectors = embedder.embed([without_urls(problem), *texts])
    on_problem, alike = vectors[1:] @ vectors[0], vectors[1:] @ vectors[1:].T
    weights = [_weight(thread, *both) for both in zip(thread.solutions, on_problem, strict=True)]
    main = int(np.argmax(weights))
    chosen = ids.index(solution_id) if solution_id else main
    # Whatever else was adopted stands beside the chosen option, so it cannot have lost to it.
    beside = [
        i
        for i, solution in enumerate(thread.solutions)
        if i != chosen and solution.outcome == "adopted" == thread.solutions[chosen].outcome
    ]

    def is_rival(i: int) -> bool:
        if i in beside or any(alike[i, other] > alike[i, chosen] for other in beside):
            return False
        if thread.solutions[i].outcome == "rejected" and main == chosen and not beside:
            return True
        near = max(alike[i, chosen], on_problem[i] if main == chosen else 0)
        offered = bool(_OFFERED_INSTEAD.search(texts[i]))
        return bool(near + _BONUS_IF_OFFERED_INSTEAD * offered >= _SAME_MATTER)

    others = sorted((i for i in range(len(ids)) if i != chosen), key=lambda i: -weights[i])
    # An option that nobody argued about is more often a detail of the decision than its rival.
    rivals = [i for i in others if is_rival(i) and _was_weighed(thread.solutions[i])]
    return Decision(
        thread=thread,
        solution=thread.solutions[chosen],
        rivals=tuple(thread.solutions[i] for i in rivals),
        separate=tuple(thread.solutions[i] for i in others if i not in rivals),
    )


def _weight(thread: Thread, solution: Solution, on_problem: float) -> float:
    """How central a solution is. One that was adopted comes before any other."""
    size = log(len(solution.quotes) + len(solution.argued())) / 8
    opens = any(quote.post == DESCRIPTION for quote in solution.quotes)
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
