"""GitHub's Markdown as blocks."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token

from whyso.text.blocks import Block, Kind, paragraph_blocks

# HTML stays text, so `List<String>` survives; so do backslashes, as in `C:\_new`.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("escape")
_HIDDEN = re.compile(r"^ {0,3}<!--(?:(?!<!--).)*?-->", re.DOTALL | re.MULTILINE)
_ONLY_TAGS = re.compile(r"(?:\s*</?(?:details|summary|img|br|p|div|a|table|t[rdh])\b[^<>]*>)+\s*")
_EMPHASIS = {"em_open", "em_close", "strong_open", "strong_close"}


def markdown_blocks(body: str) -> Iterator[Block]:
    quote_depth = 0
    row: list[str] | None = None
    for token in _PARSER.parse(_HIDDEN.sub("", body)):
        kind: Kind = "quote" if quote_depth else "prose"
        if token.type in ("blockquote_open", "blockquote_close"):
            quote_depth += token.nesting
        elif token.type in ("fence", "code_block"):
            yield Block("code", token.content.rstrip())
        elif token.type == "tr_open":
            row = []
        elif token.type == "tr_close":
            yield Block(kind, " | ".join(row or ()))
            row = None
        elif token.type == "inline":
            text = _inline_text(token.children or ())
            if row is not None:
                row.append(text)
            elif _ONLY_TAGS.fullmatch(text):
                yield Block("code", text)
            else:
                yield from paragraph_blocks(text.split("\n"), kind)


def _inline_text(tokens: Sequence[Token]) -> str:
    parts = []
    keeps_marks: list[bool] = []
    for index, token in enumerate(tokens):
        if token.type in _EMPHASIS:
            if token.nesting > 0:
                keeps_marks.append(_is_notation(tokens, index))
            if keeps_marks[-1] if token.nesting > 0 else keeps_marks.pop():
                parts.append(token.markup)
        elif token.type in ("softbreak", "hardbreak"):
            parts.append("\n")
        elif token.type == "image":
            parts.append(f"![{token.content}]({token.attrs['src']})")
        else:
            parts.append(token.content)
    return "".join(parts)


def _is_notation(tokens: Sequence[Token], index: int) -> bool:
    """Whether an emphasis mark is really part of `a*b*c` or `__init__`."""
    before = tokens[index - 1].content[-1:] if index else ""
    return tokens[index].markup == "__" or before.isalnum() or before in (")", "]")
