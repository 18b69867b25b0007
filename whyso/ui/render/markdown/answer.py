"""An Answer as a block of Markdown for another model's prompt."""

from collections.abc import Iterable, Iterator, Set

from whyso.records import (
    Answer,
    Solution,
)
from whyso.ui.render import wording
from whyso.ui.render.markdown.block import Row, bounded, ending
from whyso.ui.render.markdown.inline import argument_item, option_item, quoted, titled
from whyso.ui.render.outline import Answered, NotRecorded, Related, new_arguments, outline


def answer_context(answer: Answer) -> str:
    shown = outline(answer)
    if isinstance(shown, NotRecorded):
        rows = not_recorded_rows(shown)
    else:
        rows = [*reason_and_option_rows(shown), *related_rows(wording.LATER, shown.later, 2)]
    return bounded([*rows, *ending(answer.searched, answer.warnings)])


def not_recorded_rows(shown: NotRecorded) -> list[Row]:
    return [Row(0, wording.NOT_RECORDED), *related_rows(wording.NEAREST, shown.nearest, 1)]


def reason_and_option_rows(shown: Answered) -> Iterator[Row]:
    yield Row(0, titled(shown.thread))
    for place, reason in enumerate(shown.reasons):
        yield Row(1 + place / 2, f"- {wording.WHY.lower()}: {quoted(reason.quote)}")
    for place, option in enumerate(shown.options):
        yield from option_rows(option, 1 + place, shown.quoted)


def option_rows(option: Solution, rank: float, shown: Set[str] = frozenset()) -> Iterator[Row]:
    yield Row(rank, option_item(option))
    for stance, quote in new_arguments(option, shown):
        yield Row(rank + 1, argument_item(stance, quote))


def related_rows(label: str, threads: Iterable[Related], rank: float) -> list[Row]:
    return [Row(rank, f"- {label.lower()}: {titled(each.thread)}") for each in threads]
