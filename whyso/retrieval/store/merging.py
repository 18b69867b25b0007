"""Puts the copies of one thread together, so that nothing is lost and nothing deleted returns.

An export may lack a comment because the comment was deleted, or because the export is a poor one.
It counts as deleted only if the export is the newer one, and holds the whole list that it was in.
"""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import combinations, permutations
from typing import NamedTuple

from whyso.records import UNKNOWN_AUTHOR, Post, PostList, Thread
from whyso.retrieval.sources.links import links_in
from whyso.retrieval.sources.posts import FIELD_PREFIX, with_posts
from whyso.retrieval.store.identity import clock_difference, to_the_minute
from whyso.retrieval.store.pairing import counterparts, has_own_id
from whyso.text.words import words

# A post's list shows in its id, or in the end of its link.
_LISTS: dict[PostList, re.Pattern[str]] = {
    "worklog": re.compile(r"^worklog-"),
    "diff_comments": re.compile(r"^review-\d+-|#(?:discussion_r|r\d)"),
    "reviews": re.compile(r"^review-|#pullrequestreview"),
}
_SUMMER_TIME = timedelta(hours=1)


class Copy(NamedTuple):
    """One source's copy of a thread."""

    thread: Thread
    source: int
    turn: int  # Of two copies that are equally new, the one that changed last has the higher turn.
    keeps_restricted: bool


def merged(copies: Sequence[Copy]) -> tuple[Thread, list[Copy]]:
    """The thread to show, and the copies without what was since deleted, restricted or edited."""
    if len(copies) == 1:
        return copies[0].thread, list(copies)
    times = _times([copy.thread for copy in copies])
    # A copy that names its tracker has exact times and ids, so it wins a tie.
    order = sorted(
        range(len(copies)), key=lambda n: (times[n], bool(copies[n].thread.tracker), copies[n].turn)
    )
    copies, times = [copies[n] for n in order], [times[n] for n in order]
    gone: list[set[str]] = [set() for _ in copies]
    for own, other in permutations(range(len(copies)), 2):
        if times[other] >= times[own]:
            gone[own] |= _withheld_by(copies[other].thread, copies[own].thread)
        if other > own:
            gone[own] |= _deleted_in(copies[other], copies[own].thread, times[other] > times[own])
    pruned = [
        copy._replace(thread=_without(copy.thread, ids))
        for copy, ids in zip(copies, gone, strict=True)
    ]
    for own, other in combinations(range(len(copies)), 2):
        # The copies of a decision record are readings of one file, so the last is the newest.
        if times[other] > times[own] or copies[own].thread.kind == "record":
            edited = _with_edits_of(pruned[other].thread, pruned[own].thread)
            pruned[own] = pruned[own]._replace(thread=edited)
    shown = pruned[0].thread
    for place, copy in enumerate(pruned[1:], 1):
        if copy.thread != shown:
            shown = _overlaid(shown, copy.thread, is_newer=times[place] > times[place - 1])
    return shown, pruned


def merged_in_order(threads: Sequence[Thread], *, keeps_restricted: bool = False) -> Thread:
    """One thread from exports of it that were read one after another."""
    return merged([Copy(each, 0, turn, keeps_restricted) for turn, each in enumerate(threads)])[0]


def as_of(thread: Thread) -> str:
    """The latest time that the copy knows of, or "" if it has no dates."""
    dates = [thread.updated, thread.closed, *(post.date for post in thread.posts)]
    return max(filter(None, dates), default="")


def _times(threads: list[Thread]) -> list[datetime]:
    """How new each copy is, by one clock. A CSV gives its times in minutes, and in local time."""
    exact = next((thread for thread in threads if thread.tracker), threads[0])
    characters = 19 if all(thread.tracker for thread in threads) else 16

    def time_of(thread: Thread) -> datetime:
        if not (date := as_of(thread)):
            return datetime.min
        ahead = clock_difference(thread, exact) or timedelta()
        return datetime.fromisoformat(date[:characters]) - ahead

    return list(map(time_of, threads))


def _withheld_by(judge: Thread, thread: Thread) -> set[str]:
    """The posts that `thread` holds as public, and that `judge` shows not to be."""
    restricted = {post.id for post in judge.posts if post.restricted}
    pairs = counterparts(thread, judge) if restricted else {}
    hidden = {*judge.withheld, *(id for id, post in pairs.items() if post.id in restricted)}
    return {
        post.id
        for post in thread.posts[1:]
        if post.id in hidden and not post.restricted and (has_own_id(post) or post.id in pairs)
    }


def _deleted_in(judge: Copy, thread: Thread, is_newer: bool) -> set[str]:
    """The posts of `thread` that the later copy `judge` would have if they were still there."""
    if not judge.thread.complete:
        return set()
    pairs, known_until = counterparts(thread, judge.thread), as_of(judge.thread)
    ahead = clock_difference(thread, judge.thread) or timedelta()

    def would_have(post: Post) -> bool:
        if post.restricted and not judge.keeps_restricted:
            return False
        # An export that has every comment may still have been made without the custom fields.
        if post.id.startswith(FIELD_PREFIX) or _list_of(post) not in judge.thread.complete:
            return False
        if not (post.date and known_until):
            return is_newer
        return to_the_minute(post.date) - ahead <= to_the_minute(known_until)

    return {post.id for post in thread.posts[1:] if post.id not in pairs and would_have(post)}


def _list_of(post: Post) -> PostList:
    names = f"{post.id} {post.url or ''}"
    return next((name for name, sign in _LISTS.items() if sign.search(names)), "comments")


def _without(thread: Thread, ids: set[str]) -> Thread:
    return _holding(thread, tuple(post for post in thread.posts if post.id not in ids))


def _with_edits_of(newer: Thread, thread: Thread) -> Thread:
    """The thread without the words that an edit has taken out, since they may have been a secret.

    An edit that only adds words stays the newer copy's own, and goes when that copy does.
    """
    pairs = counterparts(thread, newer)

    def edited(post: Post) -> Post:
        now = pairs.get(post.id, post)
        if not now.raw.strip() or (now.restricted and not post.restricted):
            return post
        # A raw body also has the addresses of its links, but only one markup's can be compared.
        bodies = (post.raw, now.raw) if post.markup == now.markup else (post.text, now.text)
        return _with_body_of(now, post) if _has_lost_words(*bodies) else post

    if newer.title != newer.key and _has_lost_words(thread.title, newer.title):
        thread = thread.model_copy(update={"title": newer.title})
    return _holding(thread, tuple(map(edited, thread.posts)))


def _has_lost_words(before: str, after: str) -> bool:
    return before != after and not set(words(after)).issuperset(words(before))


def _with_body_of(edited: Post, post: Post) -> Post:
    """An export that lacks the post's id and link does not take those away."""
    body = ("text", "raw", "markup", "sentences", "quoted", "bot")
    return post.model_copy(update={name: getattr(edited, name) for name in body})


def _holding(thread: Thread, posts: tuple[Post, ...]) -> Thread:
    """The thread with these posts, and without the links that only its former posts made."""
    if posts == thread.posts:
        return thread
    from_posts = set(links_in(thread))
    return with_posts(thread, posts, [link for link in thread.links if link not in from_posts])


def _overlaid(older: Thread, later: Thread, *, is_newer: bool) -> Thread:
    """All that either copy holds. Where they differ the later wins, unless it merely knows less."""
    pairs = counterparts(older, later)
    paired = {post.id for post in pairs.values()}
    posts: dict[str, Post] = {}
    for post in (
        *(_better(p, pairs[p.id], is_newer) if p.id in pairs else p for p in older.posts),
        *(post for post in later.posts if post.id not in paired),
    ):
        # Two posts that are named by their places in different exports may have the same name.
        while post.id in posts:
            post = post.model_copy(update={"id": f"{post.id}-0"})
        posts[post.id] = post

    named = later if later.tracker or not older.tracker else older
    keys = (older.key, later.key, *older.former_keys, *later.former_keys)
    # An export without resolutions says "closed" of a thread that was fixed or turned down.
    knows_less = not later.state or (
        later.ending == "closed" and older.ending in ("done", "dropped")
    )
    settled = older if knows_less else later
    heading = {
        "key": named.key,
        "tracker": named.tracker,
        "kind": named.kind,
        "url": named.url or older.url or later.url,
        "tracker_id": later.tracker_id or older.tracker_id,
        "former_keys": tuple(key for key in dict.fromkeys(keys) if key != named.key),
        # An export without titles has each key in its title's place.
        "title": older.title if later.title == later.key else later.title,
        "state": settled.state,
        "ending": settled.ending,
        "closed": _closed(older, later, settled),
        "versions": later.versions or older.versions,
        "labels": later.labels or older.labels,
        **_closing(older, settled),
        "wordless_reviews": _wordless_reviews(older, later),
        "bug": later.bug or older.bug,
        "updated": named.updated or older.updated or later.updated,
        "complete": tuple(dict.fromkeys((*later.complete, *older.complete))),
    }
    return with_posts(
        later.model_copy(update=heading), posts.values(), [*older.links, *later.links]
    )


def _closing(older: Thread, settled: Thread) -> dict[str, str | None]:
    """What the older copy says of the closing holds, unless it was reopened or closed anew."""
    is_same = settled.ending != "open" and _is_same_closing(older, settled)
    return {
        name: getattr(settled, name) or (getattr(older, name) if is_same else None)
        for name in ("state_reason", "closed_by", "closing_commit")
    }


def _is_same_closing(older: Thread, later: Thread) -> bool:
    if not (older.closed and later.closed):
        return True
    ahead = clock_difference(older, later) or timedelta()
    return abs(to_the_minute(older.closed) - ahead - to_the_minute(later.closed)) <= _SUMMER_TIME


def _wordless_reviews(older: Thread, later: Thread) -> tuple[Post, ...]:
    """They are paired by who and when, since gh's export gives them no ids."""
    reviews = (*older.wordless_reviews, *later.wordless_reviews)
    return tuple({(post.author, post.date): post for post in reviews}.values())


def _closed(older: Thread, later: Thread, settled: Thread) -> str | None:
    if settled.ending == "open":
        return settled.closed
    is_more_exact = older.tracker and not later.tracker and older.ending == later.ending
    return (is_more_exact and older.closed) or settled.closed or older.closed


def _better(older: Post, later: Post, is_newer: bool) -> Post:
    """One of two versions of a post. The older stays if it can, since quotes' ids depend on it."""
    is_poorer = _detail(later) < _detail(older)
    if not later.raw.strip():
        best = older
    elif _detail(later) > _detail(older) or (later.markup == older.markup and not is_poorer):
        best = later
    elif is_newer and words(later.text) != words(older.text):
        best = _with_body_of(later, older)
    else:
        best = older
    return best.model_copy(
        update={
            "restricted": older.restricted or later.restricted,
            "association": later.association or older.association,
            "verdict": later.verdict or older.verdict,
        }
    )


def _detail(post: Post) -> tuple[bool, ...]:
    return has_own_id(post), bool(post.url), bool(post.date), post.author != UNKNOWN_AUTHOR
