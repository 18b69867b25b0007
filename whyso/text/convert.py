"""A post's raw body to its text, with the spans of its sentences and of what it quotes."""

import pkgutil
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from whyso.lazy import LOADING
from whyso.records import Markup, Span
from whyso.text.blocks import Block
from whyso.text.sentences import split_sentences

_MAIL_HEADER = re.compile(r"On .{10,150} wrote:|Reply to this email directly.*")


class Converted(NamedTuple):
    text: str
    sentences: tuple[Span, ...]
    quoted: tuple[Span, ...]


def convert(raw: str, markup: Markup) -> Converted:
    """Each block becomes a line of the text. Only the author's own prose has sentences."""
    lines: list[str] = []
    sentences: list[Span] = []
    quoted: list[Span] = []
    offset = 0
    for kind, text in _splitter(markup)(re.sub(r"\r\n?", "\n", raw)):
        if not text.strip():
            continue
        if kind == "quote":
            quoted.append((offset + 2, offset + 2 + len(text)))
            text = "> " + text
        elif kind == "prose" and not _MAIL_HEADER.fullmatch(text):
            sentences += [(offset + start, offset + end) for start, end in split_sentences(text)]
        lines.append(text)
        offset += len(text) + 1
    return Converted("\n".join(lines), tuple(sentences), tuple(quoted))


@cache
def _splitter(markup: Markup) -> Callable[[str], Iterable[Block]]:
    """A markup named X is read by `X_blocks` in this folder's module X."""
    with LOADING:
        split: Callable[[str], Iterable[Block]] = pkgutil.resolve_name(
            f"whyso.text.{markup}:{markup}_blocks"
        )
    return split
