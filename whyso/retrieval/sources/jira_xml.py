"""An item of Jira's XML export as a Thread."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from whyso.records import DESCRIPTION, Link, Post, Thread
from whyso.retrieval.sources.intake import Intake
from whyso.retrieval.sources.jira import comment_url, jira_link, jira_thread
from whyso.retrieval.sources.posts import make_post


def read_xml_item(item: Element, intake: Intake) -> Thread:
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
        posts=[description, *_comments(item, url, intake)],
    )


def _comments(item: Element, url: str | None, intake: Intake) -> Iterator[Post]:
    for comment in item.findall("comments/comment"):
        if intake.keeps(restricted=bool({"grouplevel", "rolelevel"} & set(comment.attrib))):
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
