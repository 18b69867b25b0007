"""What is shown of Precedents, in which words. terminal/, markdown/ and html/ each draw it."""

from typing import NamedTuple

from whyso.records import Attempt, Precedents, Thread
from whyso.ui.render.decision_outline import Line, reversal_lines
from whyso.ui.render.outline import Screen
from whyso.ui.render.standing_outline import elsewhere_lines
from whyso.ui.render.wording import capitalised, counted

NONE_FOUND = "No earlier attempt found."
RULE, EXCEPTION = "Rule", "Exception"


class Told(NamedTuple):
    """One attempt."""

    heading: str
    thread: Thread  # without its fate, which the heading tells
    lines: list[Line]


def verdict(found: Precedents) -> str:
    """The first line. It claims no more than likeness, since a small model has judged that."""
    if not found.attempts:
        return NONE_FOUND
    closest = ", the closest first" if found.attempts[1:] else ""
    seem = "seem" if found.attempts[1:] else "seems"
    return f"{counted(len(found.attempts), 'earlier thread')} {seem} to have this idea{closest}."


def told(attempt: Attempt) -> Told:
    thread = attempt.thread
    heading = f"seems {attempt.fate}" if thread.fate_inferred else attempt.fate
    shown_by = Screen().add(attempt.quote, {}) if attempt.quote else _remark(attempt)
    lines = [
        *map(Line, filter(None, [shown_by])),
        *reversal_lines(attempt.reversals),
        *map(Line, elsewhere_lines(thread)),
    ]
    plain = thread.model_copy(update={"fate": None, "fate_inferred": False})
    return Told(capitalised(heading), plain, lines)


def _remark(attempt: Attempt) -> str:
    """What stands in place of a quote, if the fate needs a word."""
    if attempt.fate == "open" and not attempt.thread.state:  # such as a thread of mail
        return "its source does not record how a thread ends"
    return "whyso cannot tell how it ended" if attempt.fate == "closed" else ""
