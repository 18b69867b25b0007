"""GitHub threads in their two shapes: REST's, and GraphQL's, which gh and IETF's archives keep."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from whyso.records import DESCRIPTION, Ending, Notice, Post, PostList, Thread
from whyso.retrieval.sources.bots import is_bot_on_github
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.github.standing import closing, label_names, verdict_of
from whyso.retrieval.sources.links import thread_named_by
from whyso.retrieval.sources.omissions import SOME_COMMENTS, Omissions, no_comments
from whyso.retrieval.sources.posts import make_post, make_thread
from whyso.text.words import well_formed

Json = dict[str, Any]

_HIDDEN_FOR_GOOD = {"spam", "abuse"}
_DECLINED = {"not_planned", "duplicate"}
# `gh issue list` and `gh pr list` stop at this many comments or reviews, and do not say so.
_GH_PAGE = 100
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
    given: list[PostList] = []
    if isinstance(backup.get("events"), list):
        given += ["comments", "reviews"]
    if isinstance(backup.get("comments"), list):
        given.append("diff_comments")
    item = (backup.get("pull") or backup["issue"]) | {"event_data": backup.get("events")}
    return dumped_thread(item, events + (backup.get("comments") or []), given)


def dumped_thread(item: Json, comments: list[Json], given: Iterable[PostList]) -> Thread:
    """A list is whole if it is as long as the item says, or, with no count, if it was `given`."""
    on_diff = {comment["id"] for comment in comments if "path" in comment}
    conversation = {c["id"] for c in comments if "path" not in c and "submitted_at" not in c}
    counts: dict[PostList, tuple[object, int]] = {
        "comments": (item.get("comments"), len(conversation)),
        "reviews": (None, 0),
        "diff_comments": (item.get("review_comments"), len(on_diff)),
    }
    complete = tuple(
        name
        for name, (stated, found) in counts.items()
        if (found >= stated if isinstance(stated, int) else name in given)
    )
    newest = {str(comment["id"]): comment for comment in comments}
    withheld = tuple(
        well_formed(id) for id, comment in newest.items() if not _is_published(comment)
    )
    thread = rest_thread(item, rest_posts(newest.values()))
    return thread.model_copy(update={"complete": complete, "withheld": withheld})


def rest_thread(item: Json, comments: Iterable[Post]) -> Thread:
    merged = item.get("merged_at") or (item.get("pull_request") or {}).get("merged_at")
    return _thread(
        item,
        url=item["html_url"],
        state="merged" if merged else item["state"],
        reason=item.get("state_reason"),
        updated=item.get("updated_at"),
        closed=item.get("closed_at"),
        posts=[*rest_posts([item | {"id": DESCRIPTION}], _is_pull(item["html_url"])), *comments],
    )


def rest_posts(comments: Iterable[Json], opens_pull: bool = False) -> Iterator[Post]:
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
            bot=is_bot_on_github(user.get("login"), user.get("type") == "Bot", opens_pull),
            reply_to=comment.get("in_reply_to_id"),
            path=comment.get("path"),
            association=comment.get("author_association"),
            verdict=verdict_of(comment),
        )


def read_node(item: Json, omissions: Omissions) -> Thread:
    """An issue, a pull request or a Discussion in GraphQL's shape."""
    omissions.note(_NO_URL, "url" not in item)
    omissions.note(_NO_BODY, "body" not in item)
    omissions.note(_NO_COMMENTS, "comments" not in item)
    url = item.get("url")
    is_pull = _is_pull(url) if url else "reviews" in item
    posts = [node_post(item | {"url": None}, DESCRIPTION, url, opens_pull=is_pull)]
    for number, comment in enumerate(_published(item.get("comments")), 1):
        posts.append(first := node_post(comment, f"comment-{number}", url))
        for place, reply in enumerate(_published(comment.get("replies")), 1):
            posts.append(node_post(reply, f"comment-{number}-{place}", url, first.id))
    complete = tuple(_whole_lists(item))
    omissions.note(SOME_COMMENTS, _has_more(item.get("comments")))
    thread = _thread(
        item,
        url=url,
        state=item.get("state")
        or ("closed" if item.get("closed") else "open" * ("closed" in item)),
        reason=item.get("stateReason"),
        updated=item.get("updatedAt"),
        closed=item.get("closedAt"),
        posts=[*posts, *review_posts(item.get("reviews"), url)],
    )
    return thread.model_copy(update={"complete": complete, "withheld": tuple(_hidden_ids(item))})


def review_posts(reviews: object, url: str | None) -> Iterator[Post]:
    first_at: dict[int | None, str] = {}
    for number, review in enumerate(_published(reviews), 1):
        yield node_post(review, f"review-{number}", url)
        for place, comment in enumerate(_published(review.get("comments")), 1):
            id, line = f"review-{number}-{place}", comment.get("originalPosition")
            reviewer = {name: review.get(name) for name in ("author", "authorAssociation")}
            yield node_post(reviewer | comment, id, url, first_at.get(line))
            if line is not None:
                first_at.setdefault(line, id)


def node_post(
    node: Json,
    place: str,
    thread_url: str | None,
    reply_to: str | None = None,
    *,
    opens_pull: bool = False,
) -> Post:
    """Its id is the one that REST gives, which ends its link. With no link, it is its place."""
    author = node.get("author") or {}
    author = {"login": author} if isinstance(author, str) else author
    is_app = bool(author.get("is_bot")) or author.get("__typename") == "Bot"
    return make_post(
        id=_rest_id(node) or place,
        author=author.get("login"),
        date=node.get("submittedAt") or node.get("createdAt"),
        url=node.get("url") or thread_url,
        body=node.get("body"),
        markup="markdown",
        bot=is_bot_on_github(author.get("login"), is_app, opens_pull),
        reply_to=reply_to,
        association=node.get("authorAssociation"),
        verdict=verdict_of(node),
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
    is_pull = _is_pull(url) if url else "reviews" in item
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
        labels=label_names(item),
        posts=posts,
        **({} if ending == "open" else closing(item, reason)),
    )


def _is_pull(url: str) -> bool:
    return url.split("/")[5:6] == ["pull"]


def _rest_id(node: Json) -> str | None:
    found = re.search(r"#\D{1,40}(\d+)$", node.get("url") or "")
    return found[1] if found else None


def _whole_lists(item: Json) -> Iterator[PostList]:
    comments, reviews = item.get("comments"), item.get("reviews")
    if _is_whole(comments) and all(_is_whole(c.get("replies", [])) for c in _nodes(comments)):
        yield "comments"
    if _is_whole(reviews):
        yield "reviews"
        if _nodes(reviews) and all(_is_whole(each.get("comments")) for each in _nodes(reviews)):
            yield "diff_comments"


def _is_whole(nodes: object) -> bool:
    if isinstance(nodes, dict):
        return bool({"totalCount", "pageInfo"} & nodes.keys()) and not _has_more(nodes)
    return isinstance(nodes, list) and len(nodes) != _GH_PAGE


def _has_more(nodes: object) -> bool:
    """Whether the export itself shows that it lacks some, with a count or a next page."""
    if not isinstance(nodes, dict):
        return isinstance(nodes, int) and nodes > 0
    is_short = (nodes.get("totalCount") or 0) > len(nodes["nodes"] or ())
    return bool(is_short or (nodes.get("pageInfo") or {}).get("hasNextPage"))


def _hidden_ids(node: Json) -> Iterator[str]:
    for name in ("comments", "replies", "reviews"):
        for child in _nodes(node.get(name)):
            if not _is_published(child) and (id := _rest_id(child)):
                yield id
            yield from _hidden_ids(child)


def _nodes(nodes: object) -> list[Json]:
    """GraphQL wraps a list in an object, and gh does not."""
    listed = nodes["nodes"] if isinstance(nodes, dict) else nodes
    return list(filter(None, listed)) if isinstance(listed, list) else []


def _published(nodes: object) -> list[Json]:
    return list(filter(_is_published, _nodes(nodes)))


def _is_published(comment: Json | None) -> bool:
    """Neither a review that is still a draft, nor a comment hidden as spam or abuse."""
    if not comment:
        return False
    hidden = comment.get("minimizedReason") or (comment.get("minimized") or {}).get("reason")
    return comment.get("state") != "PENDING" and (hidden or "").lower() not in _HIDDEN_FOR_GOOD
