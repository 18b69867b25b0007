"""Which lines a unified diff changes or removes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whyso.errors import SourceError
from whyso.retrieval.git import unquoted

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d{1,9}(?:,(\d{1,9}))? @@")


class Hunk(NamedTuple):
    """One stretch of a file as it was before the change."""

    start: int  # the number of its first line
    old: list[str]
    removed: list[int]  # the places in `old` of the lines that go


def hunks_by_file(diff: str) -> dict[str, list[Hunk]]:
    """By the old file's name as the diff gives it. Hunks that only add lines are left out."""
    found: dict[str, list[Hunk]] = {}
    lines = (line.removesuffix("\r") for line in diff.removesuffix("\n").split("\n"))
    name, is_diff = "", not diff.strip()
    for line in lines:
        if line.startswith("--- "):
            name = unquoted(line[4:].partition("\t")[0])
        elif line.startswith("@@@ "):
            raise SourceError("this is the diff of a merge; give one against a single commit")
        elif name and (header := _HUNK.match(line)):
            start, old, new = (int(number or 1) for number in header.groups())
            if (hunk := _read_hunk(lines, name, start, old, new)).removed:
                found.setdefault(name, []).append(hunk)
            is_diff = True
        is_diff |= line.startswith("diff --git ")
    if not is_diff:
        raise SourceError("this is not a unified diff, such as `git diff --no-color` prints")
    return found


def removed_from(source: str, hunks: Sequence[Hunk]) -> list[int] | None:
    """The numbers of the lines that go, or None if the hunks do not fit this text.

    As in `patch`, a hunk may stand elsewhere than it says, and the nearest place counts.
    """
    lines = [line.removesuffix("\r") for line in source.split("\n")]
    numbers = []
    for start, old, removed in hunks:
        places = [start - 1] if lines[start - 1 : start - 1 + len(old)] == old else []
        places = places or [
            place
            for place, line in enumerate(lines)
            if line == old[0] and lines[place : place + len(old)] == old
        ]
        if not places:
            return None
        _, nearest = min((abs(place + 1 - start), place) for place in places)
        numbers += [nearest + 1 + place for place in removed]
    return numbers


def _read_hunk(lines: Iterator[str], name: str, start: int, old: int, new: int) -> Hunk:
    """Goes by the counts of lines in its header, since a removed line may look like a header."""
    hunk = Hunk(start, [], [])
    while len(hunk.old) < old or new > 0:
        line = next(lines, "cut short")
        sign = line[:1] or " "  # Editors strip the space from an empty line.
        if sign not in " +-\\":
            raise SourceError(f"the diff of {name} is cut short in its hunk at line {start}")
        if sign == "-":
            hunk.removed.append(len(hunk.old))
        if sign in " -":
            hunk.old.append(line[1:])
        new -= sign in " +"
    return hunk
