"""A post's raw body to its text, with the spans of its sentences and of what it quotes."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from whyso.records import Markup, Span
from whyso.text.adf import adf_blocks
from whyso.text.blocks import Block, paragraph_blocks
from whyso.text.html import html_blocks
from whyso.text.jira import jira_blocks
from whyso.text.mail import mail_blocks
from whyso.text.markdown import markdown_blocks
from whyso.text.relay import unwrap_relay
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
    for kind, text in _READERS[markup](re.sub(r"\r\n?", "\n", raw)):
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


def _relay_blocks(body: str) -> Iterator[Block]:
    relayed = unwrap_relay(body)
    return markdown_blocks(relayed.markdown if relayed else body)


def _plain_blocks(body: str) -> Iterator[Block]:
    for paragraph in re.split(r"\n\s*\n", body):
        yield from paragraph_blocks(paragraph.split("\n"), "prose")


_READERS: dict[Markup, Callable[[str], Iterable[Block]]] = {
    "jira": jira_blocks,
    "markdown": markdown_blocks,
    "relay": _relay_blocks,
    "adf": adf_blocks,
    "html": html_blocks,
    "plain": _plain_blocks,
    "mail": mail_blocks,
}
