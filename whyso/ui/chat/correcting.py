"""Making, listing and undoing corrections."""

from whyso.errors import WhysoError
from whyso.records import UNKNOWN_AUTHOR, CorrectionKind
from whyso.ui.chat.asking import ask
from whyso.ui.chat.forms import correction_form
from whyso.ui.chat.visits import Parts, Visit, toast
from whyso.ui.render.html.corrections import corrections_html
from whyso.ui.render.html.quotes import title
from whyso.ui.render.html.tags import Html, tag


def begin_correction(
    visit: Visit, kind: CorrectionKind, question: str = "", thread: str = "", quote: str = ""
) -> Parts:
    about = Html()
    if kind != "note":
        found = visit.whyso.thread(thread)
        said = [tag("blockquote", f"“{q.text}”") for q in found.sentences() if q.id == quote]
        if kind == "quote" and not said:
            raise WhysoError("that sentence is no longer in the store")
        about = tag("div.about", said, tag("p", title(found, opens=False)))
    return [_dialog(correction_form(kind, question, thread, quote, about))]


def correct(
    visit: Visit,
    kind: CorrectionKind,
    question: str,
    author: str = "",
    note: str = "",
    thread: str = "",
    quote: str = "",
    newer: str = "",
    asked: bool = False,
) -> Parts:
    """If the question was `asked` on the page, it is asked again, to show what has changed."""
    visit.whyso.corrections.add(
        question,
        quote=quote if kind == "quote" else None,
        thread=thread if kind == "quote" else None,
        wrong=thread if kind == "wrong" else None,
        outdated=thread if kind == "outdated" else None,
        newer=newer.strip() or None,
        note=note,
        author=author.strip() or UNKNOWN_AUTHOR,  # Or it would be the server's own user.
    )
    saved = [_dialog(), toast("Saved. Whoever asks this next sees it first.")]
    return [*saved, tag("dialog", id="pane"), *ask(visit, question)] if asked else saved


def list_corrections(visit: Visit) -> Parts:
    return [tag("div", corrections_html(visit.whyso.corrections.listed()), id="corrections")]


def undo_correction(visit: Visit, correction: str) -> Parts:
    visit.whyso.corrections.undo(correction)
    return [*list_corrections(visit), toast("Undone.")]


def _dialog(*content: Html) -> Html:
    return tag("dialog.form", content, id="correcting", aria_label="Correction")
