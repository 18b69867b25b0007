"""The earlier attempts at an idea, as HTML."""

from collections.abc import Iterator

from whyso.records import Attempt, Precedents, Rule
from whyso.ui.render import wording
from whyso.ui.render.html.quotes import quotation, title
from whyso.ui.render.html.tags import Html, part, tag
from whyso.ui.render.precedent_outline import EXCEPTION, FATES, RULE, remark, verdict


def precedents_html(found: Precedents) -> Html:
    nearest = [tag("div.item", title(thread)) for thread in found.nearest]
    return tag(
        "div.answer.precedents",
        tag("h3", verdict(found)),
        map(_attempt, found.attempts),
        part("nearest", wording.HEADINGS["nearest"], nearest) if nearest else "",
        (each for rule in found.rules for each in _rule(rule)),
        tag("p.muted", wording.searched(found.searched)),
    )


def _attempt(attempt: Attempt) -> Html:
    thread, quote = attempt.thread, attempt.quote
    said = quotation(quote, thread) if quote else tag("p.muted", remark(attempt))
    return part(attempt.fate, FATES[attempt.fate], [tag("div.item", title(thread), said)])


def _rule(rule: Rule) -> Iterator[Html]:
    for heading, quotes in ((RULE, rule.quotes), (EXCEPTION, rule.exceptions)):
        if quotes:
            yield part("rule", heading, (tag("div.item", quotation(q, None)) for q in quotes))
