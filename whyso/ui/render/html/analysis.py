"""The agents' analysis as HTML. Each claim says what it rests on."""

from collections.abc import Iterable, Sequence

from whyso.records import (
    Analysis,
    Claim,
    Evidence,
    Quote,
    Thread,
)
from whyso.ui.render import wording
from whyso.ui.render.html.quotes import quotation
from whyso.ui.render.html.tags import Html, link, tag

_STRUCK = f"{wording.STRUCK[0].upper()}{wording.STRUCK[1:]}: "


def analysis_html(found: Analysis, threads: Sequence[Thread] = ()) -> Html:
    evidence = {item.id: item for item in found.evidence}
    by_key = {thread.key: thread for thread in reversed(threads)}

    def claims(each: Iterable[Claim]) -> list[Html]:
        return [_claim(claim, evidence, by_key) for claim in each]

    aspects = [
        tag(
            "div.card",
            tag("h5", aspect.name.capitalize(), " ", tag("span.muted", f"review: {aspect.review}")),
            claims(aspect.claims),
            (tag("p.muted", _STRUCK, tag("s", text)) for text in aspect.struck),
        )
        for aspect in found.aspects
        if aspect.claims or aspect.review != "accepted"
    ]
    heading = f"{wording.ANALYSIS}, {wording.BY_A_MODEL}"
    sent = "Sent to DuckDuckGo: " + "; ".join(found.web_searches)
    return tag(
        "div.analysis",
        [tag("h4", heading), tag("div.cards", aspects)] if aspects else [],
        tag("h4", wording.TRADE_OFF),
        claims(found.tradeoff) or tag("p.muted", wording.NOTHING_STOOD),
        [tag("p.muted", sent)] if found.web_searches else [],
    )


def _claim(claim: Claim, evidence: dict[str, Evidence], threads: dict[str, Thread]) -> Html:
    cited = (
        quotation(item, threads.get(item.thread))
        if isinstance(item, Quote)
        else tag(
            "blockquote", f"“{item.text}”", tag("cite", item.url.split("/")[2], link(item.url))
        )
        for item in (evidence[id] for id in claim.cites)
    )
    badge = tag("span.badge", claim.basis, title=wording.BASES[claim.basis])
    return tag(f"div.claim.{claim.basis}", badge, " ", tag("span.text", claim.text), cited)
