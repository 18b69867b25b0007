"""The form that every markup is read into: a list of blocks, each of one kind."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

Kind = Literal["prose", "quote", "code"]


class Block(NamedTuple):
    kind: Kind
    text: str


# People paste logs, stack traces, diffs and code without marking them.
_MACHINE_LINE = re.compile(
    r"""
      \[?\d{2,4}[-/.]\d\d[-/.]\d\d[ T]\d\d:\d\d:\d\d
    | \[?\d\d:\d\d:\d\d[,.]\d
    | \[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)\]?\s+[-\[:\d]
    | \[(?:exec|junit|javac|java|INFO|WARN|WARNING|ERROR)\]
    | at\ [\w$.<>/]+\(.*\)\S*(?:\ ~?\[.*\])?$
    | (?:Caused\ by:|Exception\ in\ thread\ ".*")\ [\w$]+\.
    | (?:[a-z]\w*\.){2,}\w*(?:Exception|Error)(?::|$)
    | \.\.\.\ \d+\ more$
    | Traceback\ \(most | File\ ".*",\ line\ \d
    | \#\d+\ +0x[0-9a-f]+ | ==\d+==
    | diff\ --git | @@\ -\d | (?:\+\+\+|---)\ [ab]/ | index\ [0-9a-f]+\.\.
    | \#\s?(?:include\ *[<"]|define\ [A-Z_]|ifn?def\ [A-Z_]|endif\b)
    | \$\ \S
    | [{}()\[\];\s]+$
    | -----(?:BEGIN|END)\ PGP
    """,
    re.VERBOSE,
)
_CODE_ENDING = re.compile(r"(?:\)\s?;|[^\s:;-]\s?\{|=\s?\S+;)$")
_THREE_WORDS = re.compile(r"\b[a-z']+,? [a-z']+,? [a-z']+,? [a-z']+\b")
_WRAPPED_AT = 55


def is_machine_line(line: str) -> bool:
    if _MACHINE_LINE.match(line):
        return True
    return bool(_CODE_ENDING.search(line[-80:])) and not _THREE_WORDS.search(line)


def paragraph_blocks(lines: Iterable[str], kind: Kind) -> Iterator[Block]:
    """One paragraph's lines as blocks: wrapped lines joined again, pasted output set apart."""
    pending = previous = ""
    for line in filter(None, map(str.strip, lines)):
        machine = is_machine_line(line)
        if pending and not machine and _continues(previous, line):
            pending += " " + line
        else:
            if pending:
                yield Block(kind, pending)
            pending = "" if machine else line
            if machine:
                yield Block("code", line)
        previous = line
    if pending:
        yield Block(kind, pending)


def _continues(previous: str, line: str) -> bool:
    if re.match(r"(?:[-*+•]|\(?\d+[.)]|\(?[a-z]\))\s", line) or previous.endswith(":"):
        return False
    if previous.endswith(","):
        return True
    wrapped = len(previous) >= _WRAPPED_AT
    return (wrapped and len(previous) <= 100) or (line[0].islower() and previous.count(" ") >= 3)
