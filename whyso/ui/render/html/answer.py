"""An Answer as HTML."""

from collections.abc import Sequence

from whyso.records import Answer
from whyso.ui.render import wording
from whyso.ui.render.html.quotes import card, quotation, title
from whyso.ui.render.html.tags import Html, tag
from whyso.ui.render.outline import Answered, NotRecorded, Related, outline


def answer_html(answer: Answer) -> Html:
    shown = outline(answer)
    body = _not_recorded(shown) if isinstance(shown, NotRecorded) else _answered(shown)
    return tag("div", body, tag("p.muted", wording.searched(answer.searched)))


def _answered(shown: Answered) -> list[Html]:
    reasons = (quotation(r.quote, r.thread, elsewhere=r.elsewhere) for r in shown.reasons)
    return [
        tag("h3", title(shown.thread)),
        tag("h4", wording.WHY),
        tag("div.reasons", reasons),
        *_cards(wording.OPTIONS, [card(option, shown.thread) for option in shown.options]),
        _related(wording.LATER, shown.later),
    ]


def _not_recorded(shown: NotRecorded) -> list[Html]:
    decided = [card(each.adopted, each.thread) for each in shown.nearest if each.adopted]
    return [
        tag("h3", wording.NOT_RECORDED),
        _related(f"{wording.NEAREST} threads", shown.nearest),
        *_cards("What the nearest decided", decided),
    ]


def _cards(heading: str, cards: list[Html]) -> list[Html]:
    return [tag("h4", heading), tag("div.cards", cards)] if cards else []


def _related(heading: str, threads: Sequence[Related]) -> Html:
    rows = tag("ul.threads", (tag("li", title(each.thread)) for each in threads))
    return tag("div", tag("h4", heading), rows) if threads else Html()
