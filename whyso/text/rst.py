"""reStructuredText, and documents in plain text, which are wrapped and underlined in the same way.

docutils is not used: it is slow, refuses Sphinx's directives, and can be told to read other files.
"""

import re
from collections.abc import Iterator

from whyso.text.blocks import Block
from whyso.text.wrapped import wrapped_blocks

_PARAGRAPH_END = re.compile(r"\n[ \t\f]*+\n")
_DIRECTIVE = re.compile(r"\.\.(?: (?:([\w:-]{1,40}?)::)?|$)", re.MULTILINE)
_PROSE_DIRECTIVES = {
    *("note", "warning", "important", "caution", "attention", "danger", "tip", "hint", "topic"),
    *("admonition", "deprecated", "versionchanged", "versionadded", "impl-detail"),
    *("function", "class", "method", "attribute", "data", "option", "exception"),
}
_FIELDS = re.compile(r"(?::?[A-Z][\w-]{1,30}: .*\n(?: .*\n){0,20}){2}")  # as a PEP opens
_INLINE = re.compile(r"(?::[\w:-]{1,30}:)?``?([^`<]{1,200}+)(?:<[^`<>]{0,300}>)?``?_{0,2}")


def rst_blocks(body: str) -> Iterator[Block]:
    literal_beyond: int | None = None  # what is indented further than this is not prose
    for paragraph in _PARAGRAPH_END.split(body.expandtabs()):
        text = paragraph.strip()
        if not text:
            continue
        paragraph = paragraph.lstrip("\n")
        indent = len(paragraph) - len(paragraph.lstrip())
        if literal_beyond is not None and indent > literal_beyond:
            yield Block("code", text)
            continue
        directive = _DIRECTIVE.match(text)
        is_literal = directive and directive[1] not in _PROSE_DIRECTIVES
        literal_beyond = indent if is_literal or (text.endswith("::") and not directive) else None
        if is_literal or _FIELDS.match(text + "\n"):
            yield Block("code", text)
        else:
            text = text[directive.end() :] if directive else text
            text = _INLINE.sub(lambda found: found[1].strip(), text)
            yield from wrapped_blocks(text[:-1] if text.endswith("::") else text)
