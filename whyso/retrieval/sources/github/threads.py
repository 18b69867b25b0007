"""GitHub threads in their two shapes: REST's, and GraphQL's, which gh and IETF's archives keep."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from whyso.records import DESCRIPTION, Ending, Notice, Post, Thread
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.links import thread_named_by
from whyso.retrieval.sources.omissions import Omissions, no_comments
from whyso.retrieval.sources.posts import make_post, make_thread

Json = dict[str, Any]

_HIDDEN_FOR_GOOD = {"spam", "abuse"}
_DECLINED = {"not_planned", "duplicate"}
_NO_COMMENTS = no_comments("add `comments` to gh's --json")
_NO_URL = Notice(
    code="no_links", text="threads came with no link or repository; add `url` to gh's --json"
)
_NO_BODY = Notice(
    code="no_description", text="threads came with no description; add `body` to gh's --json"
)


def read_backup(backup: Json) -> Thread:
    """One file of github-metadata-backup."""
    events = [e for e in backup.get("events") or () if e.get("event") in ("commented", "reviewed")]
    comments = rest_posts(events + (backup.get("comments") or []))
    return rest_thread(backup.get("pull") or backup["issue"], comments)


def rest_thread(item: Json, comments: Iterable[Post]) -> Thread:
    merged = item.get("merged_at") or (item.get("pull_request") or {}).get("merged_at")
    return _thread(
        item,
        url=item["html_url"],
        state="merged" if merged else item["state"],
        reason=item.get("state_reason"),
        updated=item.get("updated_at"),
        closed=item.get("closed_at"),
        posts=[*rest_posts([item | {"id": DESCRIPTION}]), *comments],
    )


def rest_posts(comments: Iterable[Json]) -> Iterator[Post]:
    """Comments of the conversation, on the diff, or summing up a review."""
    for comment in filter(_is_published, comments):
        user = comment.get("user") or {}
        yield make_post(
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


def read_node(item: Json, omissions: Omissions) -> Thread:
    """An issue, a pull request or a Discussion in GraphQL's shape."""
    omissions.note(_NO_URL, "url" not in item)
    omissions.note(_NO_BODY, "body" not in item)
    omissions.note(_NO_COMMENTS, "comments" not in item)
    url = item.get("url")
    posts = [node_post(item | {"url": None}, DESCRIPTION, url)]
    for number, comment in enumerate(_published(item.get("comments")), 1):
        posts.append(first := node_post(comment, f"comment-{number}", url))
        for place, reply in enumerate(_published(comment.get("replies")), 1):
            posts.append(node_post(reply, f"comment-{number}-{place}", url, first.id))
    return _thread(
        item,
        url=url,
        state=item.get("state")
        or ("closed" if item.get("closed") else "open" * ("closed" in item)),
        reason=item.get("stateReason"),
        updated=item.get("updatedAt"),
        closed=item.get("closedAt"),
        posts=[*posts, *review_posts(item.get("reviews"), url)],
    )


def review_posts(reviews: object, url: str | None) -> Iterator[Post]:
    first_at: dict[int | None, str] = {}
    for number, review in enumerate(_published(reviews), 1):
        yield node_post(review, f"review-{number}", url)
        for place, comment in enumerate(_published(review.get("comments")), 1):
            id, line = f"review-{number}-{place}", comment.get("originalPosition")
            yield node_post({"author": review.get("author")} | comment, id, url, first_at.get(line))
            if line is not None:
                first_at.setdefault(line, id)


def node_post(node: Json, place: str, thread_url: str | None, reply_to: str | None = None) -> Post:
    """Its id is the one that REST gives, which ends its link. With no link, it is its place."""
    author = node.get("author") or {}
    author = {"login": author} if isinstance(author, str) else author
    id = re.search(r"#\D+(\d+)$", node.get("url") or "")
    return make_post(
        id=id[1] if id else place,
        author=author.get("login"),
        date=node.get("submittedAt") or node.get("createdAt"),
        url=node.get("url") or thread_url,
        body=node.get("body"),
        markup="markdown",
        bot=bool(author.get("is_bot")) or author.get("__typename") == "Bot",
        reply_to=reply_to,
    )


def _thread(
    item: Json,
    *,
    url: str | None,
    state: str,
    reason: str | None,
    updated: str | None,
    closed: str | None,
    posts: list[Post],
) -> Thread:
    name = thread_named_by(url or "")
    if url and not name:
        raise ValueError(f"{url!r} is not the link to an issue or a pull request")
    is_pull = url.split("/")[5] == "pull" if url else "reviews" in item
    state = state.lower()
    ending: Ending = "done" if state == "merged" else "open"
    if state == "closed":
        ending = "dropped" if is_pull or (reason or "").lower() in _DECLINED else "closed"
    milestone = (item.get("milestone") or {}).get("title")
    return make_thread(
        key=name.key if name else f"#{item['number']}",
        tracker=name.tracker if name else "",
        kind="pull" if is_pull else "issue",
        title=item["title"],
        url=url,
        state=state,
        ending=ending,
        updated=utc(updated),
        closed=utc(closed),
        versions=(milestone,) if milestone else (),
        posts=posts,
    )


def _published(nodes: object) -> list[Json]:
    listed = nodes["nodes"] if isinstance(nodes, dict) else nodes
    return list(filter(_is_published, listed)) if isinstance(listed, list) else []


def _is_published(comment: Json | None) -> bool:
    """Neither a review that is still a draft, nor a comment hidden as spam or abuse."""
    if not comment:
        return False
    hidden = comment.get("minimizedReason") or (comment.get("minimized") or {}).get("reason")
    return comment.get("state") != "PENDING" and (hidden or "").lower() not in _HIDDEN_FOR_GOOD
