"""Saved replies of Discourse. A topic holds twenty posts; the rest may be in other files."""

import re
from collections.abc import Iterator
from typing import Any

from whyso.records import Notice, Thread
from whyso.retrieval.sources.discourse.topics import topic_thread
from whyso.retrieval.sources.forms import FileReader, with_whole_numbers
from whyso.retrieval.sources.links import thread_named_by
from whyso.retrieval.sources.malformed import MALFORMED, skipped
from whyso.retrieval.sources.omissions import SOME_COMMENTS, Omissions
from whyso.retrieval.sources.pieces import Pieces

Json = dict[str, Any]

_REPLIES = {"post_stream", "latest_posts", "topic_list", "category_list"}
_NUMBERS = (
    *("id", "topic_id", "category_id", "user_id", "posts_count"),
    *("post_number", "reply_to_post_number", "post_type"),
)
_OWN_AVATAR = re.compile(r"(?:(?P<folder>/[\w-]+)|https?://\S*)?/user_avatar/(?P<host>[\w.-]+)/")
_MAY_BE_RESTRICTED = Notice(
    code="restrictions_unknown",
    text="topics were saved by someone who was logged in, and may be from restricted categories; "
    "to leave those out, save the forum's site.json beside them",
)


class DiscourseReader(FileReader):
    forms = "Discourse's JSON"

    def __init__(self, omissions: Omissions) -> None:
        super().__init__(omissions)
        self._pieces = Pieces()
        self._listed: dict[int, str] = {}  # the topics that lists name, and where
        self._is_restricted: dict[int, bool] = {}  # by category

    def takes_item(self, item: Json) -> bool:
        is_site = {"categories", "archetypes"} <= item.keys()
        return bool(_REPLIES & item.keys()) or _is_post(item) or is_site

    def read_item(self, item: Json, where: str) -> list[Thread]:
        for topic in item.get("topic_list", {}).get("topics", ()):
            self._listed.setdefault(int(topic["id"]), where)
        self._note_categories(item.get("category_list", item).get("categories") or [])
        listed = item.get("post_stream", {}).get("posts") or item.get("latest_posts") or []
        posts = [
            with_whole_numbers(post, *_NUMBERS) for post in ([item] if _is_post(item) else listed)
        ]
        # Two forums may each have a topic with one id, but hardly with one slug too.
        if "post_stream" in item and "title" in item:
            topic = with_whole_numbers(item, *_NUMBERS)
            topic["post_stream"] = item["post_stream"] | {"posts": posts}
            self._pieces.put_aside([topic["id"], topic.get("slug")], where, topic)
        else:
            for post in posts:
                self._pieces.put_aside([post["topic_id"], post.get("topic_slug")], where, post)
        return []

    def finish(self) -> Iterator[Thread | Notice]:
        for (id, _), places, pieces in self._pieces.groups():
            try:
                self._listed.pop(id, None)
                yield self._joined(pieces)
            except MALFORMED as error:
                yield skipped(places[0], error)
        if self._listed:
            yield Notice(
                code="skipped",
                text=f"{next(iter(self._listed.values()))} only lists topics, and the posts of "
                f"{len(self._listed):,} are missing; save /t/ID.json, or add the forum's URL",
            )

    def _note_categories(self, categories: list[Json]) -> None:
        for category in categories:
            self._is_restricted[int(category["id"])] = bool(category.get("read_restricted"))
            self._note_categories(category.get("subcategory_list") or [])

    def _joined(self, pieces: list[Json]) -> Thread:
        copies = [piece for piece in pieces if "post_stream" in piece]
        held = (
            piece["post_stream"]["posts"] if "post_stream" in piece else [piece] for piece in pieces
        )
        posts = sorted((p for each in held for p in each), key=lambda p: p.get("updated_at") or "")
        topic = max(copies, key=lambda copy: copy.get("last_posted_at") or "", default=None)
        topic = topic or _topic_of(posts[0])
        stated = len(topic.get("post_stream", {}).get("stream") or ()) or topic.get("posts_count")
        is_whole = 0 < (stated or 0) <= len({post["id"] for post in posts})
        self.omissions.note(SOME_COMMENTS, not is_whole)
        is_restricted = self._is_restricted.get(topic.get("category_id") or 0)
        in_doubt = is_restricted is None and topic.get("category_id") is not None
        was_logged_in = bool(topic.get("details", {}).get("can_create_post"))
        self.omissions.note(
            _MAY_BE_RESTRICTED, in_doubt and was_logged_in and not self.omissions.keep_restricted
        )
        return topic_thread(
            topic,
            posts,
            _site_of(topic, posts),
            self.omissions,
            is_whole=is_whole,
            in_restricted_category=bool(is_restricted),
        )


def _is_post(item: Json) -> bool:
    return {"topic_id", "post_number"} <= item.keys() and ("cooked" in item or "raw" in item)


def _topic_of(post: Json) -> Json:
    """As much as a post says of its topic."""
    slug = post.get("topic_slug") or f"topic-{post['topic_id']}"
    title = post.get("topic_title") or slug.replace("-", " ")
    return {
        "id": post["topic_id"],
        "slug": slug,
        "title": title,
        "category_id": post.get("category_id"),
    }


def _site_of(topic: Json, posts: list[Json]) -> str:
    """A saved topic has no field for its forum, but its pictures and its links may show it."""
    for post in posts:
        if avatar := _OWN_AVATAR.match(post.get("avatar_template") or ""):
            return f"https://{avatar['host']}{avatar['folder'] or ''}"
    counted = (link for post in posts for link in post.get("link_counts") or ())
    for link in [*(topic.get("details", {}).get("links") or ()), *counted]:
        if link.get("internal") and (name := thread_named_by(link["url"])):
            return f"{link['url'].partition('://')[0]}://{name.tracker}"
    return ""
