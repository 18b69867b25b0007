"""A document in Markdown, reStructuredText or plain text, cut at its headings."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from whyso.records import Markup
from whyso.text.blocks import is_title

_PARSER = MarkdownIt("commonmark").disable("inline")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(?:.*\n){0,60}?---[ \t]*\n")
_TITLE_FIELD = re.compile(r"^:?title: *+(.+)", re.IGNORECASE | re.MULTILINE)
_ADORNMENT = re.compile(r"([=~^\"'`*+#-])\1{2,}+\s*")
_NUMBERED = re.compile(r"(?:\d{1,2}\.){1,5}\d{0,2} {1,3}([A-Z].*)")  # as in an RFC
_HEADING_MARKS = re.compile(r"[`*]|\]\([^()]*\)|(?<!\w)\[|<[^<>]*>|\{#[\w-]*\}")
# A longer section is cut between paragraphs, so that the line which is cited is near the sentence.
_LONGEST = 3000
_LINES_OF_FIELDS = 30
_LONGEST_HEADING = 200


class Section(NamedTuple):
    line: int  # where it starts, counting from 1
    title: str  # the document's, and then its own heading
    body: str


class _Heading(NamedTuple):
    lines: range
    text: str


def sections_in(name: str, text: str, markup: Markup) -> Iterator[Section]:
    """`name` stands for the document's title if it has none."""
    text = text.replace("\r", "" if "\n" in text else "\n")
    front = _FRONT_MATTER.match(text) if markup == "markdown" else None
    fields = front[0] if front else "\n".join(text.split("\n", _LINES_OF_FIELDS)[:-1])
    stated = _TITLE_FIELD.search(fields) if front or markup != "markdown" else None
    if front:
        text = "\n" * front[0].count("\n") + text[front.end() :]
    lines = text.split("\n")
    headings, breaks = _in_markdown(text) if markup == "markdown" else _in_plain_text(lines)
    titles = [stated[1].strip("\"' ")] if stated else [each.text for each in headings[:1]]
    title = _plain(next(iter(titles), "")) or name
    ends = [*(heading.lines.start for heading in headings), len(lines)]
    for heading, end in zip([_Heading(range(0), ""), *headings], ends, strict=True):
        own = ": ".join(dict.fromkeys(filter(None, [title, _plain(heading.text)])))
        inner = breaks[bisect_left(breaks, heading.lines.stop) : bisect_left(breaks, end)]
        start, cited, size = heading.lines.stop, heading.lines.start, 0
        for before, at in pairwise([start, *inner, end]):
            size += sum(map(len, lines[before:at]))
            if size >= _LONGEST or at == end:
                yield Section(cited + 1, own, "\n".join(lines[start:at]).strip("\n"))
                start, cited, size = at, at, 0


def _in_markdown(text: str) -> tuple[list[_Heading], list[int]]:
    """The headings, and the lines before which the text may be cut."""
    headings, breaks = [], []
    for token, following in pairwise(_PARSER.parse(text)):
        if token.map and token.level == 0 and token.type == "heading_open":
            if token.markup.startswith("#") or is_title(following.content):
                headings.append(_Heading(range(*token.map), following.content))
        elif token.map and token.level == (token.type == "list_item_open"):
            breaks.append(token.map[0])
    return headings, breaks


def _in_plain_text(lines: list[str]) -> tuple[list[_Heading], list[int]]:
    headings, breaks = [], []
    padded = ["", *lines, ""]
    for at in range(len(lines)):
        above, line, below = padded[at : at + 3]
        is_overlined = bool(_ADORNMENT.fullmatch(above)) and above == below
        if not line.strip() or (above.strip() and not is_overlined) or _ADORNMENT.fullmatch(line):
            continue
        is_underlined = _ADORNMENT.fullmatch(below) and len(below) * 2 > len(line.strip())
        if is_overlined or (is_underlined and not line[0].isspace()):
            headings.append(_Heading(range(at - is_overlined, at + 2), line.strip()))
        elif not below.strip() and (numbered := _NUMBERED.fullmatch(line)) and is_title(line):
            headings.append(_Heading(range(at, at + 1), numbered[1]))
        elif not line[0].isspace():
            breaks.append(at)
    return headings, breaks


def _plain(heading: str) -> str:
    return " ".join(_HEADING_MARKS.sub("", heading[:_LONGEST_HEADING]).split())
