"""Tells the blank template, which most folders of records hold, from a record about templates."""

import re

from whyso.retrieval.sources.decision_records.status import ENDINGS
from whyso.text.record import CONTEXT, DECISION, STATUS, Section
from whyso.text.words import words

_CODE_OR_LINK = re.compile(r"`[^`]*`|\[[^\[\]]*\]\([^()]*\)")
_PLACEHOLDER = re.compile(
    r"\{[^{}]*\}|\[[^\[\]]*\]|<[^<>]*>|«[^«»]*»|%\w+%|\$\w+|_{3,}|\.{3,}|…"
    r"|\b(?:TODO|TBD|FIXME|X{3,}|Y{4}|N{3,})\b"
)
_INSTRUCTION = re.compile(
    r"\W*(?:describe|explain|state (?:the|what|your)|say|summari[sz]e|outline|fill in|insert"
    r"|this section|the (?:change that we|issue motivating)|lorem ipsum|todo|tbd)\b",
    re.IGNORECASE,
)
_FILLER = re.compile(
    r"\d+|[xn]+|adr|madr|an?|of|the|for|your|my|here|goes|short|architectur(?:e|al)|decision"
    r"|record|number|bare|minimal|full|new|md"
)
_NAMES_FOR_A_TEMPLATE = {"template", "skeleton", "blank", "boilerplate"}
_NAMES_FOR_A_TITLE = {"title", "name", "summary"}
_BLANK_SHARE = 0.4


def is_blank(file_name: str, title: str, fields: dict[str, str], sections: list[Section]) -> bool:
    """It takes two signs, since a real record may show any one. A draft may show the last two."""
    title_words = _own_words(_PLACEHOLDER.sub(" title ", title))
    status, date = fields.get(STATUS, ""), fields.get("date", "")
    signs = [
        any(
            named and named <= _NAMES_FOR_A_TEMPLATE
            for named in (_own_words(file_name), title_words)
        ),
        bool(title_words) and title_words <= _NAMES_FOR_A_TITLE,
        _is_unwritten(CONTEXT, sections),
        _is_unwritten(DECISION, sections),
        len(ENDINGS.keys() & words(status)) > 2
        or status == "STATUS"
        or bool(_PLACEHOLDER.search(_CODE_OR_LINK.sub("", f"{status} {date}"))),
    ]
    return any(signs[:3]) and sum(signs) >= 2


def _own_words(text: str) -> set[str]:
    return {word for word in words(text.replace("_", " ")) if not _FILLER.fullmatch(word)}


def _is_unwritten(name: str, sections: list[Section]) -> bool:
    """Whether the section holds nothing, or mostly placeholders, questions and instructions."""
    for section, following in zip(sections, [*sections[1:], sections[0]], strict=True):
        if section.name == name:
            lines = [_CODE_OR_LINK.sub("code", line.strip()) for line in section.lines]
            text = " ".join(filter(None, lines))
            if not words(text):
                return following.level <= section.level
            # MADR asks that a problem be put as a question, so only a decision cannot be one.
            asks = name == DECISION and text.rstrip("*_").endswith("?")
            in_italics = re.fullmatch(r"([*_])[^*_\s][^*_]*\1", text)
            blanks = sum(len(found[0]) for found in _PLACEHOLDER.finditer(text))
            mostly_blank = blanks >= _BLANK_SHARE * len(text)
            return bool(asks or in_italics or mostly_blank or _INSTRUCTION.match(text))
    return False
