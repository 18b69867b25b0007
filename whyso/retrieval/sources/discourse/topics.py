"""A Discourse topic, with its posts, as a thread."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from whyso.records import DESCRIPTION, Post, Thread
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.discourse.links import topic_key
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.sources.posts import make_post
from whyso.retrieval.sources.screening import screened_thread

Json = dict[str, Any]

_WHISPER = 4
_CLOSINGS = ("closed.enabled", "autoclosed.enabled")


def topic_thread(
    topic: Json,
    posts: Iterable[Json],
    site: str,
    omissions: Omissions,
    *,
    is_whole: bool,
    in_restricted_category: bool,
) -> Thread:
    """`site` is the forum's URL, or empty if that is not known."""
    numbered = {post["post_number"]: post for post in posts}
    forum, slug = site.partition("://")[2].lower(), quote(topic.get("slug") or "topic", safe="%")
    url = f"{site}/t/{slug}/{topic['id']}" if site else None
    opening = numbered.pop(1, None) or {"post_number": 1, "created_at": topic.get("created_at")}
    shown = {number: post for number, post in sorted(numbered.items()) if not _is_removed(post)}
    private_as = "topics in restricted categories" if in_restricted_category else None
    # Newer versions give each tag as an object.
    tags = (tag["name"] if isinstance(tag, dict) else tag for tag in topic.get("tags") or ())
    return screened_thread(
        omissions,
        private_as="private messages"
        if topic.get("archetype") == "private_message"
        else private_as,
        key=topic_key(forum, topic["id"]),
        # A saved topic that does not show its forum goes by this key.
        former_keys=[topic_key("", topic["id"])] if forum else [],
        tracker=forum,
        kind="topic",
        title=topic["title"],
        url=url,
        updated=max(
            filter(None, map(utc, _times(topic, [opening, *shown.values()]))), default=None
        ),
        labels=sorted(tags),
        posts=[_post(post, url, shown) for post in (opening, *shown.values())],
        withheld=[str(post["id"]) for post in numbered.values() if _is_removed(post)],
        complete=("comments",) if is_whole else (),
        **_progress(topic, list(shown.values())),
    )


def _times(topic: Json, posts: list[Json]) -> list[str | None]:
    listed = (topic.get("bumped_at"), topic.get("last_posted_at"))
    return [*listed, *(post.get("updated_at") for post in posts)]


def _progress(topic: Json, replies: list[Json]) -> Json:
    """A closed topic shows no outcome: most forums close them by the clock."""
    is_solved = topic.get("accepted_answer") or any(post.get("accepted_answer") for post in replies)
    if not (topic.get("closed") or topic.get("archived")):
        return {"state": "solved" if is_solved else "open"}
    last = next((post for post in reversed(replies) if post.get("action_code") in _CLOSINGS), {})
    is_by_hand = last.get("action_code") == _CLOSINGS[0] and not _is_program(last)
    return {
        "state": "solved" if is_solved else "closed",
        "ending": "closed",
        "closed": utc(last.get("created_at")),
        "closed_by": last.get("username") if is_by_hand else None,
    }


def _post(post: Json, topic_url: str | None, replies: dict[int, Json]) -> Post:
    number = post["post_number"]
    # A timer's note of closing bears the name of whoever set the timer.
    is_automatic = _is_program(post) or post.get("action_code") == _CLOSINGS[1]
    has_html = "cooked" in post
    return make_post(
        id=post["id"] if number > 1 else DESCRIPTION,
        author=post.get("username"),
        date=post.get("created_at"),
        url=topic_url and f"{topic_url}/{number}",
        body="" if _is_removed(post) else post.get("cooked" if has_html else "raw"),
        markup="discourse" if has_html else "markdown",
        bot=(is_automatic and number > 1) or None,
        reply_to=replies.get(post.get("reply_to_post_number") or 0, {}).get("id"),
        restricted=post.get("post_type") == _WHISPER and number > 1,
        association="staff" if post.get("staff") and not _is_program(post) else None,
    )


def _is_program(post: Json) -> bool:
    """Discourse gives its own accounts ids below zero."""
    return bool((post.get("user_id") or 0) < 0)


def _is_removed(post: Json) -> bool:
    """Staff are still sent a post that was deleted, or hidden after flags."""
    return bool(post.get("hidden") or post.get("deleted_at") or post.get("user_deleted"))
