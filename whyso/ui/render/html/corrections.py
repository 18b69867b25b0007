"""People's corrections as HTML. What they typed is never drawn as a quote."""

from collections.abc import Sequence

from whyso.records import Answer, Correction, CorrectionKind, Person, Quote, Thread
from whyso.ui.render import wording
from whyso.ui.render.correction_outline import MAY_KNOW, Told, told, told_as_similar
from whyso.ui.render.html.quotes import name_of, quotation, title
from whyso.ui.render.html.tags import Html, button, part, tag

KINDS: dict[CorrectionKind, str] = {
    "quote": "This is the reason",
    "note": "Write the reason down",
    "wrong": "Wrong thread",
    "outdated": "This no longer holds",
}


def correction_button(
    kind: CorrectionKind, thread: Thread | None = None, quote: Quote | None = None
) -> Html:
    about = {"thread": name_of(thread) if thread else None, "quote": quote.id if quote else None}
    return button("button.small", KINDS[kind], "begin_correction", kind=kind, **about)


def applied_html(answer: Answer) -> Html:
    """To stand above the answer."""
    return tag("div", (_correction(each, told(each, answer)) for each in answer.corrections))


def similar_html(answer: Answer) -> Html:
    """To stand beneath the answer."""
    shown = (_correction(each, told_as_similar(each)) for each in answer.similar_corrections)
    return tag("div.similar", shown)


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
    return part("people", MAY_KNOW, rows)


def _listed(correction: Correction) -> Html:
    warning = f"Undo this correction by {correction.author}, for everyone?"
    undo = button(
        "button.small", "Undo", "undo_correction", correction=correction.id, confirm=warning
    )
    heading = tag("div.row", tag("h3", correction.question), undo)
    return tag("section.entry", heading, _correction(correction, told(correction)))


def _correction(correction: Correction, shown: Told) -> Html:
    home = correction.heading(correction.thread)
    whose = [] if correction.kind == "note" else [tag("span.muted", "Their note: ")]
    return tag(
        f"div.correction.by-{correction.kind}",
        tag("p.by", tag("b", shown.heading), " ", shown.by),
        [quotation(shown.quote, home)] if shown.quote else [],
        (
            tag("p.within", lead, thread if isinstance(thread, str) else title(thread))
            for lead, thread in shown.threads
        ),
        [tag("p.note", whose, shown.note)] if shown.note else [],
        (tag("cite", remark) for remark in shown.remarks),
    )
