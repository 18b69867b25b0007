"""Which post in one copy of a thread is which post in another."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from datetime import timedelta

from whyso.records import Post, Thread
from whyso.retrieval.store.identity import clock_difference, to_the_minute
from whyso.text.words import words

# A CSV gives a custom field's name where other exports give its number.
_NAMED_BY_PLACE = re.compile(r"(?:comment|review)-[\d-]+|customfield_\D.*")
_HOUR = timedelta(hours=1)

# What a post is known by, given how far its copy's clock runs ahead. None if the post lacks it.
_Mark = Callable[[Post, timedelta], Hashable | None]


def has_own_id(post: Post) -> bool:
    """False if its export gave it no id, so that it is named by its place, which may shift."""
    return not _NAMED_BY_PLACE.fullmatch(post.id)


def counterparts(one: Thread, other: Thread) -> dict[str, Post]:
    """By the id of a post of `one`, the same post in `other`, for those that both have."""
    ids = {post.id: post for post in other.posts if has_own_id(post)}
    found = {post.id: ids[post.id] for post in one.posts if post.id in ids}
    ahead = clock_difference(one, other) or timedelta()
    # The surest marks come first. Summer time may have begun or ended since the thread did.
    marks: list[tuple[_Mark, timedelta]] = [(_time_and_words, ahead), (_words, ahead)]
    marks += [(_time, ahead + shift) for shift in (timedelta(), _HOUR, -_HOUR)]
    for mark, lead in marks:
        taken = {post.id for post in found.values()}
        # Two posts that both have ids of their own are the same only if those ids are.
        waiting: dict[tuple[Hashable, bool], deque[Post]] = defaultdict(deque)
        for post in other.posts[1:]:
            if post.id not in taken and (sign := mark(post, timedelta())):
                waiting[sign, has_own_id(post)].append(post)
        for post in one.posts[1:]:
            if post.id not in found and (sign := mark(post, lead)):
                fitting = waiting[sign, False] or (not has_own_id(post) and waiting[sign, True])
                if fitting:
                    found[post.id] = fitting.popleft()
    return found


def _time(post: Post, ahead: timedelta) -> Hashable | None:
    return to_the_minute(post.date) - ahead if post.date else None


def _words(post: Post, _: timedelta) -> Hashable | None:
    return tuple(words(post.text or post.raw))


def _time_and_words(post: Post, ahead: timedelta) -> Hashable | None:
    return _time(post, ahead), _words(post, ahead)
