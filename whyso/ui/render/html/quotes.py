"""A quote and a thread's title as HTML. A click on one opens its thread."""

from whyso.records import Quote, Thread, alias_of
from whyso.ui.render import wording
from whyso.ui.render.html.tags import Html, button, link, tag
from whyso.ui.render.standing_outline import Command


def quotation(quote: Quote, thread: Thread | None, *, where: str = "") -> Html:
    """`where` names the quote's thread. One that is not at hand is always named."""
    where = where if thread else alias_of(quote.thread)
    name = name_of(thread) if thread else quote.url or where
    words = button("button.quote", f"“{quote.text}”", "open_thread", thread=name, quote=quote.id)
    byline = wording.byline(quote) + (f", in {where}" if where else "")
    return tag("blockquote", words, tag("cite", byline, link(quote.url)))


def title(thread: Thread, *, opens: bool = True) -> Html:
    alias = alias_of(thread.key)
    key = (
        button("button.key", alias, "open_thread", thread=name_of(thread))
        if opens
        else tag("b", alias)
    )
    facts = tag("span.muted.facts", " · ".join(wording.facts(thread)), link(thread.url))
    return tag("span", key, " ", thread.title, " ", facts)


def own_words(text: str) -> Html:
    return tag("code" if isinstance(text, Command) else "span.muted", text)


def name_of(thread: Thread) -> str:
    """Two trackers may use the same key, but a mail's alias needs no source before it."""
    alias = alias_of(thread.key)
    return f"{thread.source}:{thread.key}" if alias == thread.key and thread.source else alias
