"""The agents' trade-off as items of a Markdown list, each with what it rests on."""

from collections.abc import Iterator

from whyso.records import Analysis, Answer, Evidence, Quote
from whyso.ui.render import wording
from whyso.ui.render.ledger import Entry, ledger, where_from
from whyso.ui.render.markdown.inline import link, literal, quoted


def tradeoff_lines(analysis: Analysis, answer: Answer) -> list[str]:
    """None, if it adds nothing to the answer."""
    items = list((_written if analysis.written_by else _quoted)(analysis, answer))
    signed = f", {wording.BY_A_MODEL}" if analysis.written_by else ""
    return [f"**{wording.TRADE_OFF}**{signed}", "", *items] if items else []


def _written(analysis: Analysis, answer: Answer) -> Iterator[str]:
    evidence = {item.id: item for item in analysis.evidence}
    for claim in analysis.tradeoff:
        side = wording.SIDES[claim.side] if claim.side else wording.IN_SHORT
        yield f"- {side} ({claim.basis}: {wording.BASES[claim.basis]}): {literal(claim.text)}"
        for item in map(evidence.__getitem__, claim.cites):
            yield f"  - {_cited(item, where_from(item, answer))}"


def _quoted(analysis: Analysis, answer: Answer) -> Iterator[str]:
    if not isinstance(shown := ledger(analysis, answer), str):
        for side, entries in shown.sides.items():
            yield from (_item(wording.SIDES[side], entry) for entry in entries)
        yield from (_item(wording.STRUCK_QUOTES, entry) for entry in shown.struck)


def _item(heading: str, entry: Entry) -> str:
    note = f" ({literal(entry.note)})" if entry.note else ""
    said = literal(entry.said) if isinstance(entry.said, str) else _cited(entry.said, entry.where)
    return f"- {heading}{note}: {said}"


def _cited(item: Evidence, where: str) -> str:
    if isinstance(item, Quote):
        return quoted(item) + (f", in {literal(where)}" if where else "")
    return f'"{literal(item.text)}" ({link(wording.A_WEB_PAGE, item.url)})'
