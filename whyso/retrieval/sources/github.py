"""GitHub issues and pull requests as Threads: REST objects, and IETF's `archive.json`."""

from collections.abc import Iterable, Iterator
from typing import Any

from whyso.records import DESCRIPTION, Ending, Post, Thread
from whyso.retrieval.sources.links import thread_named_by
from whyso.retrieval.sources.posts import make_post, make_thread, utc

Json = dict[str, Any]


def read_backup(backup: Json) -> Thread:
    """One file of github-metadata-backup."""
    events = [e for e in backup.get("events") or () if e.get("event") in ("commented", "reviewed")]
    comments = events + (backup.get("comments") or [])
    return read_rest_thread(backup.get("pull") or backup["issue"], comments)


def read_rest_thread(item: Json, comments: Iterable[Json]) -> Thread:
    """An issue or pull request, with its comments, reviews and comments on the diff."""
    merged = item.get("merged_at") or (item.get("pull_request") or {}).get("merged_at")
    milestone = (item.get("milestone") or {}).get("title")
    return github_thread(
        url=item["html_url"],
        title=item["title"],
        state="merged" if merged else item["state"],
        declined=item.get("state_reason") in ("not_planned", "duplicate"),
        updated=item.get("updated_at"),
        closed=item.get("closed_at"),
        versions=(milestone,) if milestone else (),
        posts=[_rest_post(item | {"id": DESCRIPTION}), *map(_rest_post, comments)],
    )


def read_archived(item: Json) -> Thread:
    """An entry under `issues` or `pulls` of an IETF draft repository's archive."""
    return github_thread(
        url=item["url"],
        title=item["title"],
        state=item["state"].lower(),
        updated=item.get("updatedAt"),
        closed=item.get("closedAt"),
        posts=list(_archived_posts(item)),
    )


def github_thread(
    *,
    url: str,
    title: str,
    state: str,
    updated: str | None,
    closed: str | None,
    posts: list[Post],
    declined: bool = False,
    versions: tuple[str, ...] = (),
) -> Thread:
    """`posts` opens with the description."""
    name = thread_named_by(url)
    if not name:
        raise ValueError(f"{url!r} is not the link to an issue or a pull request")
    is_pull = url.split("/")[5] == "pull"
    ending: Ending = "open"
    if state == "merged":
        ending = "done"
    elif state == "closed":
        ending = "dropped" if declined or is_pull else "closed"
    return make_thread(
        key=name.key,
        tracker=name.tracker,
        kind="pull" if is_pull else "issue",
        title=title,
        url=url,
        state=state,
        ending=ending,
        created=posts[0].date,
        updated=utc(updated),
        closed=utc(closed),
        versions=versions,
        posts=posts,
    )


def _rest_post(comment: Json) -> Post:
    user = comment.get("user") or {}
    return make_post(
        id=comment["id"],
        author=user.get("login"),
        date=comment.get("created_at") or comment.get("submitted_at"),
        url=comment.get("html_url"),
        body=comment.get("body"),
        markup="markdown",
        bot=user.get("type") == "Bot",
        reply_to=comment.get("in_reply_to_id"),
        path=comment.get("path"),
    )


def _archived_posts(item: Json) -> Iterator[Post]:
    def post(entry: Json, id: str, author: str | None, reply_to: str | None = None) -> Post:
        return make_post(
            id=id,
            author=author,
            date=entry.get("createdAt"),
            url=item["url"],
            body=entry.get("body"),
            markup="markdown",
            reply_to=reply_to,
        )

    # The archive gives comments no ids or links, so they are named by their place.
    yield post(item, DESCRIPTION, item.get("author"))
    for number, comment in enumerate(item.get("comments") or (), 1):
        yield post(comment, f"comment-{number}", comment.get("author"))
    first_at: dict[int | None, str] = {}
    for number, review in enumerate(item.get("reviews") or (), 1):
        yield post(review, f"review-{number}", review.get("author"))
        for place, comment in enumerate(review.get("comments") or (), 1):
            id, line = f"review-{number}-{place}", comment.get("originalPosition")
            yield post(comment, id, review.get("author"), first_at.get(line))
            if line is not None:
                first_at.setdefault(line, id)
