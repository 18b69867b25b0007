"""A post's raw body to its text, with the spans of its sentences and of what it quotes."""

import pkgutil
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from whyso.lazy import LOADING
from whyso.records import Markup, Span
from whyso.text.blocks import Block
from whyso.text.earlier_mail import with_earlier_mail_quoted
from whyso.text.pasted import encoded_spans
from whyso.text.sentences import split_sentences
from whyso.text.struck import unmarked, without_struck

_MAIL_NOTE = re.compile(r"On .{10,150} wrote:|Reply to this email directly.*")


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
    for kind, text in _blocks(raw, markup):
        if kind == "quote":
            quoted.append((offset + 2, offset + 2 + len(text)))
            text = "> " + text
        elif kind == "prose" and not _MAIL_NOTE.fullmatch(text):
            text = text.replace("\n", " ")
            sentences += _sentences(text, offset)
        lines.append(text)
        offset += len(text) + 1
    return Converted("\n".join(lines), tuple(sentences), tuple(quoted))


def without_code(raw: str, markup: Markup) -> str:
    """The post's text, less its code and whatever else was pasted."""
    return "\n".join(text for kind, text in _blocks(raw, markup) if kind != "code")


def _blocks(raw: str, markup: Markup) -> Iterator[Block]:
    body = unmarked(raw).replace("\r\n", "\n").replace("\r", "\n")
    blocks: Iterable[Block] = (block for block in _splitter(markup)(body) if block.text.strip())
    # A mail's own converter has done this already, with its lines as they were wrapped.
    if markup != "mail":
        blocks = with_earlier_mail_quoted(list(blocks))
    return (block for block in without_struck(blocks) if block.text.strip())


def _sentences(text: str, offset: int) -> list[Span]:
    """The sentences of one block of prose that begins at `offset`, less any encoded data."""
    spans = []
    done = 0
    for data_start, data_end in [*encoded_spans(text), (len(text), len(text))]:
        for start, end in split_sentences(text[done:data_start]):
            spans.append((offset + done + start, offset + done + end))
        done = data_end
    return spans


@cache
def _splitter(markup: Markup) -> Callable[[str], Iterable[Block]]:
    """A markup named X is read by `X_blocks` in this folder's module X."""
    with LOADING:
        split: Callable[[str], Iterable[Block]] = pkgutil.resolve_name(
            f"whyso.text.{markup}:{markup}_blocks"
        )
    return split
