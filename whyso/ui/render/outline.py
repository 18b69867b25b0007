"""What is shown of an Answer. The `answer.py` of terminal/, markdown/ and html/ each draw it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from whyso.records import Answer, Quote, Solution, Stance, Thread

_MOST_LEADING_ARGUMENTS = 4
_SIDES: tuple[Stance, ...] = ("pro", "con")


@dataclass(frozen=True)
class Reason:
    quote: Quote  # Its text begins with the sentence before it, where it needs that to make sense.
    thread: Thread | None
    elsewhere: bool  # It comes from another thread than the one that heads the answer.


@dataclass(frozen=True)
class Related:
    """A thread in a list. Only the first of a list comes with the option that it adopted."""

    thread: Thread
    adopted: Solution | None


@dataclass(frozen=True)
class Answered:
    thread: Thread
    reasons: list[Reason]
    decision: Solution | None  # The option that the question asked about.
    others: list[Solution]
    later: list[Related]

    @property
    def options(self) -> list[Solution]:
        return [self.decision, *self.others] if self.decision else self.others

    @property
    def quoted(self) -> set[str]:
        """The ids of the sentences that the reasons show."""
        return {reason.quote.id for reason in self.reasons}


@dataclass(frozen=True)
class NotRecorded:
    nearest: list[Related]


def outline(answer: Answer) -> Answered | NotRecorded:
    if answer.status == "not_recorded":
        return NotRecorded(related(answer.threads))
    return answered(answer)


def answered(answer: Answer) -> Answered:
    options = answer.solutions()
    return Answered(
        thread=answer.threads[0],
        reasons=[_reason(quote, answer) for quote in answer.reasons],
        decision=options[0] if answer.decision else None,
        others=options[1:] if answer.decision else options,
        later=related(answer.later),
    )


def related(threads: Sequence[Thread]) -> list[Related]:
    return [
        Related(thread, next(iter(thread.adopted()), None) if place == 0 else None)
        for place, thread in enumerate(threads)
    ]


def surest_arguments(option: Solution, quoted: Set[str]) -> list[tuple[Stance, Quote]]:
    """For the terminal: a sentence of the surest argument on each side, a new one if it has one.

    Arguments come surest first, and the less sure are often about another option.
    """
    found: list[tuple[Stance, Quote]] = []
    for stance in _SIDES:
        surest = next((a.quotes for a in option.arguments if a.stance == stance), ())
        if said := [quote for quote in surest if quote != option.quotes[0]]:
            found.append((stance, next((q for q in said if q.id not in quoted), said[0])))
    return found


def new_arguments(option: Solution, quoted: Set[str]) -> list[tuple[Stance, Quote]]:
    """For a prompt, where room is short: the first sentence on each side that is not yet shown."""
    found: list[tuple[Stance, Quote]] = []
    for stance in _SIDES:
        new = [q for q in option.argued(stance) if q != option.quotes[0] and q.id not in quoted]
        if new:
            found.append((stance, new[0]))
    return found


def leading_arguments(option: Solution) -> list[tuple[Stance, Quote]]:
    """For the chat page, which has more room: the first sentence of each of the surest few."""
    return [
        (argument.stance, argument.quotes[0])
        for argument in option.arguments[:_MOST_LEADING_ARGUMENTS]
        if argument.quotes[0] != option.quotes[0]
    ]


def _reason(quote: Quote, answer: Answer) -> Reason:
    if before := answer.context.get(quote.id):
        quote = quote.model_copy(update={"text": f"{before.text} {quote.text}"})
    thread = next((thread for thread in answer.threads if thread.key == quote.thread), None)
    return Reason(quote, thread, elsewhere=quote.thread != answer.threads[0].key)
