"""A quote and a thread's title as HTML. A click on one opens its thread."""

from whyso.records import Quote, Thread, alias_of
from whyso.ui.render import wording
from whyso.ui.render.html.tags import Html, link, tag


def quotation(quote: Quote, thread: Thread | None, *, where: str = "") -> Html:
    """`where` names the quote's thread. One that is not at hand is always named."""
    where = where if thread else alias_of(quote.thread)
    opens = _opens(thread) if thread else {"data_thread": quote.url or where}
    words = tag(
        "button.quote", f"“{quote.text}”", title="Open in its thread", data_quote=quote.id, **opens
    )
    byline = wording.byline(quote) + (f", in {where}" if where else "")
    return tag("blockquote", words, tag("cite", byline, link(quote.url)))


def title(thread: Thread) -> Html:
    key = tag("button.key", alias_of(thread.key), title="Open the thread", **_opens(thread))
    facts = tag("span.muted", " · ".join(wording.facts(thread)), link(thread.url))
    return tag("span", key, " ", thread.title, " ", facts)


def _opens(thread: Thread) -> dict[str, str]:
    """Two trackers may use the same key, but a mail's alias needs no source before it."""
    alias = alias_of(thread.key)
    return {"data_thread": f"{thread.source}:{thread.key}" if alias == thread.key else alias}
