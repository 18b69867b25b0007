"""An Answer as a block of Markdown for another model's prompt."""

from collections.abc import Iterable, Iterator

from whyso.records import Answer, Quote, Thread, alias_of
from whyso.ui.render import wording
from whyso.ui.render.markdown.block import Row, bounded, ending
from whyso.ui.render.markdown.inline import literal, own_words, quoted, titled
from whyso.ui.render.markdown.precedents import precedents_context
from whyso.ui.render.outline import Item, Level, Listed, Outline, Possible, Said, outline

# A model sees no colour or layout, so the first line tells it how far to trust the rest.
_VERDICTS: dict[Level, str] = {
    "sure": "Answered: whyso is confident that it has found the reason.",
    "unsure": f"Unsure: {wording.UNSURE} Look with search and read_thread, then cite.",
    "not_recorded": wording.NOT_RECORDED,
    "not_found": wording.NOT_FOUND,
    "false_premise": wording.FALSE_PREMISE,
}


def answer_context(answer: Answer) -> str:
    if answer.precedents:
        return precedents_context(answer.precedents)
    shown = outline(answer)
    rows = [*_outline_rows(shown), *ending(answer.searched, answer.warnings)]
    if shown.more:
        tool = "read_thread" if answer.searched.keywords else "show"
        rows.append(Row(0, f"More: call {tool} with the key {literal(alias_of(shown.more.key))}"))
    return bounded(rows)


def citations(thread: Thread, quotes: Iterable[Quote]) -> str:
    return "\n".join([f"From {titled(thread)}", *(f"- {quoted(quote)}" for quote in quotes)])


def _outline_rows(shown: Outline) -> Iterator[Row]:
    """When room is short, the reasons and the first line under each other heading are kept."""
    yield Row(0, _VERDICTS[shown.level])
    for heading, items in shown.sections.items():
        for place, item in enumerate(items):
            rank = 1 if heading in ("because", "said", "positions", "elsewhere") else 1 + place
            first, *beneath = _lines(item)
            yield Row(rank, f"- {wording.HEADINGS[heading]}: {first}")
            yield from (Row(rank, f"  - {line}") for line in beneath)


def _lines(item: Item) -> list[str]:
    match item:
        case Said():
            return [quoted(item.quote) + (f", in {literal(item.where)}" if item.where else "")]
        case Possible():
            return [quoted(item.quote), f"in {titled(item.thread)}"]
        case Listed():
            return [titled(item.thread), *([quoted(item.quote)] if item.quote else [])]
        case str():
            return [own_words(item)]
