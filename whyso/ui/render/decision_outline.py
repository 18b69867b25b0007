"""What is shown of a thread's decision, and in what order. Each renderer draws these lines."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from whyso.records import Change, MainDecision, Outcome, Quote, Reversal, Thread
from whyso.ui.render import wording
from whyso.ui.render.outline import Screen
from whyso.ui.render.standing_outline import elsewhere_lines, position_lines

_AS_TITLED = {"pull": "the change that the title names", "issue": "what the title asks for"}


class Line(NamedTuple):
    """A quote, another thread, or words of whyso's own."""

    content: Quote | Thread | str
    lead: str = ""  # a word or two before it, such as "against"
    style: str = ""  # of the lead: an outcome or a stance
    beneath: bool = False  # it belongs to the line above


class Section(NamedTuple):
    heading: str
    style: str
    lines: list[Line]


def decision_sections(thread: Thread) -> list[Section]:
    """A later thread that undid the decision comes first. No section is empty."""
    decision, screen = thread.decision or MainDecision(), Screen()

    def said(quotes: Iterable[Quote]) -> list[Line]:
        return [Line(quote) for quote in screen.add_new(quotes, decision.context)]

    outcome, headings = decision.outcome, wording.HEADINGS
    other_side: wording.Heading = "favour" if outcome == "rejected" else "against"
    problem = said(decision.problem)
    choice = said(filter(None, [decision.choice]))
    if decision.titled and not choice:
        choice = [Line(_AS_TITLED[thread.kind])]
    reasons = said(decision.reasons)
    sections = [
        Section("No longer holds", "rejected", list(reversal_lines(decision.reversals))),
        Section("Says" if thread.in_repository else wording.PROBLEM, "problem", problem),
        Section(headings[outcome], outcome, choice),
        Section(headings["favour" if outcome == "open" else "because"], "because", reasons),
        Section(headings[other_side], other_side, said(decision.against)),
        Section(headings["went_in"], "adopted", list(map(Line, decision.went_in))),
        Section("Alternatives", "alternatives", list(_alternative_lines(decision, screen))),
        Section(
            headings["positions"], "positions", list(map(Line, position_lines(thread.positions)))
        ),
        Section("Ended", "ended", _ending_lines(thread)),
        Section(headings["elsewhere"], "elsewhere", list(map(Line, elsewhere_lines(thread)))),
    ]
    return [section for section in sections if section.lines]


def verdict(thread: Thread) -> str:
    """What to say of a thread that has no decision to show. It is empty for any other."""
    decision = thread.decision or MainDecision()
    if decision.undecided and thread.continued_in:
        successor = wording.short_key(thread.continued_in, thread)
        return f"Nothing was decided here: the matter went on in {successor}."
    if decision.undecided:
        return "Nothing was decided here: the thread was closed as a duplicate."
    if decision.is_stated or decision.went_in or thread.in_repository:
        return ""
    if thread.solutions:
        return "whyso cannot tell which of this thread's options is the main one."
    return "whyso found no design decision in this thread."


def change_lines(change: Change) -> list[Line]:
    """What a history says beneath a thread's title."""
    decision, screen = change.thread.decision or MainDecision(), Screen()
    lines = [line for line in reversal_lines(decision.reversals) if not line.beneath]
    if change.quote and change.quote in decision.reasons:
        lead = "for" if change.outcome == "open" else f"{change.outcome}, because"
        lines.append(Line(screen.add(change.quote, decision.context), lead, change.outcome))
    elif change.quote:
        quote = screen.add(change.quote, decision.context)
        lines.append(Line(quote, outcome_word(change.outcome), change.outcome))
    return lines


def outcome_word(outcome: Outcome) -> str:
    """An outcome that is open may only be one that whyso is unsure of, so nothing is said."""
    return "" if outcome == "open" else outcome


def _ending_lines(thread: Thread) -> list[Line]:
    """The sentence that shows its fate. It is repeated if it is also a reason."""
    if not thread.fate_quote:
        return []
    return [Line(Screen().add(thread.fate_quote, {}), wording.fate_words(thread))]


def reversal_lines(reversals: Iterable[Reversal]) -> Iterator[Line]:
    for reversal in reversals:
        yield Line(reversal.thread, f"{reversal.kind} by", "rejected")
        if reversal.quote:
            yield Line(Screen().add(reversal.quote, {}), beneath=True)


def _alternative_lines(decision: MainDecision, screen: Screen) -> Iterator[Line]:
    for each in decision.alternatives:
        yield Line(screen.add(each.quote, {}), outcome_word(each.outcome), each.outcome)
        if each.argument:
            stance = each.argument.stance
            for quote in screen.add_new(each.argument.quotes[:1], {}):
                yield Line(quote, wording.STANCES[stance], stance, beneath=True)
