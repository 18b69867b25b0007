"""The HTML of Jira's XML export as blocks."""

import re
from collections.abc import Iterator
from itertools import groupby

from bs4 import BeautifulSoup
from bs4.element import Comment, NavigableString, Tag

from whyso.text.blocks import Block, Kind, paragraph_blocks

_BLOCK_TAGS = {"p", "div", "li", "ul", "ol", "table", "tbody", "blockquote", "hr"}
_BLOCK_TAGS |= {f"h{level}" for level in range(1, 7)}
_CODE_TAGS = {"pre", "script", "style"}


def html_blocks(body: str) -> Iterator[Block]:
    return _blocks(BeautifulSoup(f"<div>{body}</div>", "html.parser"), "prose")


def _blocks(element: Tag, kind: Kind) -> Iterator[Block]:
    text = ""
    for child in element.children:
        if not isinstance(child, Tag) or child.name not in {"tr", *_BLOCK_TAGS, *_CODE_TAGS}:
            text += _inline_text(child)
            continue
        yield from _lines(text, kind)
        text = ""
        if child.name in _CODE_TAGS:
            yield Block("code", child.get_text().strip("\n"))
        elif child.name == "tr":
            cells = (" ".join(cell.get_text().split()) for cell in child.find_all(["td", "th"]))
            yield Block(kind, " | ".join(cells))
        else:
            yield from _blocks(child, "quote" if child.name == "blockquote" else kind)
    yield from _lines(text, kind)


def _inline_text(node: object) -> str:
    if isinstance(node, Tag):
        return "\n" if node.name == "br" else "".join(map(_inline_text, node.children))
    is_text = isinstance(node, NavigableString) and not isinstance(node, Comment)
    return re.sub(r"\s+", " ", str(node)) if is_text else ""


def _lines(text: str, kind: Kind) -> Iterator[Block]:
    lines = map(str.strip, text.split("\n"))
    for is_reply, run in groupby(lines, key=lambda line: line.startswith(">")):
        yield from paragraph_blocks(
            (line.lstrip("> ") for line in run), "quote" if is_reply else kind
        )
