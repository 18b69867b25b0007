"""A Blame and a DiffReview as blocks of Markdown for another model's prompt."""

from collections.abc import Iterator

from whyso.records import Blame, DiffReview, Thread
from whyso.ui.render.blame_outline import BEFORE_CHANGING, Cited, Entry, blame_outline, diff_summary
from whyso.ui.render.markdown.block import CHARACTERS, Row, bounded, ending
from whyso.ui.render.markdown.inline import literal, quoted, titled


def blame_context(blame: Blame) -> str:
    return bounded([*_rows(blame), *ending(blame.searched, blame.warnings)], 2 * CHARACTERS)


def diff_context(review: DiffReview) -> str:
    rows = [Row(0, diff_summary(review))]
    for blame in review.touched:
        rows += [Row(0, f"Lines {literal(blame.place)}:"), *_rows(blame)]
    return bounded([*rows, *ending(review.searched, review.warnings)], 2 * CHARACTERS)


def _rows(blame: Blame) -> Iterator[Row]:
    shown = blame_outline(blame)
    yield from (_row(entry) for entries in shown.origins for entry in entries)
    if shown.others:
        yield Row(0, shown.others)
    if shown.turned_down:
        yield Row(2, f"{BEFORE_CHANGING}:")
        yield from map(_row, shown.turned_down)


def _row(entry: Entry) -> Row:
    match item := entry.item:
        case Cited():
            where = f", in {literal(item.where)}" if item.where else ""
            text = item.lead + quoted(item.quote) + where
        case Thread():
            text = titled(item)
        case str():
            text = literal(item)
    line = f"- {entry.label}: {text}" if entry.label else f"  - {text}"
    return Row(1 if entry.essential else 2, line)
