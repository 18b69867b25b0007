"""Jira's XML export, which is an RSS feed with an item for each issue."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from whyso.errors import SourceError
from whyso.records import DESCRIPTION, Link, Notice, Post, Thread
from whyso.retrieval.sources.forms import File
from whyso.retrieval.sources.jira.issues import comment_url, jira_link, jira_thread
from whyso.retrieval.sources.malformed import MALFORMED, skipped
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.sources.posts import make_post


def is_xml_export(file: File) -> bool:
    # A Markdown file may open with an HTML comment too, so only what precedes its title counts.
    return file.text.lstrip().startswith("<") and "<rss" in file.text.partition("\n# ")[0]


def read_xml_export(file: File, omissions: Omissions) -> Iterator[Thread | Notice]:
    try:
        root = ElementTree.fromstring(file.text.lstrip())
    except DefusedXmlException as error:
        raise SourceError(f"{file.name} declares XML entities, which are not expanded") from error
    except ParseError as error:
        raise SourceError(
            f"{file.name} is not well-formed XML ({error}); export it again"
        ) from error
    for number, item in enumerate(root.iterfind("channel/item"), 1):
        try:
            yield _read_item(item, omissions)
        except MALFORMED as error:
            yield skipped(f"{file.name}, item {number},", error)


def _read_item(item: Element, omissions: Omissions) -> Thread:
    def text(tag: str) -> str:
        return (item.findtext(tag) or "").strip()

    if not text("key"):
        raise KeyError("key")
    url = text("link") or None
    reporter = item.find("reporter")
    login = reporter.get("username") if reporter is not None else None
    description = make_post(
        id=DESCRIPTION,
        author=None if login == "-1" else login or text("reporter"),
        date=text("created"),
        url=url,
        body=text("description"),
        markup="html",
    )
    return jira_thread(
        key=text("key"),
        url=url,
        title=text("summary") or text("title"),
        issue_type=text("type"),
        status=text("status"),
        resolution=text("resolution"),
        updated=text("updated"),
        closed=text("resolved"),
        versions=[(version.text or "").strip() for version in item.findall("fixVersion")],
        links=_links(item),
        posts=[description, *_comments(item, url, omissions)],
    )


def _comments(item: Element, url: str | None, omissions: Omissions) -> Iterator[Post]:
    for comment in item.findall("comments/comment"):
        if omissions.keeps(restricted=bool({"grouplevel", "rolelevel"} & set(comment.attrib))):
            yield make_post(
                id=comment.attrib["id"],
                author=comment.get("author"),
                date=comment.get("created"),
                url=comment_url(url, comment.attrib["id"]),
                body=(comment.text or "").strip(),
                markup="html",
            )


def _links(item: Element) -> Iterator[Link]:
    for direction in item.findall("issuelinks/issuelinktype/*[@description]"):
        for key in direction.findall("issuelink/issuekey"):
            yield jira_link(direction.attrib["description"], (key.text or "").strip())
