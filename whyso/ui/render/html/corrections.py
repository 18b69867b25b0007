"""People's corrections as HTML. What they typed is never drawn as a quote."""

from collections.abc import Sequence

from whyso.records import Correction, CorrectionKind, Person, Quote, Thread, alias_of
from whyso.ui.render import wording
from whyso.ui.render.html.quotes import name_of, quotation, title
from whyso.ui.render.html.tags import Html, button, tag

KINDS: dict[CorrectionKind, str] = {
    "quote": "This is the reason",
    "note": "Write the reason down",
    "wrong": "Wrong thread",
    "outdated": "This no longer holds",
}
_SAID: dict[CorrectionKind, str] = {
    "quote": "Marked as the reason",
    "note": "Written down",
    "wrong": "Marked as the wrong thread",
    "outdated": "Marked as no longer holding",
}


def correction_button(
    kind: CorrectionKind, thread: Thread | None = None, quote: Quote | None = None
) -> Html:
    about = {"thread": name_of(thread) if thread else None, "quote": quote.id if quote else None}
    return button("button.small", KINDS[kind], "begin_correction", kind=kind, **about)


def correction_html(correction: Correction, *, shown: Sequence[Quote] = ()) -> Html:
    """A sentence that is `shown` just beneath it is not repeated."""
    by = f" by {correction.author}, {wording.day(correction.date)}"
    thread, quote = correction.heading(correction.thread), correction.quote
    about: list[Html] = []
    if quote and quote.id in {each.id for each in shown}:
        by += ": " + wording.quoted_above([quote.text]).replace("above", "below", 1)
    elif quote:
        about = [quotation(quote, thread, where=alias_of(quote.thread))]
    elif correction.thread:
        about = [tag("p", _thread(correction, correction.thread))]
    if correction.newer:
        about.append(tag("p", "Now: ", _thread(correction, correction.newer)))
    return tag(
        f"div.correction.by-{correction.kind}",
        tag("p.by", tag("b", _SAID[correction.kind]), by),
        [tag("p.note", correction.text)] if correction.text else [],
        about,
        [] if correction.applies else [tag("p.muted", "What it is about has left the store.")],
    )


def corrections_html(corrections: Sequence[Correction]) -> Html:
    if not corrections:
        how = "Beneath an answer, say that it is wrong, or open its thread and mark the reason."
        return tag("div.welcome", tag("h3", "No corrections yet"), tag("p", how))
    return tag(
        "div",
        tag("p.muted", wording.counted(len(corrections), "correction")),
        map(_listed, corrections),
    )


def people_html(people: Sequence[Person]) -> Html:
    rows = (
        tag("div.item", tag("b", person.name), tag("p.within", "in ", title(person.thread)))
        for person in people
    )
    return tag("div.part.people", tag("h4", "May know"), rows)


def _listed(correction: Correction) -> Html:
    warning = f"Undo this correction by {correction.author}, for everyone?"
    undo = button(
        "button.small", "Undo", "undo_correction", correction=correction.id, confirm=warning
    )
    heading = tag("div.row", tag("h3", correction.question), undo)
    return tag("section.entry", heading, correction_html(correction))


def _thread(correction: Correction, key: str) -> Html | str:
    thread = correction.heading(key)
    return title(thread) if thread else alias_of(key)
