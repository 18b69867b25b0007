"""A record's status, date and authors, from its front matter or from whatever markup holds them."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import yaml

from whyso.text.record import STATUS, USUAL_SECTIONS, Section, section_name

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*\n", re.DOTALL)
_WITHDRAWN = re.compile(r"~~[^~]*~~|<(del|s|strike)>[^<]*</\1>|^\s*[-*+] \[ \].*", re.IGNORECASE)
_BADGE = re.compile(r"!\[[^\[\]]*\]\([^()]{0,100}/status-([a-z_]+)[^()]{0,200}\)", re.IGNORECASE)
# An underscore within a word is not emphasis, and may be part of a file's name.
_MARKUP = re.compile(r"</?\w+(?: [^<>]*|/)?>|[*`]|(?<!\w)_+|(?<!_)_+(?!\w)|\[[xX]\]|:[a-z_]+:")
_FIELD = re.compile(r"\W*(\w[\w -]{0,30})(?:[:=|–—]| - )(.*)")
_TABLE_RULE = re.compile(r"[-:| ]+")
_FIELD_NAMES = {STATUS, "date", "deciders", "decision makers"}


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The front matter's fields, and the rest of the text."""
    front = _FRONT_MATTER.match(text)
    if not front:
        return {}, text
    try:
        loaded: dict[str, Any] = dict(yaml.load(front[1], yaml.BaseLoader) or {})
    except yaml.YAMLError as error:
        raise ValueError("its front matter is not YAML") from error
    fields = {section_name(name): _as_text(value) for name, value in loaded.items()}
    return fields, text[front.end() :]


def fields_in(sections: list[Section]) -> dict[str, str]:
    """By name, as `section_name` gives it. They are in a section of their own, or near the top."""
    lines = opening_lines(sections)
    own_sections = [
        (section.name, "\n".join(map(without_markup, section.lines)).strip())
        for section in sections
        if section.name in _FIELD_NAMES
    ]
    found = [*_in_columns(lines), *labelled(lines), *own_sections]
    # The first value counts, unless it is empty.
    return dict(found) | {name: value for name, value in reversed(found) if value}


def opening_lines(sections: list[Section]) -> list[str]:
    """What stands before the record's argument begins, without its markup or its title."""
    opening = takewhile(
        lambda each: each.name == STATUS or each.name not in USUAL_SECTIONS, sections
    )
    lines = []
    for section in opening:
        # A heading may be a field, as in `## Status: rejected`.
        lines += [section.heading, *section.lines] if section.level > 1 else section.lines
    return list(map(without_markup, lines))


def labelled(lines: list[str]) -> Iterator[tuple[str, str]]:
    """The name and value of each line such as `Date: 2024-01-02` or `| Date | 2024-01-02 |`."""
    for line in lines:
        if field := _FIELD.match(line):
            yield section_name(field[1]), field[2].strip(" |")


def without_markup(line: str) -> str:
    """Links stay, since a status may link to the record that replaced this one."""
    line = _BADGE.sub(lambda badge: "Status: " + badge[1].replace("_", " "), line)
    return _MARKUP.sub("", _WITHDRAWN.sub("", line)).strip()


def _in_columns(lines: list[str]) -> Iterator[tuple[str, str]]:
    """The fields of a table that has their names in its heading, and their values in one row."""
    for names, rule, values in zip(lines, lines[1:], lines[2:], strict=False):
        if "|" in rule and _TABLE_RULE.fullmatch(rule):
            heads, cells = (row.strip("|").split("|") for row in (names, values))
            # Other tables have a field in each row, and `labelled` reads those.
            if section_name(cells[0]) not in _FIELD_NAMES:
                yield from zip(map(section_name, heads), map(str.strip, cells), strict=False)


def _as_text(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    return ", ".join(part for part in parts if isinstance(part, str)).strip()
