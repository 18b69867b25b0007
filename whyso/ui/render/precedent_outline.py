"""What is shown of Precedents, in which words. terminal/, markdown/ and html/ each draw it."""

from whyso.records import Attempt, Fate, Precedents
from whyso.ui.render.wording import counted

NONE_FOUND = "No earlier attempt found."
RULE, EXCEPTION = "Rule", "Exception"
FATES: dict[Fate, str] = {
    "open": "Open",
    "done": "Done",
    "refused": "Refused",
    "stalled": "Stalled",
    "superseded": "Superseded",
    "moved": "Moved",
    "closed": "Closed",
}


def verdict(found: Precedents) -> str:
    """The first line. It claims no more than likeness, since a small model has judged that."""
    if not found.attempts:
        return NONE_FOUND
    closest = ", the closest first" if found.attempts[1:] else ""
    seem = "seem" if found.attempts[1:] else "seems"
    return f"{counted(len(found.attempts), 'earlier thread')} {seem} to have this idea{closest}."


def remark(attempt: Attempt) -> str:
    """What stands in place of a quote, if the fate needs a word."""
    if attempt.fate == "open" and not attempt.thread.state:  # such as a thread of mail
        return "its source does not record how a thread ends"
    return "whyso cannot tell how it ended" if attempt.fate == "closed" else ""
