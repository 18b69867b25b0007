"""The gains and costs that a decision record states under its own headings. No model guesses."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whyso.agents.options import leading_reasons
from whyso.miner.stated_options import with_stated_options
from whyso.reader.reading import Reading
from whyso.records import Answer, Argument, Rationale, Side, Solution, Stance, Thread
from whyso.text.words import stems

_OF_THE_CHOSEN: dict[Stance, Side] = {"pro": "gain", "con": "cost"}
_OF_A_RIVAL: dict[Stance, Side] = {"con": "gain", "pro": "cost"}


class Stated(NamedTuple):
    argument: Argument
    side: Side
    is_asked: bool  # it is about the chosen option, or about a rival that the question names


def stated_in(record: Thread, question: str) -> Iterator[Stated]:
    """Those of the chosen option come first. A record that adopted nothing has none."""
    options = _options(record)
    chosen = next((option for option in options if option.outcome == "adopted"), None)
    if chosen is None:
        return
    others = stems(question) - stems(f"{record.title} {chosen.quotes[0].text}")
    for option in sorted(options, key=lambda option: option is not chosen):
        sides = _OF_THE_CHOSEN if option is chosen else _OF_A_RIVAL
        is_asked = option is chosen or bool(others & stems(option.quotes[0].text))
        for argument in option.arguments:
            if argument.stance in sides:
                yield Stated(argument, sides[argument.stance], is_asked)


def as_stated(readings: Sequence[Reading], question: str) -> list[Reading]:
    """What a record says against its decision is no reason for it, and each point stands alone."""
    kept = []
    for reading in readings:
        stated = list(stated_in(reading.thread, question))
        costs = {quote for each in stated if each.side == "cost" for quote in each.argument.quotes}
        openings = {each.argument.quotes[0] for each in stated}
        reasons = tuple(
            reason.model_copy(update={"context": None}) if reason.quote in openings else reason
            for reason in reading.reasons
            if reason.quote not in costs
        )
        kept += [reading.model_copy(update={"reasons": reasons})] if reasons else []
    return sorted(kept, key=lambda reading: reading.reasons[0].rank)


def record_behind(answer: Answer, question: str) -> Thread | None:
    """The listed decision record that holds the first reason, or names the thread that does.

    Unless it holds a sure reason it may be about another matter, so the question must also have a
    word of its title or of one of its options.
    """
    homes = {quote.thread for quote in leading_reasons(answer)}
    for record in (thread for thread in answer.threads if thread.kind == "record"):
        if answer.sure and record.key in homes:
            return record
        subject = " ".join([record.title, *(each.quotes[0].text for each in _options(record))])
        is_tied = homes & {record.key, *(link.key for link in record.links)}
        if is_tied and stems(question) & stems(subject):
            return record
    return None


def _options(thread: Thread) -> Sequence[Solution]:
    return with_stated_options(thread, Rationale()).solutions if thread.kind == "record" else ()
