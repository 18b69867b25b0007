"""People's corrections, and whom to ask, as items of a Markdown list."""

from collections.abc import Iterator

from whyso.records import Answer
from whyso.ui.render.correction_outline import MAY_KNOW, Told, told, told_as_similar
from whyso.ui.render.markdown.block import Row
from whyso.ui.render.markdown.inline import keyed, literal, quoted, titled


def correction_rows(answer: Answer) -> Iterator[Row]:
    """When room is short, the newest is kept before any quote is."""
    for place, correction in enumerate(answer.corrections):
        yield from _rows(told(correction, answer), 0.5 + place)


def similar_rows(answer: Answer) -> Iterator[Row]:
    """When room is short, they go before the answer's own reasons do."""
    for place, correction in enumerate(answer.similar_corrections):
        yield from _rows(told_as_similar(correction), 1.5 + place)


def people_rows(answer: Answer) -> Iterator[Row]:
    for person in answer.people:
        yield Row(1, f"- {MAY_KNOW}: {literal(person.name)}, who wrote in {keyed(person.thread)}")


def _rows(shown: Told, rank: float) -> Iterator[Row]:
    yield Row(rank, f"- **{shown.heading}**: {literal(shown.by)}")
    lines = [quoted(shown.quote)] if shown.quote else []
    for lead, thread in shown.threads:
        lines.append(lead + (literal(thread) if isinstance(thread, str) else titled(thread)))
    # After a lead, a note that begins like a list or a heading stays plain text.
    lines += [f"Their note: {literal(shown.note)}"] if shown.note else []
    yield from (Row(rank, f"  - {line}") for line in [*lines, *map(literal, shown.remarks)])
