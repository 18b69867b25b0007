"""The page's forms. Each names an action, and its fields are that action's arguments."""

from collections.abc import Mapping

from whyso.records import CorrectionKind, Status
from whyso.settings import Settings
from whyso.ui.render.html.corrections import KINDS
from whyso.ui.render.html.tags import Html, tag

QUICK, _FULL = "quick", "full"
_STRATEGIES = {"agents": "Agents", "cot": "Chain of thought", "zero-shot": "Zero-shot"}
# For each kind of correction: what it does, and the label of its note.
_CORRECTING: dict[CorrectionKind, tuple[str, str]] = {
    "quote": ("This sentence will lead the answer.", "A note, if you like"),
    "note": ("It will be shown as your words, never as a quote.", "The reason"),
    "wrong": ("This thread will be left out of the answer.", "A note, if you like"),
    "outdated": ("The answer will begin by saying so.", "What has changed"),
}


def ask_form(settings: Settings) -> Html:
    question = _line("question", "Question", "Why was X designed this way?", data_sent_once="")
    depths = {QUICK: "Quick", _FULL: "With analysis"}
    depth = _radios("depth", "Depth", depths, QUICK if settings.quick else _FULL)
    choices = tag("div.choices", depth, _web_choice(settings), source_choice(Status()))
    return _form("ask", tag("div.row", question, _submit("Ask")), choices, id="asking")


def source_choice(status: Status) -> Html:
    """It is hidden while there is nothing to choose between."""
    names = [source.name for source in status.source_list]
    return tag(
        "select",
        tag("option", "All sources", value=""),
        (tag("option", name, value=name) for name in names),
        id="narrowing",
        name="source",
        aria_label="Search in",
        hidden=None if names[1:] else "",
    )


def decisions_form() -> Html:
    words = _line("words", "Words", "Search the decisions mined so far, by words or by key")
    return _form("search_decisions", tag("div.row", words, _submit("Search")))


def history_form() -> Html:
    topic = _line("topic", "Topic", "A topic, such as a setting or a feature", required="")
    return _form("search_history", tag("div.row", topic, _submit("Show its history")))


def precedents_form() -> Html:
    hint = "An idea in a sentence, a draft of an issue, or a thread's key"
    idea = _text("idea", "Has this been tried?", placeholder=hint, required="")
    return _form("search_precedents", idea, _submit("Look for earlier attempts"))


def explain_form(settings: Settings, *, has_model: bool) -> Html:
    """With no chat model, there is no strategy to choose."""
    strategy = _radios("strategy", "Strategy", _STRATEGIES, "agents") if has_model else Html()
    limit = "" if has_model else " This server has no chat model, so it can only quote."
    return _form(
        "explain",
        tag("p.muted", "Weighs a decision that is in no tracker.", limit),
        _text("problem", "Problem", required=""),
        _text("decision", "Decision", required=""),
        tag("div.choices", strategy, _web_choice(settings)),
        _submit("Explain this decision"),
    )


def add_form() -> Html:
    hint = "https://github.com/owner/repo, or a Jira project or search"
    urls = _text("urls", "Add trackers, one on each line", placeholder=hint, data_sent_once="")
    files = tag("input", type="file", name="files", multiple="", data_sent_once="")
    return _form("add", urls, tag("label.field", "Or upload exports", files), _submit("Add"))


def correction_form(
    kind: CorrectionKind, question: str, thread: str, quote: str, about: Html
) -> Html:
    effect, note = _CORRECTING[kind]
    fixed = {"kind": kind, "thread": thread, "quote": quote, "asked": str(bool(question))}
    hint = "In full, as a colleague would ask it"
    newer = _field("newer", "The thread that took its place, if any", placeholder="Its key")
    return _form(
        "correct",
        tag("h3", KINDS[kind]),
        about,
        _field("question", "The question", value=question, placeholder=hint, required=""),
        _text("note", note, required="" if kind == "note" else None),
        *([newer] if kind == "outdated" else []),
        _field("author", "Your name", required="", autocomplete="name"),
        *(tag("input", type="hidden", name=name, value=value) for name, value in fixed.items()),
        tag("p.muted", f"{effect} Everyone who uses this store will see it, with your name."),
        tag(
            "div.row", _submit("Save"), tag("button.plain", "Cancel", type="button", data_close="")
        ),
    )


def _form(action: str, *fields: Html, id: str | None = None) -> Html:
    return tag("form", fields, data_action=action, id=id, autocomplete="off")


def _line(name: str, label: str, placeholder: str, **more: str) -> Html:
    return tag("input", type="text", name=name, aria_label=label, placeholder=placeholder, **more)


def _field(name: str, label: str, **more: str) -> Html:
    return tag("label.field", label, tag("input", type="text", name=name, **more))


def _text(name: str, label: str, **more: str | None) -> Html:
    return tag("label.field", label, tag("textarea", name=name, rows="3", **more))


def _radios(name: str, label: str, choices: Mapping[str, str], chosen: str) -> Html:
    radios = (
        _tick(words, value == chosen, type="radio", name=name, value=value)
        for value, words in choices.items()
    )
    return tag("span.choices", radios, role="radiogroup", aria_label=label)


def _web_choice(settings: Settings) -> Html:
    return _tick("Search the web too", settings.web, type="checkbox", name="web")


def _tick(words: str, checked: bool, **attributes: str) -> Html:
    return tag("label.tick", tag("input", checked="" if checked else None, **attributes), words)


def _submit(words: str) -> Html:
    return tag("button.primary", words)
