"""The agents' analysis as HTML: quotes, or a model's claims with what each rests on."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from whyso.records import Analysis, Answer, Aspect, Claim, Evidence, Quote
from whyso.settings import SMALL_MODEL
from whyso.ui.render import wording
from whyso.ui.render.html.quotes import quotation
from whyso.ui.render.html.tags import Html, link, part, prose, tag
from whyso.ui.render.ledger import Entry, Ledger, ledger, where_from


def analysis_html(found: Analysis, answer: Answer | None = None) -> Html:
    """`answer` is the one that is shown above it."""
    body = _written(found, answer) if found.written_by else _quoted(ledger(found, answer), answer)
    sent = "Sent to DuckDuckGo: " + "; ".join(found.web_searches)
    return tag("div.analysis", body, [tag("p.muted", sent)] if found.web_searches else [])


def _quoted(shown: Ledger | str, answer: Answer | None) -> list[Html]:
    if isinstance(shown, str):
        return [tag("p.muted", prose(f"{wording.TRADE_OFF}: {shown}"))]

    def side(style: str, heading: str, entries: list[Entry]) -> Html:
        return part(style, heading, (_entry(entry, answer) for entry in entries))

    parts = [side(name, wording.SIDES[name], entries) for name, entries in shown.sides.items()]
    struck = [side("struck", wording.STRUCK_QUOTES, shown.struck)] if shown.struck else []
    return [tag("h4", wording.TRADE_OFF), *parts, *struck]


def _entry(entry: Entry, answer: Answer | None) -> Html:
    note = [tag("span.muted", f"{entry.note}: ")] if entry.note else []
    said = entry.said
    return tag(
        "div.item", note, tag("span.muted", said) if isinstance(said, str) else _cited(said, answer)
    )


def _written(found: Analysis, answer: Answer | None) -> list[Html]:
    evidence = {item.id: item for item in found.evidence}

    def claims(each: Iterable[Claim]) -> list[Html]:
        return [_claim(claim, [evidence[id] for id in claim.cites], answer) for claim in each]

    cards = [
        _card(aspect, claims(aspect.claims))
        for aspect in found.aspects
        if aspect.claims or aspect.review != "accepted"
    ]
    is_small = found.written_by == SMALL_MODEL
    return [
        tag("h4", f"{wording.ANALYSIS}, {wording.BY_A_MODEL}"),
        *([tag("p.caveat", wording.SMALL_MODEL_MISLEADS)] if is_small else []),
        tag("div.cards", cards),
        tag("h4", wording.TRADE_OFF),
        *(claims(found.tradeoff) or [tag("p.muted", wording.NOTHING_STOOD)]),
    ]


def _card(aspect: Aspect, claims: list[Html]) -> Html:
    name, review = wording.capitalised(aspect.name), tag("span.muted", f"review: {aspect.review}")
    struck = (
        tag("p.muted", f"{wording.capitalised(wording.STRUCK)}: ", tag("s", text), f" ({why})")
        for text, why in zip(aspect.struck, aspect.struck_because, strict=True)
    )
    heading = tag("h5", name, " ", review, title=aspect.definition or None)
    return tag("div.card", heading, claims, struck)


def _claim(claim: Claim, cited: list[Evidence], answer: Answer | None) -> Html:
    basis = tag("span.badge", claim.basis, title=wording.BASES[claim.basis])
    side = [tag(f"span.badge.{claim.side}", claim.side), " "] if claim.side else []
    quotes = (_cited(item, answer) for item in cited)
    return tag(f"div.claim.{claim.basis}", side, basis, " ", tag("span.text", claim.text), quotes)


def _cited(item: Evidence, answer: Answer | None) -> Html:
    if isinstance(item, Quote):
        threads = answer.threads if answer else ()
        thread = next((thread for thread in threads if thread.key == item.thread), None)
        return quotation(item, thread, where=where_from(item, answer))
    source = tag("cite", urlsplit(item.url).netloc, link(item.url))
    return tag("blockquote", f"“{item.text}”", source)
