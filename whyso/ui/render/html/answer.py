"""An Answer as HTML."""

from whyso.records import Answer
from whyso.ui.render import wording
from whyso.ui.render.html.quotes import quotation, title
from whyso.ui.render.html.tags import Html, tag
from whyso.ui.render.outline import Item, Listed, Possible, Said, outline


def answer_html(answer: Answer, *, advise: bool = False) -> Html:
    """With `advise`, an unsure answer points to a chat model."""
    shown = outline(answer)
    sections = (
        tag(f"div.part.{heading}", tag("h4", wording.HEADINGS[heading]), map(_item, items))
        for heading, items in shown.sections.items()
    )
    written = tag("div.item", tag("i", shown.written), " ", tag("span.muted", wording.BY_A_MODEL))
    unsure = shown.level == "unsure"
    notes = [wording.searched(answer.searched)]
    notes += [wording.model_use(answer.model_use)] if answer.model_use.calls else []
    return tag(
        f"div.answer.{shown.level}",
        [tag("p.muted", wording.read_by(answer))] if answer.read_by else [],
        [tag("h3", wording.VERDICTS[shown.level])] if shown.level in wording.VERDICTS else [],
        sections,
        [tag("div.part.written", tag("h4", wording.IN_SHORT), written)] if shown.written else [],
        [tag("p.caveat", wording.PARTIAL)] if shown.partial else [],
        [tag("p.caveat", wording.UNSURE)] if unsure else [],
        [tag("p.muted", wording.ADVICE)] if unsure and advise else [],
        tag("p.muted", " ".join(notes)),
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
