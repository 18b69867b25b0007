"""The HTML of Jira's XML export, or of a mail, as blocks."""

import re
from collections import Counter
from html.parser import HTMLParser

from whyso.text.blocks import Block, Kind, heading, reply_blocks
from whyso.text.struck import CLOSE, OPEN

# What each tag means for the text inside it. Any other tag only styles its text.
_ROLES = {
    **dict.fromkeys(["p", "div", "li", "ul", "ol", "dl", "dt", "dd", "table", "tbody"], "block"),
    **dict.fromkeys(["h1", "h2", "h3", "h4", "h5", "h6", "summary", "caption"], "heading"),
    **dict.fromkeys(["pre", "script", "style"], "code"),
    **dict.fromkeys(["del", "s", "strike"], "struck"),
    **dict.fromkeys(["td", "th"], "cell"),
    "tr": "row",
    "blockquote": "quote",
}
_PANEL_TITLE = re.compile(r"\b(?:panel|code|preformatted)Header\b")
_HIDDEN = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<(?:!doctype|\?xml|!\[if|!\[endif)[^<>]*>", re.I | re.S
)
# The parser would swallow the words after a "<" that opens no tag, and fail on an endless number.
_NOT_MARKUP = re.compile(
    r"""<(?!/?[A-Za-z][\w:-]*(?:\s(?:[^<>"']|"[^<"]*"|'[^<']*')*|/)?>)|&(?=#\d{8})"""
)


def html_blocks(body: str) -> list[Block]:
    reader = _Reader()
    reader.feed(_NOT_MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", _HIDDEN.sub("", body)))
    reader.close()
    return reader.blocks


class _Reader(HTMLParser):
    """Reads tags as they come and builds no tree, so they may be nested to any depth."""

    CDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc]  # or an unclosed <script> hides the rest

    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._text: list[str] = []  # of the block that is being read
        self._open: list[tuple[str, str]] = []  # each tag that is not yet closed, and its role
        self._tags, self._roles = Counter[str](), Counter[str]()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self._text.append("\n")
        elif tag == "hr":
            self._edge("block")
        elif tag != "img":
            attributes = dict(attrs)
            is_title = _PANEL_TITLE.search(attributes.get("class") or "")
            self._enter(tag, "heading" if is_title else _ROLES.get(tag, "style"))
            if "line-through" in (attributes.get("style") or ""):
                self._enter("", "struck")

    def handle_endtag(self, tag: str) -> None:
        """Also closes the tags that were left open inside this one."""
        still_open = self._tags[tag] - 1
        while self._tags[tag] > max(still_open, 0):
            self._leave()

    def handle_data(self, data: str) -> None:
        self._text.append(data if self._roles["code"] else re.sub(r"\s+", " ", data))

    def close(self) -> None:
        super().close()
        self._end_block()

    def _enter(self, tag: str, role: str) -> None:
        if role == "struck":
            self._text.append(OPEN)
        elif role == "cell":
            self._text.append(" | ")
        else:
            self._edge(role)
        self._open.append((tag, role))
        self._tags[tag] += 1
        self._roles[role] += 1

    def _leave(self) -> None:
        tag, role = self._open.pop()
        if role == "struck":
            self._text.append(CLOSE)
        else:
            self._edge(role)
        self._tags[tag] -= 1
        self._roles[role] -= 1

    def _edge(self, role: str) -> None:
        if role == "cell" or (role == "block" and self._roles["row"]):
            self._text.append(" ")
        elif role != "style":
            self._end_block()

    def _end_block(self) -> None:
        text, self._text = "".join(self._text), []
        kind: Kind = "quote" if self._roles["quote"] else "prose"
        if self._roles["code"]:
            self.blocks.append(Block("code", text.strip("\n")))
        elif self._roles["heading"]:
            self.blocks.append(heading(" ".join(text.split()), kind))
        elif self._roles["row"]:
            self.blocks.append(Block(kind, " ".join(text.split()).removeprefix("|").lstrip()))
        else:
            self.blocks += reply_blocks(text.split("\n"), kind)
