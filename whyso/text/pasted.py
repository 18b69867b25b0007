"""Logs, stack traces, diffs, code and encoded data that people paste without marking them."""

import re
from collections.abc import Iterator
from string import ascii_uppercase, digits

from whyso.records import Span

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_TIME = r"\d\d:\d\d:\d\d"
_LOG_LINE = re.compile(
    rf"""
      (?:<\d{{1,3}}>(?:1\ )?)? (?:                                          # syslog's priority
          \[?\d{{2,4}}[-/.]\d\d[-/.]\d\d(?:\d\d)?[ T]{_TIME}
        | {_MONTH}\s{{1,2}}\d\d?\ (?:\d{{4}}\ )?{_TIME}\S*\ (?:\S+\ ){{0,2}}\S+:(?:\s|$)
      )
    | \[(?:\w{{3}}\ )?{_MONTH}\s{{1,2}}\d\d?\ {_TIME}                       # Apache's errors
    | \[?\d\d?[-/ ]{_MONTH}[-/ ]\d{{4}}[ :]{_TIME}
    | {_MONTH}\ \d\d?,\ \d{{4}}\ \d\d?:\d\d:\d\d\ [AP]M\ \w+\.              # java.util.logging
    | (?:\[|[IWEF]\d{{4}}\ |\d\d-\d\d\ )?{_TIME}[,.]\d                      # also glog and Android
    | \[?{_TIME}\]?\ \[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)
    | \[\ *\d+\.\d{{6}}\]                                                   # the Linux kernel
    | [\d.]{{7,15}}\ -\ \S+\ \[                                             # a web server
    | (?:time|ts|level)=\S+\ \w+= | \{{\ ?"[\w@.-]+"\ ?:                    # key=value, and JSON
    | \[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)\]?\s+[-\[:\d]
    | \[(?:exec|junit|javac|java|INFO|WARN|WARNING|ERROR)\]
    """,
    re.VERBOSE,
)
_PROGRAM_LINE = re.compile(
    r"""
      at\ [\w$.<>/]+\(.*\)[^\s)]*(?:\ ~?\[[^()]*\])?$
    | (?:Caused\ by:|Exception\ in\ thread\ "[^"]*")\ [\w$]+\.
    | (?:[a-z]\w*\.){2,}\w*(?:Exception|Error)(?::|$)
    | \.\.\.\ \d+\ more$
    | Traceback\ \(most | File\ ".*",\ line\ \d
    | \#\d+\ +0x[0-9a-f]+ | ==\d+==
    | diff\ --git | @@\ -\d | (?:\+\+\+|---)\ [ab]/ | index\ [0-9a-f]+\.\.
    | \#\s?(?:include\ *[<"]|define\ [A-Z_]|ifn?def\ [A-Z_]|endif\b)
    | \$\ \S
    | [{}()\[\];\s]+$
    | -----(?:BEGIN|END)\ [A-Z]
    | (?:0x)?[0-9a-f]{4,16}:?(?:\ {1,2}[0-9a-f]{2,4}){8}                    # a hex dump
    """,
    re.VERBOSE,
)
_FRAME = re.compile(r"\s*+#\d++ ++(?:0x[0-9a-f]|/|\{main\}|\S++ \(.*\) (?:at|from) \S++$)")
_CODE_ENDING = re.compile(r"(?:\)\s?;|[^\s:;-]\s?\{|=\s?\S{1,80};)$")
_THREE_WORDS = re.compile(r"\b[a-z']{1,30},? [a-z']{1,30},? [a-z']{1,30},? [a-z']{1,30}\b")
_BASE64 = re.compile(r"[A-Za-z0-9+/_=-]+")
_CAPITALS_AND_DIGITS = (ascii_uppercase + digits).encode()
_SHORTEST_ENCODED_LINE = 60
_SHORTEST_ENCODED_WORD = 150
_LONG_WORD = re.compile(rf"(?<![!-~])[!-~]{{{_SHORTEST_ENCODED_WORD},}}")


def is_machine_line(line: str) -> bool:
    if is_log_or_data(line) or _PROGRAM_LINE.match(line):
        return True
    ends_as_code = line.endswith((";", "{")) and _CODE_ENDING.search(line[-80:])
    return bool(ends_as_code) and not _THREE_WORDS.search(line)


def is_numbered_frame(line: str) -> bool:
    """A line of a stack trace, which gdb and PHP number just as GitHub does its threads."""
    return bool(_FRAME.match(line))


def is_log_or_data(line: str) -> bool:
    return bool(_LOG_LINE.match(line)) or _is_encoded_line(line)


def ends_encoded_lines(previous: str, line: str) -> bool:
    """The last line of base64 may be too short to be known by itself."""
    return _is_encoded_line(previous) and bool(_BASE64.fullmatch(line))


def encoded_spans(text: str) -> Iterator[Span]:
    """Long runs of base64 amid prose. A link is part of its sentence, however long it is."""
    if len(text) < _SHORTEST_ENCODED_WORD:
        return
    for word in _LONG_WORD.finditer(text):
        if "://" not in word[0] and _looks_random(word[0]):
            yield word.span()


def _is_encoded_line(line: str) -> bool:
    is_long = len(line) >= _SHORTEST_ENCODED_LINE
    return is_long and bool(_BASE64.fullmatch(line)) and _looks_random(line)


def _looks_random(word: str) -> bool:
    """Over half of base64 is capitals and digits. A path or a long name has far fewer."""
    return len(word.encode().translate(None, _CAPITALS_AND_DIGITS)) < 0.7 * len(word)
