"""The agents' analysis as terminal text. Each claim says what it rests on."""

from collections.abc import Iterable

from whyso.records import Analysis, Claim, Evidence, Quote
from whyso.ui.render import wording
from whyso.ui.render.terminal.page import COLOURS, Page


def print_analysis(page: Page, analysis: Analysis) -> None:
    evidence = {item.id: item for item in analysis.evidence}
    if analysis.aspects:
        page.line()
        page.line((wording.ANALYSIS, "bold"), (f"  {wording.BY_A_MODEL}", "dim"))
    for aspect in analysis.aspects:
        page.section(aspect.name.capitalize())
        _print_claims(page, aspect.claims, evidence)
        for struck in aspect.struck:
            page.row((f"{wording.STRUCK}: ", "dim"), (struck, "dim strike"))
        if aspect.review == "failed":
            page.row(("the model failed on this aspect", "red"))
    page.line()
    page.section(wording.TRADE_OFF)
    _print_claims(page, analysis.tradeoff, evidence)
    if not analysis.tradeoff:
        page.row((wording.NOTHING_STOOD, "dim"))
    page.links()
    page.section("Sent out")
    for phrase in analysis.web_searches:
        page.row(phrase)
    bases = {claim.basis for claim in analysis.claims()}
    legend = (f"{basis}: {text}" for basis, text in wording.BASES.items() if basis in bases)
    page.line((" · ".join(legend), "dim"))


def _print_claims(page: Page, claims: Iterable[Claim], evidence: dict[str, Evidence]) -> None:
    for claim in claims:
        style = "italic" if claim.basis == "inferred" else ""
        page.row((f"{claim.basis}: ", COLOURS[claim.basis]), (claim.text, style))
        for item in (evidence[id] for id in claim.cites):
            if isinstance(item, Quote):
                page.quote(item, indent=2)
            else:
                page.row(f'"{item.text}"', page.number(item.url), indent=2)
