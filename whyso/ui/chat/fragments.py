"""Answers, threads and histories as HTML. `tag` escapes every string that it is given."""

import html
from collections.abc import Iterable, Sequence

from whyso.records import (
    Analysis,
    Answer,
    Claim,
    Evidence,
    History,
    Notice,
    Post,
    Quote,
    Solution,
    Status,
    Step,
    Thread,
)
from whyso.ui.render import wording

# Gradio runs a component's value through its templates, so their marks are escaped too.
_TEMPLATE_MARKS = str.maketrans({mark: f"&#{ord(mark)};" for mark in "${}`\\"})
_ARGUMENTS_A_CARD = 4


class Html(str):
    """Markup that this module wrote."""


def tag(spec: str, *children: str | Iterable[str], **attributes: str | None) -> Html:
    """`spec` is a name and classes, as in `div.card.adopted`."""
    name, *classes = spec.split(".")
    attributes = {"class": " ".join(classes) or None, **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{_escaped(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    parts = (part for child in children for part in ([child] if isinstance(child, str) else child))
    inside = "".join(part if isinstance(part, Html) else _escaped(part) for part in parts)
    return Html(f"<{name}{written}>{inside}</{name}>")


def answer(found: Answer) -> Html:
    footer = tag("p.muted", wording.searched(found.searched))
    if found.status == "not_recorded":
        nearest = _thread_list("Nearest threads", found.threads)
        decided = [_card(s, t) for t in found.threads[:1] for s in t.adopted()[:1]]
        instead = (
            [tag("h4", "What the nearest decided"), tag("div.cards", decided)] if decided else []
        )
        return tag("div", tag("h3", wording.NOT_RECORDED), nearest, instead, footer)
    by_key = {thread.key: thread for thread in reversed(found.threads)}
    thread = found.threads[0]
    reasons = (
        quotation(reason, by_key[reason.thread], found.context.get(reason.id), thread.key)
        for reason in found.reasons
    )
    cards = [_card(solution, thread) for solution in found.solutions()]
    return tag(
        "div",
        tag("h3", _title(thread)),
        tag("h4", "Why"),
        tag("div.reasons", reasons),
        [tag("h4", "Options"), tag("div.cards", cards)] if cards else [],
        _thread_list("Later", found.later),
        footer,
    )


def analysis(found: Analysis, threads: Sequence[Thread] = ()) -> Html:
    evidence = {item.id: item for item in found.evidence}
    by_key = {thread.key: thread for thread in reversed(threads)}

    def claims(each: Iterable[Claim]) -> list[Html]:
        return [_claim(claim, evidence, by_key) for claim in each]

    aspects = [
        tag(
            "div.card",
            tag("h5", aspect.name.capitalize(), " ", tag("span.muted", f"review: {aspect.review}")),
            claims(aspect.claims),
            (tag("p.muted", "Struck by the Reviewer: ", tag("s", text)) for text in aspect.struck),
        )
        for aspect in found.aspects
        if aspect.claims or aspect.review != "accepted"
    ]
    sent = "Sent to DuckDuckGo: " + "; ".join(found.web_searches)
    return tag(
        "div.analysis",
        [tag("h4", "Analysis, written by a model"), tag("div.cards", aspects)] if aspects else [],
        tag("h4", "Trade-off"),
        claims(found.tradeoff) or tag("p.muted", wording.NOTHING_STOOD),
        [tag("p.muted", sent)] if found.web_searches else [],
    )


def steps(done: Sequence[Step], doing: str | None) -> Html:
    rows = tag("ol.steps", (tag("li", tag("b", step.agent), " ", step.text) for step in done))
    if doing is not None:
        return tag("div", rows, tag("p.working", doing, role="status"))
    return tag("details", tag("summary.muted", "The agents' steps"), rows) if done else Html()


def warnings(notices: Iterable[Notice]) -> Html:
    return tag("div", (tag("p.warning", notice.text) for notice in notices))


def history(found: History) -> Html:
    changes = (
        tag(
            f"li.{change.outcome}",
            tag("time", change.date[:10] if change.date else "undated"),
            tag("div", _title(change.thread)),
            [quotation(change.quote, change.thread)] if change.quote else [],
        )
        for change in found.changes
    )
    line = tag("ol.timeline", changes) if found.changes else tag("h3", wording.NOT_RECORDED)
    return tag("div", line, tag("p.muted", wording.searched(found.searched)))


def decisions(threads: Sequence[Thread]) -> Html:
    if not threads:
        return tag("p.muted", "No mined decision matches. Ask a question, or run `whyso mine`.")
    return tag(
        "div",
        (
            tag(
                "section.turn",
                tag("h3", _title(thread)),
                tag("div.cards", [_card(s, thread) for s in thread.solutions if s.arguments][:3]),
            )
            for thread in threads
        ),
    )


def welcome(status: Status, questions: Sequence[str]) -> Html:
    if not status.threads:
        how = "Open the Sources tab, and paste a GitHub or Jira URL or upload an export."
        return tag("div.welcome", tag("h3", "The store is empty"), tag("p", how))
    return tag(
        "div.welcome",
        tag("h3", f"Ask why, of {wording.counted(status.threads, 'thread')}"),
        tag("p.muted", "What was said is quoted, and what is inferred says so."),
        (tag("button.suggestion", question, data_question=question) for question in questions),
    )


def sources(status: Status) -> Html:
    rows = (
        tag(
            "li",
            tag("b", source.name),
            f" · {wording.counted(source.threads, 'thread')} · ",
            wording.last_read(source),
        )
        for source in status.source_list
    )
    return tag("ul.threads", rows) if status.sources else tag("p.muted", "No source yet.")


def whole_thread(thread: Thread, quote_id: str) -> Html:
    """Every post, with the miner's sentences marked and one quote singled out."""
    roles = {quote.id: "problem" for quote in thread.problem}
    for solution in thread.solutions:
        roles |= {q.id: argument.stance for argument in solution.arguments for q in argument.quotes}
        roles |= {quote.id: "solution" for quote in solution.quotes}
    legend = [("problem", "problem"), ("solution", "option"), *wording.STANCES.items()]
    return tag(
        "aside.drawer",
        tag(
            "header",
            tag("button.close", "Close", data_close=""),
            tag("h3", _title(thread)),
            tag("p.legend", (tag(f"mark.{role}", name) for role, name in legend)),
        ),
        (_post(thread, post, roles, quote_id) for post in thread.posts if post.text),
    )


def quotation(
    quote: Quote, thread: Thread | None, before: Quote | None = None, under: str = ""
) -> Html:
    text = f"{before.text} {quote.text}" if before else quote.text
    elsewhere = f", in {quote.thread}" if not thread or under not in ("", quote.thread) else ""
    opens = _opens(thread) if thread else {"data_thread": quote.url or quote.thread}
    return tag(
        "blockquote",
        tag("button.quote", f"“{text}”", title="Open in its thread", data_quote=quote.id, **opens),
        tag("cite", wording.byline(quote), elsewhere, _link(quote.url)),
    )


def _card(solution: Solution, thread: Thread) -> Html:
    arguments = (
        tag(
            f"div.argument.{argument.stance}",
            tag("span.badge", wording.STANCES[argument.stance]),
            quotation(argument.quotes[0], thread),
        )
        for argument in solution.arguments[:_ARGUMENTS_A_CARD]
        if argument.quotes[0] != solution.quotes[0]
    )
    return tag(
        f"div.card.{solution.outcome}",
        tag("span.badge", wording.OUTCOMES[solution.outcome]),
        tag("div.option", quotation(solution.quotes[0], thread)),
        arguments,
    )


def _claim(claim: Claim, evidence: dict[str, Evidence], threads: dict[str, Thread]) -> Html:
    cited = (
        quotation(item, threads.get(item.thread))
        if isinstance(item, Quote)
        else tag(
            "blockquote", f"“{item.text}”", tag("cite", item.url.split("/")[2], _link(item.url))
        )
        for item in (evidence[id] for id in claim.cites)
    )
    badge = tag("span.badge", claim.basis, title=wording.BASES[claim.basis])
    return tag(f"div.claim.{claim.basis}", badge, " ", tag("span.text", claim.text), cited)


def _post(thread: Thread, post: Post, roles: dict[str, str], quote_id: str) -> Html:
    parts: list[str] = []
    position = 0
    for quote in (thread.quote(post, span) for span in post.sentences):
        if quote.id in roles or quote.id == quote_id:
            spec = f"mark.{roles.get(quote.id, 'plain')}" + ".here" * (quote.id == quote_id)
            parts += [post.text[position : quote.start], tag(spec, quote.text)]
            position = quote.end
    byline = tag("cite", tag("b", post.author), f" {(post.date or '')[:10]}", _link(post.url))
    return tag("article", byline, tag("div.body", parts, post.text[position:]))


def _thread_list(heading: str, threads: Sequence[Thread]) -> Html:
    rows = tag("ul.threads", (tag("li", _title(thread)) for thread in threads))
    return tag("div", tag("h4", heading), rows) if threads else Html()


def _title(thread: Thread) -> Html:
    key = tag("button.key", thread.key, title="Open the thread", **_opens(thread))
    facts = tag("span.muted", " · ".join(wording.facts(thread)), _link(thread.url))
    return tag("span", key, " ", thread.title, " ", facts)


def _opens(thread: Thread) -> dict[str, str]:
    return {"data_thread": f"{thread.source}:{thread.key}"}


def _link(url: str | None) -> Html:
    if not url or not url.lower().startswith(("https://", "http://")):
        return Html()
    return tag(
        "span", " · ", tag("a", "link", href=url, target="_blank", rel="noopener noreferrer")
    )


def _escaped(text: str) -> str:
    lines = "\n".join(map(wording.inert, text.split("\n")))
    return html.escape(lines).translate(_TEMPLATE_MARKS)
