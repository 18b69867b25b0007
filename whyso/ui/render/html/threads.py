"""A history and a list of decisions, as HTML."""

from collections.abc import Sequence
from typing import NamedTuple

from whyso.records import Change, History, Quote, Thread
from whyso.ui.render import wording
from whyso.ui.render.decision_outline import Line, change_lines, decision_sections, verdict
from whyso.ui.render.html.quotes import own_words, quotation, title
from whyso.ui.render.html.tags import Html, button, part, prose, tag


class Shelf(NamedTuple):
    """One page of the decisions that match some words."""

    words: str
    offset: int
    size: int
    total: int

    @property
    def places(self) -> range:
        return range(self.offset, min(self.offset + self.size, self.total))


def history_html(found: History) -> Html:
    changes = map(_change, found.changes)
    line = tag("ol.timeline", changes) if found.changes else tag("h3", wording.NOT_RECORDED)
    return tag("div", line, tag("p.muted", wording.searched(found.searched)))


def decisions_html(shelf: Shelf, threads: Sequence[Thread]) -> Html:
    how = prose("A thread is mined when somebody opens it, and `whyso mine` mines them all.")
    if not shelf.total:
        return tag("p.muted", "No mined decision matches. " if shelf.words else "", how)
    entries = (tag("section.entry", tag("h3", title(t)), decision_html(t)) for t in threads)
    pages = _pages(shelf)
    return tag(
        "div",
        pages,
        tag("div", entries),
        pages if shelf.total > shelf.size else tag("p.muted", how),
    )


def decision_html(thread: Thread) -> Html:
    sections = (
        part(style, heading, (line_html(line, thread) for line in lines))
        for heading, style, lines in decision_sections(thread)
    )
    said = verdict(thread)
    return tag("div.answer", [tag("p.muted", said)] if said else [], sections)


def _change(change: Change) -> Html:
    """Its colour shows its outcome, which is put in words here unless its quote's lead does it."""
    is_said = change.quote and change.outcome != "open"
    outcome = [] if is_said else [" ", tag("span.badge", wording.OUTCOMES[change.outcome])]
    return tag(
        f"li.{change.outcome}",
        tag("time", wording.day(change.date)),
        outcome,
        tag("div", title(change.thread)),
        (line_html(line, change.thread) for line in change_lines(change)),
    )


def _pages(shelf: Shelf) -> Html:
    def turn(label: str, offset: int) -> Html:
        return button(
            "button.small", label, "search_decisions", words=shelf.words, offset=str(offset)
        )

    places, count = shelf.places, wording.counted(shelf.total, "decision")
    return tag(
        "nav.row.pages",
        tag(
            "p",
            f"{places.start + 1}–{places.stop} of {count}" if shelf.total > shelf.size else count,
        ),
        [turn("Previous", places.start - shelf.size)] if places.start else [],
        [turn("Next", places.stop)] if places.stop < shelf.total else [],
    )


def line_html(line: Line, thread: Thread) -> Html:
    lead = [tag("span.badge", line.lead), " "] if line.lead else []
    spec = "div.item" + ".argument" * line.beneath + (f".{line.style}" if line.style else "")
    match line.content:
        case Quote():
            own = thread if line.content.thread == thread.key else None
            return tag(spec, lead, quotation(line.content, own))
        case Thread():
            return tag(spec, lead, title(line.content))
        case str():
            return tag(spec, own_words(line.content))
