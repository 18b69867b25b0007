"""An Answer as HTML."""

from whyso.records import Answer
from whyso.ui.render import wording
from whyso.ui.render.html.quotes import quotation, title
from whyso.ui.render.html.tags import Html, tag
from whyso.ui.render.outline import Item, Listed, Possible, Said, outline


def answer_html(answer: Answer) -> Html:
    shown = outline(answer)
    sections = (
        tag(f"div.part.{heading}", tag("h4", wording.HEADINGS[heading]), map(_item, items))
        for heading, items in shown.sections.items()
    )
    return tag(
        f"div.answer.{shown.level}",
        [tag("h3", wording.NOT_RECORDED)] if shown.level == "not_recorded" else [],
        sections,
        [tag("p.caveat", wording.UNSURE)] if shown.level == "unsure" else [],
        tag("p.muted", wording.searched(answer.searched)),
    )


def _item(item: Item) -> Html:
    match item:
        case Said():
            return tag("div.item", quotation(item.quote, item.thread, where=item.where))
        case Possible():
            thread = tag("p.within", "in ", title(item.thread))
            return tag("div.item", quotation(item.quote, item.thread), thread)
        case Listed():
            sentence = [quotation(item.quote, item.thread)] if item.quote else []
            return tag("div.item", title(item.thread), sentence)
        case str():
            return tag("div.item", tag("span.muted", item))
