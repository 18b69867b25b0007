"""Jira's wiki markup as blocks. A mark goes only where it is surely markup: `buf[0]` stays."""

import html
import re
from collections.abc import Iterator

from whyso.text.blocks import Block, Kind, paragraph_blocks

_FENCE = re.compile(r"(?<![{\\])\{(code|noformat|quote)(?::[^{}\n]*)?\}", re.IGNORECASE)
_QUOTED_LINE = re.compile(r"(?:bq\.|>+|&gt;)\s*")
_OWN_LINE = re.compile(r"h[1-6]\.\s*|[*#-]+\s+")
_RULE = re.compile(r"-{4,}")
_STYLE = re.compile(r"\{(?:color|panel|anchor)(?::[^{}\n]*)?\}|\{\}")
_BRACED_MARK = re.compile(r"\{([*_+])\}")
_MONOSPACE = re.compile(r"\{\{(.{1,400}?)\}\}(?!\})")
_MENTION = re.compile(r"\[~(?:accountid:)?([^\[\]]+)\]")
_NAMED_LINK = re.compile(r"\[([^\[\]|]+)\|\s*(?:https?://|mailto:|[#^]|[A-Z]+-\d)[^\[\]]*\]")
_BARE_LINK = re.compile(r"\[(https?://[^\s\[\]]+)\]|\[\^([\w-]+\.[\w.-]+)\]")
_EMPHASIS = re.compile(r"(?<![^\s(\"])([*_])(?=[^\W_])([^*_\n]{1,300})(?<=\S)\1(?![^\s.,;:!?)\"])")
_ESCAPE = re.compile(r"\\([{}\[\]])")
_ENTITY = re.compile(r"&(?:#\d{1,6}|lt|gt|amp|quot|nbsp);")


def jira_blocks(body: str) -> Iterator[Block]:
    position = 0
    quoting = False
    while fence := _FENCE.search(body, position):
        yield from _text_blocks(body[position : fence.start()], quoting)
        name = fence[1].lower()
        position = fence.end()
        closing = re.compile(rf"\{{{name}\}}", re.IGNORECASE).search(body, position)
        if name == "quote":
            quoting = not quoting and closing is not None
        elif closing:
            yield Block("code", body[position : closing.start()].strip("\n"))
            position = closing.end()
    yield from _text_blocks(body[position:], quoting)


def _text_blocks(text: str, quoting: bool) -> Iterator[Block]:
    lines: list[str] = []
    kind: Kind = "prose"
    for line in map(str.strip, _STYLE.sub("", text).split("\n")):
        reply = _QUOTED_LINE.match(line)
        line_kind: Kind = "quote" if quoting or reply else "prose"
        line = line[reply.end() :] if reply else line
        marker = _OWN_LINE.match(line) or _RULE.fullmatch(line)
        is_row = len(line) > 1 and line[0] == line[-1] == "|"
        if not line or marker or is_row or line_kind != kind:
            yield from paragraph_blocks(lines, kind)
            lines, kind = [], line_kind
        line = _inline_text(line[marker.end() :] if marker else line)
        if is_row:
            yield Block(kind, " | ".join(cell.strip() for cell in line.split("|") if cell))
        elif marker and marker[0].startswith("h"):
            yield Block(kind, line)
        else:
            lines.append(line)
    yield from paragraph_blocks(lines, kind)


def _inline_text(line: str) -> str:
    # Odd parts are monospaced, and so literal.
    parts = _MONOSPACE.split(_BRACED_MARK.sub(r"\1", line))
    for index in range(0, len(parts), 2):
        parts[index] = _EMPHASIS.sub(r"\2", parts[index])
    line = _MENTION.sub(r"@\1", "".join(parts))
    line = _BARE_LINK.sub(r"\1\2", _NAMED_LINK.sub(r"\1", line))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _ESCAPE.sub(r"\1", line))
