"""A conversation's turns, and the list of a visitor's conversations, as HTML."""

from collections.abc import Sequence

from whyso.records import Answer, Conversation, SavedAnswer
from whyso.ui.render import wording
from whyso.ui.render.html.analysis import analysis_html
from whyso.ui.render.html.answer import answer_html
from whyso.ui.render.html.corrections import correction_button
from whyso.ui.render.html.tags import Html, asking_button, button, tag

_MOST_LISTED = 200
_LONGEST_TITLE = 120


def turn_html(
    question: str, answer: Answer | None, saved: SavedAnswer | None, progress: Html, *, advise: bool
) -> Html:
    """A follow-up means nothing by itself, so whoever corrects one types its question in full."""
    analysis = answer.analysis if answer else None
    return tag(
        "section.turn",
        tag("p.question", question),
        answer_html(answer, advise=advise) if answer else tag("div"),
        analysis_html(analysis, answer) if analysis else tag("div"),
        progress,
        _tools(answer, saved) if answer else Html(),
        data_question="" if saved and saved.follows else question,
    )


def linked_html(saved: SavedAnswer) -> Html:
    when = tag("time", f"{wording.day(saved.date)} at {saved.date[11:16]} UTC", datetime=saved.date)
    follows = f" It followed on from “{saved.follows}”" if saved.follows else ""
    again = asking_button("button.plain", "Ask it again", saved.answer.question)
    said = tag("p", "A saved answer, as it was on ", when, ".", follows)
    return tag("div.linked", said, [] if saved.follows else [again])


def conversations_html(conversations: Sequence[Conversation], current: str) -> Html:
    rows = (_row(each, each.name == current) for each in conversations[:_MOST_LISTED])
    return tag(
        "details",
        tag("summary", "Your conversations"),
        button("button.plain.new", "New conversation", "open_conversation"),
        tag("ul", rows) if conversations else tag("p.muted", "None yet. Only you will see them."),
        id="conversations",
    )


def _row(conversation: Conversation, is_current: bool) -> Html:
    title, name = conversation.title[:_LONGEST_TITLE], conversation.name
    facts = f"{wording.day(conversation.date)} · {wording.counted(conversation.answers, 'answer')}"
    label = [tag("span.title", title), tag("span.muted", facts)]
    warning = "Delete this conversation? The links to its answers will stop working."
    delete = tag(
        "button.delete",
        "×",
        aria_label=f"Delete: {title}",
        title="Delete",
        data_action="delete_conversation",
        data_name=name,
        data_confirm=warning,
    )
    opens = button("button.open", label, "open_conversation", name=name)
    return tag("li", opens, delete, aria_current="true" if is_current else None)


def _tools(answer: Answer, saved: SavedAnswer | None) -> Html:
    tools = []
    if saved:
        tools.append(tag("button.small", "Copy link", data_link=f"?answer={saved.id}"))
        tools.append(button("button.small", "Copy as Markdown", "copy_markdown", answer=saved.id))
    if answer.status == "answered" and answer.threads and not answer.precedents:
        tools += [correction_button(kind, answer.threads[0]) for kind in ("wrong", "outdated")]
        tools.append(correction_button("note"))
    return tag("div.tools", tools)
