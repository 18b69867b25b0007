"""An Answer as Markdown: a block for another model's prompt, or a text for people to paste."""

from collections.abc import Iterable, Iterator

from whyso.records import Answer, Quote, Thread, alias_of
from whyso.ui.render import wording
from whyso.ui.render.correction_outline import has_note, how_to_write_down, verdict
from whyso.ui.render.markdown.analysis import tradeoff_lines
from whyso.ui.render.markdown.block import Row, bounded, ending
from whyso.ui.render.markdown.corrections import correction_rows, people_rows, similar_rows
from whyso.ui.render.markdown.inline import literal, own_words, quoted, titled
from whyso.ui.render.markdown.precedents import precedents_comment, precedents_context
from whyso.ui.render.outline import Item, Level, Listed, Outline, Possible, Said, outline
from whyso.ui.render.precedent_outline import verdict as precedents_verdict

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
        corrections = (row.text for row in correction_rows(answer))
        similar = (row.text for row in similar_rows(answer))
        return "\n".join([*corrections, precedents_context(answer.precedents), *similar])
    shown = outline(answer)
    first = (has_note(answer) and verdict(answer, shown)) or _VERDICTS[shown.level]
    rows = [*correction_rows(answer), Row(0, first), *_outline_rows(shown), *people_rows(answer)]
    rows += [*similar_rows(answer), *ending(answer.searched, answer.warnings)]
    if advice := how_to_write_down(answer):
        rows.append(Row(2, literal(advice)))
    if shown.more:
        tool = "read_thread" if answer.searched.keywords else "show"
        rows.append(Row(0, f"More: call {tool} with the key {literal(alias_of(shown.more.key))}"))
    return bounded(rows)


def answer_markdown(answer: Answer) -> str:
    """The whole answer, with a link for each quote."""
    if not answer.precedents:
        body = _paragraphs(answer)
    elif comment := precedents_comment(answer.precedents):
        body = [[comment]]
    else:
        body = [
            [precedents_verdict(answer.precedents)],
            [literal(wording.searched(answer.searched))],
        ]
    paragraphs = [
        [f"### {literal(answer.question)}"],
        [row.text for row in correction_rows(answer)],
        *body,
        [row.text for row in similar_rows(answer)],
        *([literal(f"Warning: {notice.text}")] for notice in answer.warnings),
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if any(lines))


def citations(thread: Thread, quotes: Iterable[Quote]) -> str:
    return "\n".join([f"From {titled(thread)}", *(f"- {quoted(quote)}" for quote in quotes)])


def _paragraphs(answer: Answer) -> list[list[str]]:
    shown = outline(answer)
    written = f"{wording.IN_SHORT}, {wording.BY_A_MODEL}: {literal(shown.written)}"
    return [
        [wording.UNSURE if shown.level == "unsure" else verdict(answer, shown) or ""],
        [row.text for row in (*_outline_rows(shown), *people_rows(answer))],
        [written] if shown.written else [],
        [wording.PARTIAL] if shown.partial else [],
        tradeoff_lines(answer.analysis, answer) if answer.analysis else [],
        [literal(wording.searched(answer.searched))],
    ]


def _outline_rows(shown: Outline) -> Iterator[Row]:
    """When room is short, the reasons and the first line under each other heading are kept."""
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
