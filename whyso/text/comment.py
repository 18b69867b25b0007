"""A comment in code, without its marks. It may hold Javadoc's or Doxygen's tags, or dead code."""

import html
import re
from collections.abc import Iterator

from whyso.text.blocks import Block
from whyso.text.wrapped import wrapped_blocks

_EXAMPLE = re.compile(r"<pre>|</pre>|^```.*|[@\\](?:end)?code$", re.MULTILINE | re.IGNORECASE)
_INLINE_TAG = re.compile(r"\{@\w++\s?#?([^{}]*)\}")
_BREAK = re.compile(r"</?(?:p|br|ul|ol|li|h\d|summary|remarks|para)\s?/?>", re.IGNORECASE)
_STYLE = re.compile(r"</?(?:b|i|c|em|strong|code|tt|a)>|<a href=[^<>]*>|[@\\](?:brief|note) ")
_PARAGRAPH_END = re.compile(r"\n\n|\n(?=@[a-z]|\\[a-z]{3}|:[a-z]{3,8}[ :])")
# These list what goes in and comes out. They can be searched for, but are nobody's reasoning.
_SIGNATURE = re.compile(
    r"[@\\:](?:t?param|returns?|throws|raises|exception|see|author|since|version|r?type|file)\b"
)
_STATEMENT = re.compile(r"[=()\[\]]|^(?:import|return|package|using)\b")
_PLAIN_WORDS = re.compile(r"(?<!\S)(?:[A-Za-z]{2,20},? ){4}")
_STRING = re.compile(r'"[^"]*"')


def comment_blocks(body: str) -> Iterator[Block]:
    for place, part in enumerate(_EXAMPLE.split(body)):
        if place % 2:
            yield Block("code", part.strip())
            continue
        part = _STYLE.sub("", _BREAK.sub("\n\n", _INLINE_TAG.sub(r"\1", part)))
        for paragraph in map(str.strip, _PARAGRAPH_END.split(part)):
            if _SIGNATURE.match(paragraph):
                yield Block("code", paragraph)
            elif paragraph:
                for block in wrapped_blocks(html.unescape(paragraph) if ";" in part else paragraph):
                    yield Block("code", block.text) if _is_statement(block.text) else block


def _is_statement(text: str) -> bool:
    """Dead code is far likelier in a comment than in a mail, so less is enough to show it."""
    if not (text.endswith((";", "{", "}")) and _STATEMENT.search(text)):
        return False
    return not _PLAIN_WORDS.search(_STRING.sub("", text))
