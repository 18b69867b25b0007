"""Jira's wiki markup as blocks. A mark goes only where it is surely markup: `buf[0]` stays."""

import html
import re
from collections.abc import Iterator

from whyso.text.blocks import Block, Kind, heading, is_title, paragraph_blocks
from whyso.text.earlier_mail import indented_quotes_marked
from whyso.text.struck import CLOSE, OPEN, tildes_marked

_FENCE = re.compile(r"(?<![{\\])\{(code|noformat|quote)(?::([^{}\n]*))?\}", re.IGNORECASE)
_CLOSING = {
    "code": re.compile(r"\{code\}", re.IGNORECASE),
    "noformat": re.compile(r"\{noformat\}", re.IGNORECASE),
    "quote": re.compile(r"\{quote\}", re.IGNORECASE),
}
_PANEL = re.compile(r"\{panel(?::([^{}\n]*))?\}", re.IGNORECASE)
_LANGUAGE = re.compile(r"^ ?[\w+#/.-]+ ?(?:\||$)")
_SETTING = re.compile(r"\s*(?!title=)[a-zA-Z]+=")
_QUOTED_LINE = re.compile(r"(?:bq\.|>+|&gt;)\s*")
_OWN_LINE = re.compile(r"h[1-6]\.\s*|[*#-]+\s+")
_BOLD_LINE = re.compile(r"\*([^*]{1,60})\*:?")
_RULE = re.compile(r"-{4,}")
_STYLE = re.compile(r"\{(?:color|anchor)(?::[^{}\n]*)?\}|\{\}")
_BRACED_MARK = re.compile(r"\{([*_+])\}")
_STRIKE_MARK = re.compile(
    r"""
      \{-\}
    | (?<![^\s(*_+"])(?P<opens>-)(?=[^\s>-])
    | (?<=[^\s<-])(?P<closes>-)(?![^\s.,;:!?)*_+"])
      (?!,?\ (?:and|or|to|vs\.?)\ \w{1,30}-\w)    # but not in "client- and server-side"
    """,
    re.VERBOSE,
)
_MONOSPACE = re.compile(r"\{\{(.{1,400}?)\}\}(?!\})")
_MENTION = re.compile(r"\[~(?:accountid:)?([^\[\]]+)\]")
_NAMED_LINK = re.compile(r"\[([^\[\]|]+)\|\s*(?:https?://|mailto:|[#^]|[A-Z]+-\d)[^\[\]]*\]")
_BARE_LINK = re.compile(r"\[(https?://[^\s\[\]]+)\]|\[\^([\w-]+\.[\w.-]+)\]")
_EMPHASIS = re.compile(
    rf"(?<![^\s(\"{OPEN}])([*_])(?=[^\W_]|{OPEN})([^*_\n]{{1,300}})(?<=\S)\1(?![^\s.,;:!?)\"{CLOSE}])"
)
_MAY_HAVE_MARKS = re.compile(r"[{\[*_&~\\]|-(?<![^\W_]-)[^\s>]")
_ESCAPE = re.compile(r"\\([{}\[\]])")
_ENTITY = re.compile(r"&(?:#\d{1,6}|lt|gt|amp|quot|nbsp);")


def jira_blocks(body: str) -> Iterator[Block]:
    position = 0
    quoting = False
    never_closed: set[str] = set()  # so that the rest of the body is searched once for each
    while fence := _FENCE.search(body, position):
        yield from _panel_blocks(body[position : fence.start()], quoting)
        name = fence[1].lower()
        position = fence.end()
        closing = None if name in never_closed else _CLOSING[name].search(body, position)
        if not closing:
            never_closed.add(name)
        if name == "quote":
            quoting = not quoting and closing is not None
        if fence[2]:
            yield _title(_LANGUAGE.sub("", fence[2]), quoting)
        if closing and name != "quote":
            yield Block("code", body[position : closing.start()].strip("\n"))
            position = closing.end()
    yield from _panel_blocks(body[position:], quoting)


def _panel_blocks(text: str, quoting: bool) -> Iterator[Block]:
    # Splitting leaves each panel's parameters at the odd places.
    for place, part in enumerate(_PANEL.split(text)):
        if place % 2 == 0:
            yield from _text_blocks(indented_quotes_marked(part), quoting)
        elif part:
            yield _title(part, quoting)


def _title(parameters: str, quoting: bool) -> Block:
    """The words among parameters such as `title=Rejected|bgColor=#fff`."""
    worded = (each for each in parameters.split("|") if not _SETTING.match(each))
    text = " ".join(each.strip().removeprefix("title=") for each in worded)
    return heading(text.strip(), "quote" if quoting else "prose")


def _text_blocks(text: str, quoting: bool) -> Iterator[Block]:
    lines: list[str] = []
    kind: Kind = "prose"
    for line in map(str.strip, _STYLE.sub("", text).split("\n")):
        reply = _QUOTED_LINE.match(line)
        line_kind: Kind = "quote" if quoting or reply else "prose"
        line = line[reply.end() :] if reply else line
        marker = _OWN_LINE.match(line) or _RULE.fullmatch(line)
        is_row = len(line) > 1 and line[0] == line[-1] == "|"
        bold = None if lines else _BOLD_LINE.fullmatch(line)
        is_heading = marker[0].startswith("h") if marker else bold and is_title(bold[1], 4)
        if not line or marker or is_row or line_kind != kind:
            yield from paragraph_blocks(lines, kind)
            lines, kind = [], line_kind
        line = _inline_text(line[marker.end() :] if marker else line)
        if is_row:
            yield Block(kind, " | ".join(cell.strip() for cell in line.split("|") if cell))
        elif is_heading:
            yield heading(line, kind)
        else:
            lines.append(line)
    yield from paragraph_blocks(lines, kind)


def _struck_marked(line: str) -> str:
    """Jira strikes out `-this-`. A dash in monospaced text, or one with no partner, is a dash."""
    if line.count("-") < 2:
        return line
    masked = _MONOSPACE.sub(lambda literal: "x" * len(literal[0]), line)
    parts: list[str] = []
    done, opening = 0, None
    for mark in _STRIKE_MARK.finditer(masked):
        if opening and not mark["opens"]:
            parts += [line[done : opening.start()], OPEN, line[opening.end() : mark.start()], CLOSE]
            done, opening = mark.end(), None
        # Of two openings, the first is more often a flag or a vote, unless it begins a sentence.
        elif not mark["closes"] and not (opening and _opens_sentence(line, opening)):
            opening = mark
    return "".join([*parts, line[done:]])


def _opens_sentence(line: str, mark: re.Match[str]) -> bool:
    before = line[max(0, mark.start() - 2) : mark.start()]
    return before in ("", ". ", "? ", "! ") and line[mark.end() : mark.end() + 1].isupper()


def _inline_text(line: str) -> str:
    if not _MAY_HAVE_MARKS.search(line):
        return line
    # Odd parts are monospaced, and so literal.
    parts = _MONOSPACE.split(_struck_marked(_BRACED_MARK.sub(r"\1", line)))
    for index in range(0, len(parts), 2):
        parts[index] = _EMPHASIS.sub(r"\2", tildes_marked(parts[index]))
    line = _MENTION.sub(r"@\1", "".join(parts))
    line = _BARE_LINK.sub(r"\1\2", _NAMED_LINK.sub(r"\1", line))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _ESCAPE.sub(r"\1", line))
