"""The form that every markup is read into: a list of blocks, each of one kind."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from whyso.text.mail_headers import may_open_header
from whyso.text.pasted import ends_encoded_lines, is_machine_line

# Only "prose" has sentences. "code" is all else that can be searched, such as logs and sign-offs.
Kind = Literal["prose", "heading", "quote", "code"]


class Block(NamedTuple):
    kind: Kind
    text: str


UNDERLINE = re.compile(r"={3,}|-{3,}|~{3,}")
_LIST_ITEM = re.compile(r"(?:[-*+•]|\(?\d+[.)]|\(?[a-z]\))\s")
_WRAPPED_AT = 55


def heading(text: str, within: Kind) -> Block:
    """A heading inside a quoted reply is part of the quote."""
    return Block("quote" if within == "quote" else "heading", text)


def is_title(line: str, most_words: int = 8) -> bool:
    """Whether a line that is underlined or bold names a section, and is not a stressed sentence."""
    is_short = len(line.split()) <= most_words and "\n" not in line
    return is_short and not line[:1].islower() and not line.endswith((".", "!", ","))


def paragraph_blocks(lines: Iterable[str], kind: Kind) -> Iterator[Block]:
    """One paragraph's lines as blocks: wrapped lines joined again, pasted output set apart."""
    pending: list[str] = []
    previous = ""
    for line in filter(None, map(str.strip, lines)):
        machine = is_machine_line(line) or ends_encoded_lines(previous, line)
        if pending and (machine or not _continues(previous, line)):
            yield Block(kind, " ".join(pending))
            pending = []
        if machine:
            yield Block("code", line)
        else:
            pending.append(line)
        previous = line
    if pending:
        yield Block(kind, " ".join(pending))


def reply_blocks(lines: Iterable[str], kind: Kind) -> Iterator[Block]:
    """As `paragraph_blocks`, for a markup in which the ">" of a quoted line is mere text."""
    for is_reply, run in groupby(map(str.strip, lines), key=lambda line: line.startswith(">")):
        unquoted = (line.lstrip("> ") for line in run)
        yield from paragraph_blocks(unquoted, "quote" if is_reply else kind)


def _continues(previous: str, line: str) -> bool:
    if _LIST_ITEM.match(line) or previous.endswith(":"):
        return False
    wrapped = _WRAPPED_AT <= len(previous) <= 100
    runs_on = wrapped or previous.endswith(",") or (line[0].islower() and previous.count(" ") >= 3)
    return runs_on and not may_open_header(line)
