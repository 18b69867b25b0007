"""The entries of a JSON file, one at a time, so that a large file is never all in memory.

Only the outer lists and objects are walked here, and the `json` module parses each value in them.
Streaming parsers such as ijson would refuse exports that have a raw tab or line break in a string.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

# In characters.
LARGEST_VALUE = 100_000_000
_CHUNK = 1_000_000
_LARGEST_SEARCH_PAGE = 10_000_000
# What is parsed this close to the end of a chunk may be only the start of a number or an escape.
_MARGIN = 16
# Files that were joined into one may each have brought a byte order mark.
_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)
# `gh api --paginate --slurp` writes a list of lists.
_LISTS_IN_LISTS = 2


def json_entries(text: IO[str]) -> Iterator[Any]:
    """The objects in one document or several in a row, out of the lists and replies around them.

    Raises ValueError where the text stops being JSON.
    """
    cursor = _Cursor(text)
    while cursor.peek():
        yield from _entries(cursor, depth=0)


def _entries(cursor: "_Cursor", depth: int) -> Iterator[Any]:
    if cursor.peek() == "[" and depth < _LISTS_IN_LISTS:
        for _ in cursor.members("[", "]"):
            yield from _entries(cursor, depth + 1)
    elif cursor.peek() == "{":
        held = cursor.held_entry()
        yield from [held] if held else _object_or_its_issues(cursor)
    else:
        yield cursor.value()


def _object_or_its_issues(cursor: "_Cursor") -> Iterator[Any]:
    """A Jira search reply wraps a list of `issues`, and an IETF archive one of `pulls` too.

    Such a reply gives the `names` of its fields last, so a page of issues waits for them.
    """
    fields: dict[str, Any] = {}
    waiting: list[Any] = []
    is_wrapper, start = False, cursor.characters_passed
    for _ in cursor.members("{", "}"):
        name = cursor.name()
        if cursor.peek() == "[" and (name == "issues" or (name == "pulls" and is_wrapper)):
            is_wrapper = True
            for _ in cursor.members("[", "]"):
                waiting.append(cursor.value())
                if cursor.characters_passed - start > _LARGEST_SEARCH_PAGE:
                    yield from _with_names(waiting, fields)
                    waiting = []
        else:
            fields[name] = cursor.value()
    yield from _with_names(waiting, fields) if is_wrapper else [fields]
    if is_wrapper and isinstance(fields.get("pulls"), list):
        yield from fields["pulls"]


def _with_names(issues: list[Any], wrapper: dict[str, Any]) -> Iterator[Any]:
    names = {"names": wrapper["names"]} if wrapper.get("names") else {}
    return (names | issue if isinstance(issue, dict) else issue for issue in issues)


class _Cursor:
    """A place in the text. Only the text from about there on is held, a chunk at a time."""

    def __init__(self, text: IO[str]) -> None:
        self._source = text
        self._held, self._place = "", 0
        self._characters_dropped = self._lines_dropped = 0

    @property
    def characters_passed(self) -> int:
        return self._characters_dropped + self._place

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            space = _SPACE.match(self._held, self._place)
            self._place = space.end() if space else self._place
            if self._place < len(self._held) or not self._read_more():
                return self._held[self._place : self._place + 1]

    def members(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each member of a list or an object, which the caller then reads."""
        self._pass(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._pass(",")
                yield
        self._pass(closing)

    def name(self) -> str:
        if self.peek() != '"':
            raise self._error("Expecting a name in double quotes", self._place)
        name: str = self.value()
        self._pass(":")
        return name

    def held_entry(self) -> dict[str, Any] | None:
        """The next object, if it is all in this chunk and wraps no issues. That spares a walk."""
        with suppress(json.JSONDecodeError):
            entry, end = _DECODER.raw_decode(self._held, self._place)
            if entry and "issues" not in entry and end - self._place <= LARGEST_VALUE:
                self._place = end
                return dict(entry)
        return None

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._held, self._place)
            except json.JSONDecodeError as error:
                is_unclosed = error.msg.startswith("Unterminated string")
                stop = len(self._held) if is_unclosed else error.pos
                if not (self._is_near_end(stop) and self._read_more()):
                    raise self._error(error.msg, stop) from error
            else:
                if not (self._is_near_end(end) and self._read_more()):
                    self._place = end
                    return value

    def _pass(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._error(f"Expecting {mark!r}", self._place)
        self._place += 1

    def _is_near_end(self, place: int) -> bool:
        return place + _MARGIN > len(self._held)

    def _read_more(self) -> bool:
        unread = len(self._held) - self._place
        if unread > LARGEST_VALUE:
            raise self._error(f"one value is over {LARGEST_VALUE // 10**6} MB", self._place)
        # Doubling what is held keeps the repeated attempts at a long value linear in its length.
        more = self._source.read(max(_CHUNK, unread))
        if more:
            self._characters_dropped += self._place
            self._lines_dropped += self._held.count("\n", 0, self._place)
            self._held, self._place = self._held[self._place :] + more, 0
        return bool(more)

    def _error(self, what: str, place: int) -> ValueError:
        line = self._lines_dropped + self._held.count("\n", 0, place) + 1
        return ValueError(
            f"{what if place < len(self._held) else 'it ends too early'}, line {line}"
        )
