"""Precedents as Markdown: a block for another model's prompt, or a comment for a new issue."""

from collections.abc import Iterator

from whyso.records import Precedents, Thread
from whyso.ui.render import wording
from whyso.ui.render.markdown.block import CHARACTERS, Row, bounded, ending
from whyso.ui.render.markdown.context import text_of
from whyso.ui.render.markdown.inline import literal, placed, titled
from whyso.ui.render.precedent_outline import EXCEPTION, RULE, told, verdict


def precedents_context(found: Precedents) -> str:
    rows = [Row(0, verdict(found)), *_rows(found), *ending(found.searched, found.warnings)]
    if found.attempts or found.nearest:
        rows.append(Row(0, "More: call read_thread with a key, to check that it is the same idea."))
    return bounded(rows, 2 * CHARACTERS)


def precedents_comment(found: Precedents) -> str:
    """Empty if there is no earlier attempt, so that a workflow has nothing to post."""
    if not found.attempts:
        return ""
    footer = "Found by whyso. The quotes are exact; likeness and fates are a model's reading."
    listed = "\n".join(row.text for row in _rows(found))
    return f"{verdict(found)}\n\n{listed}\n\n{footer} {literal(wording.searched(found.searched))}"


def _rows(found: Precedents) -> Iterator[Row]:
    """When room is short, every attempt is kept before any quote is."""
    for attempt in found.attempts:
        heading, thread, lines = told(attempt)
        yield Row(1, f"- **{heading}**: {titled(thread)}")
        for line in lines:
            yield Row(1 if isinstance(line.content, Thread) else 2, f"  - {text_of(line)}")
    yield from (Row(3, f"- Nearest, perhaps only in topic: {titled(t)}") for t in found.nearest)
    for rule in found.rules:
        first, *others = rule.quotes
        yield Row(3, f"- **{RULE}**: {placed(first)}")
        yield from (Row(4, f"  - {placed(quote)}") for quote in others)
        yield from (Row(3, f"  - {EXCEPTION}: {placed(quote)}") for quote in rule.exceptions)
