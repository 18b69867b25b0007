"""A Discourse forum. Its lists put the latest activity first, and cannot begin at a time.

So a reading first lists the topics that are new to it, and then fetches them, the oldest first.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count, takewhile
from typing import Any, Self
from urllib.parse import SplitResult, urlsplit

from whyso.records import Thread
from whyso.retrieval.sources.backlog import Backlog, Gone, gone_if_missing
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.discourse.links import TOPIC, topic_key
from whyso.retrieval.sources.discourse.topics import topic_thread
from whyso.retrieval.sources.links import ThreadName
from whyso.retrieval.sources.live import HAD_TOKEN, KIND, Batch, Place, Sync, missing_token
from whyso.retrieval.sources.paging import Paging
from whyso.retrieval.sources.service import (
    Refused,
    Service,
    address_in,
    is_named,
    token_in,
)

Json = dict[str, Any]

_LIST = r"latest|top|new|hot|categories"
_PATH = re.compile(
    rf"(?P<folder>/(?!(?:{_LIST})(?:\.json)?/?$)[\w-]+)??(?:{TOPIC}(?:/\w+)?"
    rf"|/c/(?P<category>[\w%-]+(?:/[\w%-]+){{0,3}}?)(?:/(?:none|all))?(?:/l/\w+)?|/(?:{_LIST}))?"
    r"(?:\.json)?/?"
)
_POSTS_A_REQUEST = 100
_MUTED = 0


@dataclass(frozen=True)
class DiscoursePlace(Place):
    """A whole forum, one `category` with those inside it, or one `topic`."""

    addresses = "a Discourse forum or category"
    kind = "discourse"

    site: str  # with the folder in which the forum is installed, if it has one
    category: str = ""  # as its address names it, such as `ideas/6`
    topic: int | None = None

    @classmethod
    def at_url(cls, url: SplitResult) -> Self | None:
        page = _PATH.fullmatch(url.path)
        if not page or url.netloc.removeprefix("www.") in ("github.com", "gitlab.com"):
            return None
        site = f"{url.scheme}://{url.netloc}{page['folder'] or ''}"
        return cls(site, page["category"] or "", int(page["topic"]) if page["topic"] else None)

    @property
    def forum(self) -> str:
        return self.site.partition("://")[2].lower()

    @property
    def name(self) -> str:
        return self.location.partition("://")[2]

    @property
    def location(self) -> str:
        if self.topic:
            return f"{self.site}/t/{self.topic}"
        return f"{self.site}/c/{self.category}" if self.category else self.site

    @property
    def is_one_thread(self) -> bool:
        return bool(self.topic)

    @property
    def key_prefix(self) -> ThreadName | None:
        return None if self.topic or self.category else ThreadName(self.forum, f"{self.forum}/t")

    @property
    def is_certain(self) -> bool:
        return bool(self.topic) or self.category.rpartition("/")[2].isdecimal()

    @property
    def is_set_up(self) -> bool:
        site, named = urlsplit(self.site), address_in("DISCOURSE_URL")
        if not (named and is_named(site, named)):
            return False
        # The other folders of a host may be other people's.
        page = _PATH.fullmatch(named.path)
        return (page["folder"] if page else named.path) in (None, site.path)

    @property
    def telltale(self) -> str:
        return f"{self.site}/latest.json"

    def recognises(self, headers: Mapping[str, str], body: Json) -> bool:
        return "x-discourse-route" in headers or bool({"topic_list", "error_type"} & body.keys())

    def changes(self, sync: Sync) -> Iterator[Batch]:
        forum = Forum(self, sync)
        with closing(forum.service) as service:
            if sync.last_cursor.get(HAD_TOKEN) and not service.has_token:
                raise missing_token(self, service.advice)
            access = {KIND: self.kind, HAD_TOKEN: service.has_token}
            if self.topic:
                yield Batch([forum.fetch(self.topic)], access)
            else:
                yield from _changes(forum, sync.cursor, access)


class Forum:
    """One forum's API."""

    def __init__(self, place: DiscoursePlace, sync: Sync) -> None:
        key = token_in("DISCOURSE_API_KEY") if place.is_set_up else None
        user = key and token_in("DISCOURSE_API_USERNAME")
        advice = f"set DISCOURSE_URL={place.site}, DISCOURSE_API_KEY and DISCOURSE_API_USERNAME"
        headers = {"Api-Username": user} if user else {}
        self.service = Service(f"{place.site}/", key, advice, sync, "Api-Key", **headers)
        self.place, self._sync = place, sync
        self._list = _list_of(place.category) if place.category else "latest.json"

    def greet(self) -> None:
        self.service.get(self._list)

    def fetch(self, id: int) -> Thread:
        topic = self._topic(id)
        posts = {post["id"]: post for post in topic["post_stream"]["posts"]}
        stream = topic["post_stream"].get("stream")
        missing = [post for post in stream or () if post not in posts]
        more = self._paged_posts(id) if stream is None else self._posts(id, missing)
        posts |= {post["id"]: post for post in more}
        is_whole = self.service.has_spare if stream is None else posts.keys() >= set(missing)
        return self._thread(topic, posts, is_whole=is_whole)

    def listed_thread(self, topic: Json) -> Thread:
        """A topic that will be left out is not fetched."""
        if self._is_restricted(topic) and not self._sync.omissions.keep_restricted:
            return self._thread(topic, {}, is_whole=False)
        return self.fetch(topic["id"])

    def active_since(self, since: str) -> list[Json]:
        """The listed topics with activity then or later, the oldest first."""
        found: dict[int, Json] = {}
        task = f"Listing the topics of {self.place.name}"
        for path in [self._list, *self._muted_lists()]:
            for topics in self._pages(path, since):
                found |= {topic["id"]: topic for topic in topics}
                self._sync.reporter.step(task, len(found), None)
        return sorted(found.values(), key=_bumped)

    def _pages(self, path: str, since: str) -> Iterator[list[Json]]:
        paging = Paging(self.service.api.host)
        for page in count():
            listing = self.service.get(path, page=page, order="activity")["topic_list"]
            topics = listing["topics"]
            kept = ("id", "title", "category_id", "created_at", "bumped_at", "last_posted_at")
            yield [{name: t.get(name) for name in kept} for t in topics if _bumped(t) >= since]
            # A pinned topic comes first, however old it is.
            has_passed = any(_bumped(t) < since and not _is_pinned(t) for t in topics)
            if has_passed or not listing.get("more_topics_url"):
                return
            paging.turn(topic["id"] for topic in topics)

    def _muted_lists(self) -> Iterator[str]:
        """A list leaves out the categories that the forum, or the key's user, has muted."""
        own = self.place.category.rpartition("/")[2]
        for category in self._categories.values():
            parent = self._categories.get(category.get("parent_category_id") or 0, {})
            is_inside = not own or own in (str(parent.get("id")), parent.get("slug"))
            if is_inside and category.get("notification_level") == _MUTED:
                yield _list_of(f"{category['slug'] or 'category'}/{category['id']}")

    def _topic(self, id: int) -> Any:
        try:
            with gone_if_missing():
                return self.service.get(f"t/{id}.json")
        except Refused as error:
            if error.status != 403:
                raise
            self.greet()  # A key that is refused gets the same status as a private topic.
            raise Gone(str(error)) from error

    def _posts(self, id: int, missing: list[int]) -> Iterator[Json]:
        while missing and self.service.has_spare:
            asked = {"post_ids[]": missing[:_POSTS_A_REQUEST]}
            posts = self.service.get(f"t/{id}/posts.json", **asked)["post_stream"]["posts"]
            yield from posts
            # A forum may send fewer than were asked for, or none if they have just been deleted.
            done = {post["id"] for post in posts} & {*missing} or {*asked["post_ids[]"]}
            missing = [post for post in missing if post not in done]

    def _paged_posts(self, id: int) -> Iterator[Json]:
        """From 10,000 posts on, a topic does not list their ids."""
        reached = 0
        for page in takewhile(lambda _: self.service.has_spare, count(2)):
            try:
                with gone_if_missing():
                    posts = self.service.get(f"t/{id}.json", page=page)["post_stream"]["posts"]
            except Gone:
                return
            # Newer versions give the last page again in place of one past the end.
            if (last := max((post["post_number"] for post in posts), default=0)) <= reached:
                return
            yield from posts
            reached = last

    def _thread(self, topic: Json, posts: Mapping[int, Json], *, is_whole: bool) -> Thread:
        return topic_thread(
            topic,
            posts.values(),
            self.place.site,
            self._sync.omissions,
            is_whole=is_whole,
            in_restricted_category=self._is_restricted(topic),
        )

    def _is_restricted(self, topic: Json) -> bool:
        """Without a key, all that can be seen is public."""
        if not (self.service.has_token and (id := topic.get("category_id"))):
            return False
        if id not in self._categories:  # A forum with many categories does not list them all.
            self._categories[id] = self.service.get(f"c/{id}/show.json")["category"]
        return bool(self._categories[id]["read_restricted"])

    @cached_property
    def _categories(self) -> dict[int, Json]:
        try:
            listed = self.service.get("site.json").get("categories", ())
        except Refused as error:
            if error.status >= 500:
                raise
            return {}  # A key with narrow scopes may be refused this.
        return {category["id"]: category for category in listed}


def _changes(forum: Forum, cursor: Json, access: Json) -> Iterator[Batch]:
    # A first key shows topics and whispers that were hidden until now, however old they are.
    sees_more = access[HAD_TOKEN] and cursor.get(HAD_TOKEN) is False
    reached = "" if sees_more else cursor.get("bumped", "")
    topics = forum.active_since(reached)
    yield Batch(cursor=access | {"bumped": reached})
    backlog = Backlog(cursor, forum.greet)

    def fetched(topics: list[Json]) -> Iterator[Batch]:
        for topic in topics:
            key = topic_key(forum.place.forum, topic["id"])
            thread = backlog.attempt(key, partial(forum.listed_thread, topic))
            yield backlog.batch([thread], {"bumped": _bumped(topic)})

    for key in backlog.earlier:
        yield backlog.batch([backlog.attempt(key, partial(forum.fetch, int(key.split("/")[-1])))])
    yield from fetched(topics)
    if topics and not reached:
        # A topic that rose to the first page meanwhile was missed, and would look deleted.
        latest = forum.active_since(_bumped(topics[-1]))
        yield from fetched([topic for topic in latest if topic not in topics[-len(latest) :]])


def _list_of(category: str) -> str:
    """Its own page may be set to show only the top topics, and its list to have another order."""
    return f"c/{category}/l/latest.json"


def _bumped(topic: Json) -> str:
    return utc(topic.get("bumped_at") or topic.get("last_posted_at") or topic["created_at"]) or ""


def _is_pinned(topic: Json) -> bool:
    return bool(topic.get("pinned") or topic.get("pinned_globally"))
