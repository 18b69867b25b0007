"""The agents' analysis as terminal text: quotes, or a model's claims with what each rests on."""

from collections.abc import Iterable

from whyso.records import Analysis, Answer, Claim, Evidence, Quote
from whyso.settings import SMALL_MODEL
from whyso.ui.render import wording
from whyso.ui.render.ledger import Entry, Ledger, ledger, where_from
from whyso.ui.render.outline import sentences_shown
from whyso.ui.render.terminal.page import COLOURS, Page, Part


def print_analysis(page: Page, analysis: Analysis, answer: Answer | None = None) -> None:
    """`answer` is the one that is printed above it."""
    if analysis.written_by:
        _print_written(page, analysis, answer)
    else:
        _print_quoted(page, ledger(analysis, answer), under_an_answer=answer is not None)
    page.links()
    page.section("Sent out")
    for phrase in analysis.web_searches:
        page.row(phrase)
    if analysis.written_by:
        bases = {claim.basis for claim in analysis.claims()}
        legend = (f"{basis}: {text}" for basis, text in wording.BASES.items() if basis in bases)
        page.line((" · ".join(legend), "dim"))


def _print_quoted(page: Page, shown: Ledger | str, under_an_answer: bool) -> None:
    if isinstance(shown, str):
        page.line((f"{wording.TRADE_OFF}: ", "bold"), (shown, "dim"))
        return
    if under_an_answer:
        page.line()
    page.line((wording.TRADE_OFF, "bold"))
    for side, entries in shown.sides.items():
        page.section(wording.SIDES[side], COLOURS[side])
        for entry in entries:
            _print_entry(page, entry)
    page.section(wording.STRUCK_QUOTES)
    for entry in shown.struck:
        _print_entry(page, entry)


def _print_entry(page: Page, entry: Entry, indent: int = 0) -> None:
    lead: list[Part] = [(f"{entry.note}: ", "dim")] if entry.note else []
    if isinstance(entry.said, str):
        page.row(*lead, (entry.said, "dim"), indent=indent)
    elif isinstance(entry.said, Quote):
        page.quote(entry.said, *lead, where=entry.where, indent=indent)
    else:
        source = (f"  {wording.A_WEB_PAGE}", COLOURS["web"])
        page.row(*lead, f'"{entry.said.text}"', source, page.number(entry.said.url), indent=indent)


def _print_written(page: Page, analysis: Analysis, answer: Answer | None) -> None:
    evidence = {item.id: item for item in analysis.evidence}
    above = sentences_shown(answer) if answer else set()
    printed: set[Claim] = set()

    def print_claims(claims: Iterable[Claim]) -> None:
        for claim in claims:
            style = "italic" if claim.basis == "inferred" else ""
            page.row((f"{claim.basis}: ", COLOURS[claim.basis]), (claim.text, style))
            if claim not in printed:  # The trade-off may repeat a claim, but not its quotes.
                _print_cited(page, [evidence[id] for id in claim.cites], above, answer)
            printed.add(claim)

    page.line()
    page.line((wording.ANALYSIS, "bold"), (f"  {wording.BY_A_MODEL}", "dim"))
    if analysis.written_by == SMALL_MODEL:
        page.line((wording.SMALL_MODEL_MISLEADS, COLOURS["possibly"]))
    for aspect in analysis.aspects:
        page.section(wording.capitalised(aspect.name))
        print_claims(aspect.claims)
        for text, why in zip(aspect.struck, aspect.struck_because, strict=True):
            page.row((f"{wording.STRUCK}: ", "dim"), (text, "dim strike"), (f" ({why})", "dim"))
        if aspect.review == "failed":
            page.row(("the model failed on this aspect", "red"))
    page.line()
    page.line((wording.TRADE_OFF, "bold"))
    for side, heading in [(None, ""), *wording.SIDES.items()]:
        page.section(heading, COLOURS.get(side or "", ""))
        print_claims(claim for claim in analysis.tradeoff if claim.side == side)
    if not analysis.tradeoff:
        page.line((wording.NOTHING_STOOD, "dim"))


def _print_cited(page: Page, cited: list[Evidence], above: set[str], answer: Answer | None) -> None:
    """A sentence is quoted once. `above` holds those that have been, and gains the new ones."""
    if old := [item.text for item in cited if item.text in above]:
        _print_entry(page, Entry(wording.quoted_above(old)), indent=2)
    for item in cited:
        if item.text not in above:
            _print_entry(page, Entry(item, where=where_from(item, answer)), indent=2)
            above.add(item.text)
