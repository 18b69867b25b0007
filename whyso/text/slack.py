"""Slack's markup. Nothing wraps a message's lines, so each is a paragraph."""

import re
from collections.abc import Iterator

from whyso.text.blocks import Block, paragraph_blocks
from whyso.text.struck import CLOSE, OPEN

_BRACKETS = re.compile(r"<((?:[@#!]|[\w+.-]{1,30}:)[^<>|\s]+)(?:\|([^<>]*))?>")
# A mark counts only at the edge of a word, so `a*b*c` and `__init__` keep every character.
_STYLED = re.compile(
    r"`(?P<code>[^`]+)`"
    r"|(?<![^\s(\"'])(?P<mark>[*_~])(?P<words>[^\s*_~](?:(?!(?P=mark)).){0,500})(?<=\S)(?P=mark)"
    r"(?![^\s.,;:!?)\"'])"
)
_QUOTE = re.compile(r"\s*(?:&gt;|>)(?P<rest>&gt;&gt;|>>)?")


def slack_blocks(body: str) -> Iterator[Block]:
    parts = body.split("```")
    if len(parts) % 2 == 0:  # The last fence is never closed, and so is text.
        parts[-2:] = ["```".join(parts[-2:])]
    quotes_the_rest = False
    for number, part in enumerate(parts):
        if number % 2:
            yield Block("code", _plain(part).strip("\n"))
            continue
        for line in part.split("\n"):
            quote = _QUOTE.match(line)
            quotes_the_rest = quotes_the_rest or bool(quote and quote["rest"])
            text = _plain(_STYLED.sub(_unstyled, line[quote.end() if quote else 0 :]))
            yield from paragraph_blocks([text], "quote" if quote or quotes_the_rest else "prose")


def _unstyled(styled: re.Match[str]) -> str:
    if styled["code"]:
        return styled["code"]
    words = _STYLED.sub(_unstyled, styled["words"])
    return f"{OPEN}{words}{CLOSE}" if styled["mark"] == "~" else words


def _plain(text: str) -> str:
    """Slack escapes only these three, and does so inside its brackets too."""
    shown = _BRACKETS.sub(_shown, text)
    return shown.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _shown(brackets: re.Match[str]) -> str:
    target, label = brackets.groups()
    if target[0] in "@#":
        return target[0] + (label or target[1:])
    if target[0] == "!":  # such as <!here>, a group of users or a date
        return label or "@" + target[1:]
    return label or target
