"""Whether a record is in force, read from the words of its status."""

import re
from typing import NamedTuple

from whyso.records import Ending
from whyso.retrieval.sources.decision_records.fields import labelled, opening_lines, without_markup
from whyso.text.record import STATUS, Section
from whyso.text.words import words

SUPERSEDED = "superseded"
_STATES: dict[Ending, str] = {
    # A superseded decision did go in, and was replaced later.
    "done": "accepted approved adopted agreed decided implemented active final done superseded",
    "dropped": "rejected declined refused withdrawn abandoned cancelled",
    "closed": "deprecated obsolete retired reverted",
    "open": "proposed draft pending deferred postponed",
}
ENDINGS = {state: ending for ending, states in _STATES.items() for state in states.split()}

_CLAUSE_END = re.compile(r"\n|[.,;] |(?<!\])\(|→|->|=>| [-–—] | but | and ")
# "This decision has since been rejected" and "2024-01-02: rejected" both come down to "rejected".
_LEAD_IN = re.compile(
    r"(?:[\W\d]|(?:status|this|it|adr|decision|record|proposal|is|was|has|been|now|since|later"
    r"|then|note|warning)\b)*"
)
_REPLACED = re.compile(r"super[sc]eded\b|replaced\b|obsoleted\b(?= by)")
# What follows a word that gives the state of the whole record, unlike "rejected options are below".
_OF_THE_WHOLE = re.compile(r"\s*(?:$|[^\w\s]|\d|(?:by|on|in|as of|since|after|because)\b)")
_IN_PART = re.compile(r"\b(?:in parts?|partly|partially|only)\b")


class Status(NamedTuple):
    state: str
    ending: Ending
    replaced_by: str = ""  # the words that follow "superseded"


def status_of(fields: dict[str, str], sections: list[Section]) -> Status:
    """A record that says nothing of its status is in force. One that cannot be read is open."""
    if re.search(r"\d|\.md", replacement := fields.get("superseded by", "")):
        return Status(SUPERSEDED, "done", replacement)
    opening = opening_lines(sections)
    if fields.get(STATUS):
        # A table headed `| Status | Rejected |` may be read down or across, so both are tried.
        across = [value for name, value in labelled(opening) if name == STATUS]
        readings = list(map(_read, [fields[STATUS], *across[:1]]))
        return next((each for each in readings if each.state in ENDINGS), readings[0])
    # A status may also stand at the foot of a record, or as a bare word under the title.
    lines = [without_markup(line) for section in sections for line in section.lines]
    stated = [value for name, value in labelled(lines) if name == STATUS]
    for status in [*map(_read, stated), *filter(None, map(_stated_by, opening))]:
        if status.state in ENDINGS:
            return status
    has_status = STATUS in fields or any(STATUS in words(line)[:3] for line in opening)
    return Status("", "open" if has_status else "done")


def _read(text: str) -> Status:
    """The first word is the state, unless a later clause says that the whole record moved on."""
    said = _LEAD_IN.sub("", text.lower(), count=1)
    state = SUPERSEDED if _REPLACED.match(said) else next(iter(words(said)), "")
    status = Status(state, ENDINGS.get(state, "open"), text if state == SUPERSEDED else "")
    starts = [0, *(end.end() for end in _CLAUSE_END.finditer(text))]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        later = _stated_by(text[start:end])
        if later and _stage(later) > _stage(status):
            status = later._replace(replaced_by=later.replaced_by and text[start:])
    return status


def _stated_by(clause: str) -> Status | None:
    said = _LEAD_IN.sub("", clause.lower(), count=1)
    word = _REPLACED.match(said) or re.match(r"\w+", said)
    # A link's text is another record's title, which may hold any word.
    if not word or _IN_PART.search(said.partition("[")[0]):
        return None
    state = SUPERSEDED if word.re is _REPLACED else word[0]
    if state not in ENDINGS or not _OF_THE_WHOLE.match(said, word.end()):
        return None
    return Status(state, ENDINGS[state], clause if state == SUPERSEDED else "")


def _stage(status: Status) -> int:
    """A record is proposed, then accepted, and then perhaps given up or replaced."""
    if status.state == SUPERSEDED:
        return 4
    if status.state not in ENDINGS:
        return 2  # "Not accepted" may be given up later, and is never taken as accepted.
    return {"open": 0, "done": 1, "dropped": 3, "closed": 3}[status.ending]
