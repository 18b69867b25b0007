"""whyso's own JSON form, for any tracker that it has no reader for."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from whyso.records import DESCRIPTION, Ending, Thread
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.forms import FileReader
from whyso.retrieval.sources.links import thread_named_by
from whyso.retrieval.sources.posts import make_post, make_thread

_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("merged", "fixed", "done", "accepted"), "done"),
    **dict.fromkeys(("rejected", "declined", "won't fix", "duplicate"), "dropped"),
}


class PlainReader(FileReader):
    forms = "whyso's plain JSON"

    def takes_item(self, item: dict[str, Any]) -> bool:
        return "posts" in item

    def read_item(self, item: dict[str, Any], where: str) -> Iterator[Thread]:
        yield read_plain(item)


def read_plain(item: dict[str, Any]) -> Thread:
    if not isinstance(item["key"], str | int) or not str(item["key"]).strip():
        raise ValueError("its key must be a text or a number")
    url, state, closed = item.get("url"), item.get("state") or "", utc(item.get("closed"))
    posts = [
        make_post(
            id=post.get("id") or f"comment-{number}" if number else DESCRIPTION,
            author=post.get("author"),
            date=post.get("date"),
            url=post.get("url") or url,
            body=post["text"],
            markup="markdown",
            association="maintainer" if post.get("maintainer") is True else None,
            verdict=post.get("verdict"),
        )
        for number, post in enumerate(item["posts"] or [{"text": ""}])
    ]
    named = thread_named_by(url or "")
    return make_thread(
        key=str(item["key"]),
        tracker=named.tracker if named else urlsplit(url or "").netloc,
        title=item["title"],
        url=url,
        state=state,
        ending=_ENDINGS.get(state.lower(), "closed" if closed or state == "closed" else "open"),
        closed=closed,
        versions=item.get("versions") or (),
        labels=item.get("labels") or (),
        closed_by=item.get("closed_by"),
        posts=posts,
        complete=("comments",),
    )
