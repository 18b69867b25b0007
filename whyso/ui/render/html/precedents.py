"""The earlier attempts at an idea, as HTML."""

from collections.abc import Iterator

from whyso.records import Attempt, Precedents, Rule
from whyso.ui.render import wording
from whyso.ui.render.html.quotes import quotation, title
from whyso.ui.render.html.tags import Html, part, tag
from whyso.ui.render.html.threads import line_html
from whyso.ui.render.precedent_outline import EXCEPTION, RULE, told, verdict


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
    heading, thread, lines = told(attempt)
    items = [tag("div.item", title(thread)), *(line_html(line, thread) for line in lines)]
    return part(attempt.fate, heading, items)


def _rule(rule: Rule) -> Iterator[Html]:
    for heading, quotes in ((RULE, rule.quotes), (EXCEPTION, rule.exceptions)):
        if quotes:
            yield part("rule", heading, (tag("div.item", quotation(q, None)) for q in quotes))
