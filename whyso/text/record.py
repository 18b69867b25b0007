"""The Markdown of a decision record, in which the headings say what each part is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt

from whyso.text.blocks import Block
from whyso.text.markdown import markdown_blocks
from whyso.text.struck import without_struck
from whyso.text.words import words

DECISION, OPTIONS, CONTEXT = "decision", "considered options", "context"
STATUS, CONSEQUENCES, PROS_AND_CONS = "status", "consequences", "pros and cons of the options"

# The usual sections, each with its other names.
USUAL_SECTIONS = {
    DECISION: r"(?:final |our )?decisions?(?: outcome| made| taken| summary| (?:and )?rationale)?",
    OPTIONS: r"considered options|options considered",
    CONTEXT: r"context(?: (?:and )?problem(?: statement)?)?|background|problem(?: statement)?",
    STATUS: r"(?:current |decision |adr )?status|state",
    CONSEQUENCES: r"consequences",
    PROS_AND_CONS: r"pros (?:and )?cons(?: of(?: the)? options)?",
}

_PARSER = MarkdownIt("commonmark", {"html": False}).disable("inline")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_NUMBERING = re.compile(r"(?:\d+ )*(?:(?:[ivx]{1,4}|[a-h]) (?=\w))?(?:the )?")
_LABEL = re.compile(r"(?:\*\*|__)[^*_]{1,40}(?:\*\*|__):?|[^:]{1,40}:")
_LABEL_LEVEL = 7
_FIELD = re.compile(
    r"\W*(?:status|state|date|created|(?:last )?(?:updated|modified)|deciders|decision.makers"
    r"|authors?|owners?|reviewers|consulted|informed|tags|supersede(?:s|d by))\W{0,3}[:|]",
    re.IGNORECASE,
)
_GIVES_A_REASON = re.compile(r"\b(?:because|since|as|due to|so)\b", re.IGNORECASE)
_MOST_WORDS_IN_A_FIELD = 10
# Unicode sets these characters aside for a program's own use. One stands for each level.
_MARKS = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4\ufdd5\ufdd6\ufdd7"


class Section(NamedTuple):
    """A heading and what follows it. What comes before the first heading has level 0."""

    level: int
    heading: str
    heading_lines: range
    lines: list[str]  # as written, without code blocks and comments

    @property
    def name(self) -> str:
        return section_name(self.heading)


class PlacedBlock(NamedTuple):
    block: Block
    section: str  # by its name
    subsection: str
    is_heading: bool


def section_name(heading: str) -> str:
    """The heading's words without its number. `3. Decision Outcome` gives DECISION."""
    name = " ".join(words(heading.replace("_", " ")))
    numbering = _NUMBERING.match(name)
    name = name[numbering.end() :] if numbering else name
    return next((own for own, form in USUAL_SECTIONS.items() if re.fullmatch(form, name)), name)


def sections_of(body: str) -> list[Section]:
    body = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), body)
    lines, tokens = body.split("\n"), _PARSER.parse(body)
    headings = []
    for index, token in enumerate(tokens):
        span = range(*token.map) if token.map else range(0)
        if token.type in ("fence", "code_block"):
            lines[span.start : span.stop] = [""] * len(span)
        elif token.type == "heading_open" and token.level == 0:
            text = tokens[index + 1].content
            # Markdown takes a paragraph for a heading if a rule is drawn right under it.
            if token.markup.startswith("#") or not ("\n" in text or text.endswith(".")):
                headings.append(Section(int(token.tag[1]), text, span, []))
    if DECISION not in (heading.name for heading in headings):
        headings = sorted([*headings, *_labels(lines)], key=lambda each: each.heading_lines.start)
    sections = [Section(0, "", range(0), []), *headings]
    ends = [*(heading.heading_lines.start for heading in headings), len(lines)]
    return [
        section._replace(lines=lines[section.heading_lines.stop : end])
        for section, end in zip(sections, ends, strict=True)
    ]


def placed_blocks(body: str) -> Iterator[PlacedBlock]:
    """Each block with the headings above it. The main sections are level with the decision."""
    sections, lines = sections_of(body), body.split("\n")
    main_level = min((each.level for each in sections[2:] if each.name == DECISION), default=2)
    # Blocks do not give their level, so each heading is marked with it before it is converted.
    for level, heading, span, _ in sections[1:]:
        lines[span.start : span.stop] = [f"# {_MARKS[level]} {heading}", *[""] * (len(span) - 1)]
    section = subsection = ""
    title = section_name(sections[1].heading) if sections[1:] else ""
    for block in without_struck(markdown_blocks("\n".join(lines))):
        if level := max(_MARKS.find(block.text[:1]), 0):
            block = block._replace(text=block.text[1:].strip())
            if level <= main_level:
                section, subsection = section_name(block.text), ""
            elif section == OPTIONS:
                # Here a heading states an option, as a list item would.
                block, level = block._replace(kind="prose"), 0
            elif level == main_level + 1:
                subsection = section_name(block.text)
        elif block.kind == "prose" and _is_field(block.text, section, title):
            block = block._replace(kind="code")
        yield PlacedBlock(block, section, subsection, is_heading=level > 0)


def record_blocks(body: str) -> Iterator[Block]:
    return (placed.block for placed in placed_blocks(body))


def _is_field(line: str, section: str, title: str) -> bool:
    """Whether the line only gives the record's status, date or the like, which explains nothing."""
    is_in_top_table = " | " in line and section in ("", title) and section not in USUAL_SECTIONS
    if _GIVES_A_REASON.search(line) or len(words(line)) > _MOST_WORDS_IN_A_FIELD:
        return False
    return is_in_top_table or section in (STATUS, "date") or bool(_FIELD.match(line))


def _labels(lines: list[str]) -> Iterator[Section]:
    """The lines such as `**Decision**` or `Decision:`, which some records use as headings."""
    for number, line in enumerate(map(str.strip, lines)):
        is_label = not line.startswith("#") and _LABEL.fullmatch(line)
        if is_label and section_name(line) in USUAL_SECTIONS:
            yield Section(_LABEL_LEVEL, line.strip("*_:"), range(number, number + 1), [])
