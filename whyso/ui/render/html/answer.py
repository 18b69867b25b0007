"""An Answer as HTML."""

from whyso.records import Answer, Quote, Thread
from whyso.ui.render import wording
from whyso.ui.render.correction_outline import has_note, verdict
from whyso.ui.render.html.corrections import (
    applied_html,
    correction_button,
    people_html,
    similar_html,
)
from whyso.ui.render.html.precedents import precedents_html
from whyso.ui.render.html.quotes import own_words, quotation, title
from whyso.ui.render.html.tags import Html, part, prose, tag
from whyso.ui.render.outline import Item, Listed, Outline, Possible, Said, outline, sentences_shown


def answer_html(answer: Answer, *, advise: bool = False) -> Html:
    """With `advise`, an unsure answer points to a chat model."""
    found = precedents_html(answer.precedents) if answer.precedents else _recorded(answer, advise)
    return tag("div", applied_html(answer), found, similar_html(answer))


def _recorded(answer: Answer, advise: bool) -> Html:
    shown = outline(answer)
    sections = (
        part(heading, wording.HEADINGS[heading], map(_item, items))
        for heading, items in shown.sections.items()
    )
    written = tag("div.item", tag("i", shown.written), " ", tag("span.muted", wording.BY_A_MODEL))
    unsure = shown.level == "unsure"
    notes = [wording.read_by(answer) + "."] if answer.read_by else []
    notes += [wording.searched(answer.searched)]
    notes += [wording.model_use(answer.model_use)] if answer.model_use.calls else []
    is_missing = answer.status == "not_recorded" and answer.asks_why and not has_note(answer)
    return tag(
        f"div.answer.{shown.level}",
        [tag("h3", said)] if (said := verdict(answer, shown)) else [],
        sections,
        [part("written", wording.IN_SHORT, [written])] if shown.written else [],
        [tag("p.caveat", wording.PARTIAL)] if shown.partial else [],
        [tag("p.caveat", wording.UNSURE)] if unsure else [],
        [tag("p.muted", prose(wording.ADVICE))] if unsure and advise else [],
        [people_html(answer.people)] if answer.people else [],
        [tag("p", "Do you know why? ", correction_button("note"))] if is_missing else [],
        _runners_up(answer, shown),
        tag("p.muted", " ".join(notes)),
    )


def _runners_up(answer: Answer, shown: Outline) -> list[Html]:
    """The sentences and threads that the reader ranked next, and that there was no room for."""
    threads, said = {thread.key: thread for thread in answer.threads}, sentences_shown(answer)
    quotes = [q for q in answer.reasons if q.text not in said and q.thread in threads]
    items = (item for each in shown.sections.values() for item in each)
    named = {item.thread.key for item in items if not isinstance(item, str)}
    named |= {quote.thread for quote in quotes}
    rows = [_candidate(q, threads[q.thread], answer.threads[0].key != q.thread) for q in quotes]
    rows += [tag("div.item", title(thread)) for key, thread in threads.items() if key not in named]
    summary = tag("summary", f"Runners-up ({len(rows)})")
    return [tag("details.runners-up", summary, rows)] if rows else []


def _candidate(quote: Quote, thread: Thread, names_thread: bool = True) -> Html:
    within = ["in ", title(thread), " "] if names_thread else []
    mark = correction_button("quote", thread, quote)
    return tag("div.item", quotation(quote, thread), tag("p.within", within, mark))


def _item(item: Item) -> Html:
    match item:
        case Said():
            return tag("div.item", quotation(item.quote, item.thread, where=item.where))
        case Possible():
            return _candidate(item.quote, item.thread)
        case Listed():
            sentence = [quotation(item.quote, item.thread)] if item.quote else []
            return tag("div.item", title(item.thread), sentence)
        case str():
            return tag("div.item", own_words(item))
