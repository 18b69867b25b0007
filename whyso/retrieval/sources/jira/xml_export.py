"""Jira's XML export, which is an RSS feed with an item for each issue."""

import io
import re
from collections.abc import Iterator
from typing import IO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from whyso.errors import SourceError
from whyso.records import DESCRIPTION, Notice, Post, Thread
from whyso.retrieval.sources.forms import File
from whyso.retrieval.sources.jira.custom_fields import field_posts
from whyso.retrieval.sources.jira.issues import Progress, comment_url, jira_thread
from whyso.retrieval.sources.malformed import MALFORMED, skipped
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.sources.posts import make_post

# XML forbids most control characters, whether raw or as references, yet Jira exports them.
_FORBIDDEN = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#0{0,8}(?:[0-8]|1[124-9]|2\d|3[01]|6553[45]);"
    r"|&#x0{0,8}(?i:[0-8bcef]|1[0-9a-f]|fff[ef]);"
)
_COLOUR_CODE = re.compile(r"(?:\x1b|&#27;|&#x1[bB];)\[[\d;]{0,30}[mK]")


def is_xml_export(file: File) -> bool:
    # A Markdown file may open with an HTML comment too, so only what precedes its title counts.
    return file.opening.lstrip().startswith("<") and "<rss" in file.opening.partition("\n# ")[0]


def read_xml_export(file: File, omissions: Omissions) -> Iterator[Thread | Notice]:
    for number, item in enumerate(_items(file), 1):
        try:
            yield _read_item(item, omissions)
        except MALFORMED as error:
            yield skipped(f"{file.name}, item {number},", error)


def _items(file: File) -> Iterator[Element]:
    """One at a time, so that a large export is never all in memory."""
    text = file.open_text()
    # Nothing may come before an XML declaration.
    text.read(len(file.opening) - len(file.opening.lstrip()))
    open_tags: list[str] = []
    try:
        for event, element in ElementTree.iterparse(_AllowedText(text), ("start", "end")):
            if event == "start":
                open_tags.append(element.tag)
                continue
            if len(open_tags) == 3 and open_tags[1:] == ["channel", "item"]:
                yield element
                element.clear()
            open_tags.pop()
    except DefusedXmlException as error:
        raise SourceError(f"{file.name} declares XML entities, which are not expanded") from error
    except ParseError as error:
        raise SourceError(
            f"{file.name} is not well-formed XML ({error}); export it again"
        ) from error


class _AllowedText(io.TextIOBase):
    """The text with a space for each character that XML forbids, and no terminal colour codes."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text

    def read(self, size: int | None = -1, /) -> str:
        # Reading on to the end of the line keeps a reference such as &#27; in one piece.
        piece = self._text.read(size or -1) + self._text.readline()
        return _FORBIDDEN.sub(" ", _COLOUR_CODE.sub("", piece)) or " " * bool(piece)


def _read_item(item: Element, omissions: Omissions) -> Thread:
    def text(tag: str) -> str:
        return (item.findtext(tag) or "").strip()

    def attribute(tag: str, name: str) -> str:
        return next((each.get(name, "") for each in item.iterfind(tag)), "")

    if not text("key"):
        raise KeyError("key")
    url = text("link") or None
    login = attribute("reporter", "username")
    description = make_post(
        id=DESCRIPTION,
        author=None if login == "-1" else login or text("reporter"),
        date=text("created"),
        url=url,
        body=text("description"),
        markup="html",
    )
    return jira_thread(
        omissions,
        key=text("key"),
        tracker_id=attribute("key", "id"),
        url=url,
        title=text("summary") or text("title"),
        issue_type=text("type"),
        progress=Progress(
            status=text("status"),
            status_category=attribute("statusCategory", "key"),
            resolution=text("resolution"),
            resolution_id=attribute("resolution", "id"),
        ),
        has_security_level=bool(text("security") or attribute("security", "id")),
        updated=text("updated"),
        closed=text("resolved"),
        versions=[(version.text or "").strip() for version in item.findall("fixVersion")],
        labels=[label.text or "" for label in item.findall("labels/label")],
        links=_links(item),
        posts=[description, *_fields(item, url), *_comments(item, url)],
        complete=[] if item.find("comments") is None else ["comments"],
    )


def _comments(item: Element, url: str | None) -> Iterator[Post]:
    for comment in item.findall("comments/comment"):
        yield make_post(
            id=comment.attrib["id"],
            author=comment.get("author"),
            date=comment.get("created"),
            url=comment_url(url, comment.attrib["id"]),
            body=(comment.text or "").strip(),
            markup="html",
            restricted=bool({"grouplevel", "rolelevel"} & set(comment.attrib)),
        )


def _fields(item: Element, url: str | None) -> Iterator[Post]:
    for number, field in enumerate(item.findall("customfields/customfield"), 1):
        name = (field.findtext("customfieldname") or "").strip()
        values = field.findall("customfieldvalues/customfieldvalue")
        # A value that has attributes is a choice from a list, a sprint or a person.
        text = "\n".join((value.text or "").strip() for value in values if not value.attrib)
        yield from field_posts(field.get("id", str(number)), name, text, url, "html")


def _links(item: Element) -> Iterator[tuple[str, str]]:
    for direction in item.findall("issuelinks/issuelinktype/*[@description]"):
        for key in direction.findall("issuelink/issuekey"):
            yield direction.attrib["description"], (key.text or "").strip()
