"""A whole thread as HTML, in which any sentence can be marked as the reason."""

from typing import Any

from whyso.records import Post, Thread
from whyso.ui.render import wording
from whyso.ui.render.html.corrections import KINDS, correction_button
from whyso.ui.render.html.quotes import name_of, title
from whyso.ui.render.html.tags import Html, link, tag
from whyso.ui.render.html.threads import decision_html

_ROLES: dict[Any, str] = {"problem": "problem", "solution": "option", **wording.STANCES}
_HOW_TO_MARK = "Click a sentence to mark it as the reason."
_WHOSE_LABELS = " The labels are a model's reading."


def pane_html(thread: Thread | None, quote_id: str, progress: Html) -> Html:
    """The decision and every post, with the miner's sentences marked and one singled out."""
    close = tag("button.plain.close", "Close", data_close="")
    if not thread:
        return tag("div.sheet", tag("header", close), tag("div", progress))
    roles = {quote.id: "problem" for quote in thread.problem}
    for solution in thread.solutions:
        roles |= {q.id: argument.stance for argument in solution.arguments for q in argument.quotes}
        roles |= {quote.id: "solution" for quote in solution.quotes}
    hint = tag("span.muted", _HOW_TO_MARK, _WHOSE_LABELS if roles else "")
    tools = [correction_button("wrong", thread), correction_button("outdated", thread), hint]
    return tag(
        "div.sheet",
        tag("header", close, tag("h3", title(thread, opens=False)), tag("div.tools", tools)),
        tag("div", progress, [decision_html(thread)] if thread.decision else []),
        (_post(thread, post, roles, quote_id) for post in thread.posts if post.text),
    )


def _post(thread: Thread, post: Post, roles: dict[str, str], quote_id: str) -> Html:
    parts: list[str] = []
    position = 0
    for quote in (thread.quote(post, span) for span in post.sentences):
        role = roles.get(quote.id)
        sentence = tag(
            "span.sentence" + (f".{role}" if role else "") + ".here" * (quote.id == quote_id),
            quote.text,
            role="button",
            tabindex="0",
            title=KINDS["quote"],
            data_role=_ROLES.get(role),
            data_action="begin_correction",
            data_kind="quote",
            data_thread=name_of(thread),
            data_quote=quote.id,
        )
        parts += [post.text[position : quote.start], sentence]
        position = quote.end
    author = wording.named(post.author, thread.is_by_maintainer(post))
    byline = tag("cite", tag("b", author), f" {(post.date or '')[:10]}", link(post.url))
    return tag("article", byline, tag("div.body", parts, post.text[position:]))
