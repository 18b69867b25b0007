"""A history, a list of decisions and a whole thread, as HTML."""

from collections.abc import Sequence

from whyso.records import History, Notice, Post, Quote, Thread
from whyso.ui.render import wording
from whyso.ui.render.decision_outline import Line, change_lines, decision_sections, verdict
from whyso.ui.render.html.progress import warnings_html
from whyso.ui.render.html.quotes import quotation, title
from whyso.ui.render.html.tags import Html, link, tag


def history_html(found: History) -> Html:
    changes = (
        tag(
            f"li.{change.outcome}",
            tag("time", wording.day(change.date)),
            tag("div", title(change.thread)),
            (_line(line, change.thread) for line in change_lines(change)),
        )
        for change in found.changes
    )
    line = tag("ol.timeline", changes) if found.changes else tag("h3", wording.NOT_RECORDED)
    return tag("div", line, tag("p.muted", wording.searched(found.searched)))


def decisions_html(threads: Sequence[Thread]) -> Html:
    if not threads:
        return tag("p.muted", "No mined decision matches. `whyso mine` mines every thread.")
    return tag("div", (tag("section.turn", tag("h3", title(t)), _decision(t)) for t in threads))


def thread_html(thread: Thread, quote_id: str) -> Html:
    """The decision and every post, with the miner's sentences marked and one singled out."""
    roles = {quote.id: "problem" for quote in thread.problem}
    for solution in thread.solutions:
        roles |= {q.id: argument.stance for argument in solution.arguments for q in argument.quotes}
        roles |= {quote.id: "solution" for quote in solution.quotes}
    legend = [("problem", "problem"), ("solution", "option"), *wording.STANCES.items()]
    return tag(
        "aside.drawer",
        tag(
            "header",
            _close_button(),
            tag("h3", title(thread)),
            tag("p.legend", (tag(f"mark.{role}", name) for role, name in legend)),
        ),
        [_decision(thread)] if thread.decision else [],
        (_post(thread, post, roles, quote_id) for post in thread.posts if post.text),
    )


def unopened_thread_html(failure: Notice) -> Html:
    return tag("aside.drawer", _close_button(), warnings_html([failure]))


def _decision(thread: Thread) -> Html:
    sections = (
        tag(f"div.part.{style}", tag("h4", heading), (_line(line, thread) for line in lines))
        for heading, style, lines in decision_sections(thread)
    )
    said = verdict(thread)
    return tag("div.answer", [tag("p.muted", said)] if said else [], sections)


def _line(line: Line, thread: Thread) -> Html:
    lead = [tag("span.badge", line.lead), " "] if line.lead else []
    spec = "div.item" + ".argument" * line.beneath + (f".{line.style}" if line.style else "")
    match line.content:
        case Quote():
            own = thread if line.content.thread == thread.key else None
            return tag(spec, lead, quotation(line.content, own))
        case Thread():
            return tag(spec, lead, title(line.content))
        case str():
            return tag(spec, tag("span.muted", line.content))


def _close_button() -> Html:
    return tag("button.close", "Close", data_close="")


def _post(thread: Thread, post: Post, roles: dict[str, str], quote_id: str) -> Html:
    parts: list[str] = []
    position = 0
    for quote in (thread.quote(post, span) for span in post.sentences):
        if quote.id in roles or quote.id == quote_id:
            spec = f"mark.{roles.get(quote.id, 'plain')}" + ".here" * (quote.id == quote_id)
            parts += [post.text[position : quote.start], tag(spec, quote.text)]
            position = quote.end
    byline = tag("cite", tag("b", post.author), f" {(post.date or '')[:10]}", link(post.url))
    return tag("article", byline, tag("div.body", parts, post.text[position:]))
