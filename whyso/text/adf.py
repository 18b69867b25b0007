"""Jira Cloud's rich text, a JSON tree, as blocks."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from whyso.text.blocks import Block, Kind, heading, reply_blocks
from whyso.text.struck import CLOSE, OPEN
from whyso.text.words import well_formed

Node = dict[str, Any]

_LINES = {"paragraph", "taskItem", "decisionItem", "blockCard", "embedCard", "caption"}


def adf_blocks(body: str) -> Iterator[Block]:
    return _blocks(json.loads(body), "prose")


def _blocks(node: Node, kind: Kind) -> Iterator[Block]:
    name = node.get("type")
    if name == "codeBlock":
        yield Block("code", _text(node))
    elif name == "tableRow":
        cells = (" ".join(b.text for b in _blocks(cell, kind)) for cell in _children(node))
        yield Block(kind, " | ".join(cells))
    elif name == "heading":
        yield heading(" ".join(_text(node).split()), kind)
    elif name in _LINES or "text" in node:
        yield from reply_blocks(_text(node).split("\n"), kind)
    else:
        if title := (node.get("attrs") or {}).get("title"):
            yield heading(well_formed(title), kind)
        for child in _children(node):
            yield from _blocks(child, "quote" if name == "blockquote" else kind)


def _text(node: Node) -> str:
    """Formatting splits a sentence into several nodes, so they are joined with nothing."""
    attributes = node.get("attrs") or {}
    if node.get("type") == "hardBreak":
        return "\n"
    if node.get("type") == "date":
        return f"{datetime.fromtimestamp(int(attributes['timestamp']) / 1000, UTC):%Y-%m-%d}"
    own = node.get("text") or attributes.get("text") or attributes.get("url")
    own = own or attributes.get("shortName") or attributes.get("title")
    own = own or ("@someone" if node.get("type") == "mention" else "")
    text = well_formed(own) + "".join(map(_text, _children(node)))
    is_struck = any(mark.get("type") == "strike" for mark in node.get("marks") or ())
    return OPEN + text + CLOSE if is_struck else text


def _children(node: Node) -> list[Node]:
    return node.get("content") or []
