"""Ties the reader's marks to the miner's Solutions: which one is meant, and which rivalled it.

The miner finds all of a thread's options without knowing the question. The reader knows the
question, so where the two disagree, the reader is believed.
"""

from collections.abc import Sequence
from math import log
from typing import TYPE_CHECKING

from whyso.records import Answer, Argument, Outcome, Quote, Solution, Stance, Thread
from whyso.text.words import without_urls

if TYPE_CHECKING:
    from whyso.models.encoders import Embedder

MOST_OPTIONS = 3

_SAME_MATTER = 0.4  # the least cosine between two options that answer one problem
# The stances of the reasons for an outcome, and of what weighed the other way.
_SIDES: dict[Outcome, tuple[Stance, Stance]] = {
    "adopted": ("pro", "con"),
    "rejected": ("con", "pro"),
}


def with_decision(answer: Answer, thread: Thread, embedder: "Embedder") -> Answer:
    """The answer with `thread`, now mined, as its first, and with `decision` and `options`."""
    asked = solution_meant(answer, thread)
    if asked:
        asked = as_read(asked, answer)
        thread = with_solution(thread, asked)
        options = Matters(thread, embedder).rivals_of(asked)[:MOST_OPTIONS]
    else:
        options = _nearest(answer, thread.solutions, embedder)[: MOST_OPTIONS + 1]
    found = {
        "threads": (thread, *answer.threads[1:]),
        "decision": asked.id if asked else None,
        "options": tuple(solution.id for solution in options),
    }
    return answer.model_copy(update=found)


def solution_meant(answer: Answer, thread: Thread) -> Solution | None:
    """The Solution that holds the reader's choice, or else the only one that holds its reasons."""
    for solution in thread.solutions:
        if answer.choice in solution.quotes:
            return solution
    reasons = leading_reasons(answer)
    holders = [s for s in thread.solutions if _is_explained(s, reasons, answer.outcome)]
    return holders[0] if len(holders) == 1 else None


def leading_reasons(answer: Answer) -> list[Quote]:
    """The reasons that a sure answer shows, or else the best one."""
    return [q for q in answer.reasons if q.id in answer.because] or list(answer.reasons[:1])


def as_read(solution: Solution, answer: Answer) -> Solution:
    """The Solution, corrected by what the reader marked if it surely is the option asked about."""
    if answer.choice not in solution.quotes:  # The miner often ties a reason to the wrong option.
        return solution
    quotes = sorted(solution.quotes, key=lambda quote: quote != answer.choice)
    solution = solution.model_copy(update={"quotes": tuple(quotes)})
    if answer.outcome == "open":  # The reader is unsure, which is no disagreement.
        return solution
    side, other_side = _SIDES[answer.outcome]
    stances = dict.fromkeys(answer.because, side) | {q.id: other_side for q in answer.against}

    def corrected(argument: Argument) -> Argument:
        marked = (stances[quote.id] for quote in argument.quotes if quote.id in stances)
        return Argument(stance=next(marked, argument.stance), quotes=argument.quotes)

    return Solution(
        id=solution.id,
        quotes=solution.quotes,
        outcome=answer.outcome,
        outcome_quotes=solution.outcome_quotes if solution.outcome == answer.outcome else (),
        arguments=tuple(map(corrected, solution.arguments)),
    )


def with_solution(thread: Thread, solution: Solution) -> Thread:
    """The thread with this Solution in place of the one that has its id."""
    solutions = (solution if own.id == solution.id else own for own in thread.solutions)
    return thread.model_copy(update={"solutions": tuple(solutions)})


class Matters:
    """A thread often settles several matters. This tells which Solutions are on the same one."""

    def __init__(self, thread: Thread, embedder: "Embedder") -> None:
        self._thread, solutions = thread, thread.solutions
        problem = " ".join([thread.title, *(quote.text for quote in thread.problem[:2])])
        subject, *vectors = embedder.embed([without_urls(problem), *map(_said, solutions)])
        self._vectors = {s.id: vector for s, vector in zip(solutions, vectors, strict=True)}
        self._on_problem = {id: float(vector @ subject) for id, vector in self._vectors.items()}
        self.by_weight = sorted(solutions, key=lambda solution: -self._weight(solution))

    def rivals_of(self, chosen: Solution) -> list[Solution]:
        # An option that nobody argued about is more often a detail of the decision than its rival.
        weighed = (s for s in self.by_weight if s.arguments or s.outcome != "open")
        return [other for other in weighed if self._are_rivals(chosen, other)]

    def _are_rivals(self, chosen: Solution, other: Solution) -> bool:
        def alike(one: Solution) -> float:
            return float(self._vectors[one.id] @ self._vectors[other.id])

        # Whatever else was adopted stands beside an adopted option, so it cannot have lost to it.
        beside = [s for s in self._thread.adopted() if s != chosen and chosen.outcome == "adopted"]
        if other == chosen or other in beside or any(alike(s) > alike(chosen) for s in beside):
            return False
        # If a thread adopted only its main option, then what it rejected lost to that one.
        main = self.by_weight[0]
        if main in (chosen, other) and not self._thread.adopted()[1:]:
            lesser = other if main == chosen else chosen
            if lesser.outcome == "rejected":
                return True
        # Two answers to one problem may have few words in common.
        both_answer = min(self._on_problem[s.id] for s in (chosen, other) if s != main)
        return max(alike(chosen), both_answer) >= _SAME_MATTER

    def _weight(self, solution: Solution) -> float:
        """How central a Solution is. One that was adopted comes before any other."""
        thread = self._thread
        size = log(len(solution.quotes) + len(solution.argued())) / 8
        opens_pull = thread.kind == "pull" and any(
            quote.post == thread.opening_id for quote in solution.quotes
        )
        standing = {"adopted": 2, "open": 0, "rejected": 0 if thread.ending == "dropped" else -2}
        return standing[solution.outcome] + self._on_problem[solution.id] + size + opens_pull / 4


def _is_explained(solution: Solution, reasons: Sequence[Quote], outcome: Outcome) -> bool:
    """Whether the reasons can be why this Solution had that outcome.

    The reason for one option is often an objection to another, and then the other is not meant.
    """
    if outcome in ("open", solution.outcome):
        held = [*solution.quotes, *solution.argued()]
    elif solution.outcome == "open":
        held = solution.argued(_SIDES[outcome][0])
    else:
        return False
    return any(reason in held for reason in reasons)


def _nearest(answer: Answer, solutions: Sequence[Solution], embedder: "Embedder") -> list[Solution]:
    """The options that were argued over or settled, the nearest to the question first."""
    weighed = [s for s in solutions if s.arguments or s.outcome != "open"]
    subject = " ".join([answer.question, answer.choice.text if answer.choice else ""])
    asked, *vectors = embedder.embed([without_urls(subject), *map(_said, weighed)])
    cosines = {s.id: float(vector @ asked) for s, vector in zip(weighed, vectors, strict=True)}
    return sorted(weighed, key=lambda solution: -cosines[solution.id])


def _said(solution: Solution) -> str:
    return without_urls(" ".join(quote.text for quote in solution.quotes[:3]))
