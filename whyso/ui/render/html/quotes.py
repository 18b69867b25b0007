"""A quote, an option and a thread's title as HTML. A click on one opens its thread."""

from whyso.records import Quote, Solution, Thread
from whyso.ui.render import wording
from whyso.ui.render.html.tags import Html, link, tag
from whyso.ui.render.outline import leading_arguments


def quotation(quote: Quote, thread: Thread | None, *, elsewhere: bool = False) -> Html:
    """The quote's thread is named if it is `elsewhere` than the one shown, or is not at hand."""
    where = f", in {quote.thread}" if elsewhere or not thread else ""
    opens = _opens(thread) if thread else {"data_thread": quote.url or quote.thread}
    words = tag(
        "button.quote", f"“{quote.text}”", title="Open in its thread", data_quote=quote.id, **opens
    )
    return tag("blockquote", words, tag("cite", wording.byline(quote), where, link(quote.url)))


def card(solution: Solution, thread: Thread) -> Html:
    arguments = (
        tag(
            f"div.argument.{stance}",
            tag("span.badge", wording.STANCES[stance]),
            quotation(quote, thread),
        )
        for stance, quote in leading_arguments(solution)
    )
    return tag(
        f"div.card.{solution.outcome}",
        tag("span.badge", wording.OUTCOMES[solution.outcome]),
        tag("div.option", quotation(solution.quotes[0], thread)),
        arguments,
    )


def title(thread: Thread) -> Html:
    key = tag("button.key", thread.key, title="Open the thread", **_opens(thread))
    facts = tag("span.muted", " · ".join(wording.facts(thread)), link(thread.url))
    return tag("span", key, " ", thread.title, " ", facts)


def _opens(thread: Thread) -> dict[str, str]:
    return {"data_thread": f"{thread.source}:{thread.key}"}
