"""The sentences that may show how a thread ended, and what the record says around them."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from whyso.agents.positions import positions_in
from whyso.records import Post, Quote, Thread
from whyso.retrieval.sources.links import references
from whyso.retrieval.store import Store
from whyso.text.words import words

Features = dict[str, float]

_POSTS_BEFORE, _POSTS_AFTER = 3, 1  # the closing
_FIRST_SENTENCES, _LAST_SENTENCES = 4, 3  # of a post
_MOST_OBJECTIONS = 2
_LONGEST_TEXT = 400  # characters
_GRACE = 1 / 48  # of a day: people often close first, and explain a few minutes later
_SPANS_OF_TIME = {"hour": 1 / 24, "days": 3, "month": 45, "months": 300}

# What stands in a sentence for the things that differ from project to project.
OWN_THREAD, OTHER_THREAD = "#1", "other/repo#1"
_STAND_INS = {
    "abc1234": re.compile(
        r"(?:\bhttps?://\S{1,200}/commits?/|\b(?=[a-f]{0,39}\d))[0-9a-f]{7,40}\b"
    ),
    "https://link": re.compile(r"\bhttps?://\S+"),
    "@you": re.compile(r"(?<!\w)@[\w-]+"),
}


class Clue(NamedTuple):
    quote: Quote | None  # None for a bot's words, which are never quoted
    text: str  # with stand-ins for links and names
    place: Features  # who said it, and when
    naming: Features  # what has become of the threads that it names


class Closing(NamedTuple):
    """All that the model reads of one thread."""

    kind: str
    leanings: Features  # its labels, its `state_reason` and its reviewers' positions
    manner: Features  # who closed it, and after how long a silence
    clues: list[Clue]


def closing_of(store: Store, thread: Thread) -> Closing:
    replies = [post for post in thread.posts[1:] if post.sentences]
    before = [post for post in replies if _days_before_closing(thread, post) > -_GRACE]
    after = replies[len(before) :]
    positions = positions_in(thread)
    places = {post.id: f"last-{n}" for n, post in enumerate(before[::-1][:_POSTS_BEFORE])}
    places |= {post.id: "after" for post in after[:_POSTS_AFTER]}
    # What was said months before the closing is seldom its cause.
    clues = [
        clue
        for post in replies
        if post.id in places and abs(_days_before_closing(thread, post)) <= _SPANS_OF_TIME["month"]
        for clue in _clues_in(store, thread, post, places[post.id])
    ]
    objections = [
        p.quote for p in positions if p.objects and p.quote and p.quote.post not in places
    ]
    clues += [
        _clue(store, thread, quote, quote.text, {"objection": 1})
        for quote in objections[-_MOST_OBJECTIONS:]
    ]
    clues += _bots_last_words(store, thread)
    last = before[-1] if before else thread.posts[0]
    # What was said on closing it does not count as activity.
    earlier = [post for post in before if _days_before_closing(thread, post) > 1]
    manner = [
        f"closer:{_role(thread, thread.closed_by)}",
        f"quiet:{_span(_days_before_closing(thread, last))}",
        f"idle:{_span(_days_before_closing(thread, (earlier or thread.posts[:1])[-1]))}",
        f"replies:{min(len(before), 2)}",
    ]
    leanings = [
        "",
        f"reason:{thread.state_reason}",
        *(f"position:{'against' if p.objects else 'for'}" for p in positions),
        *(f"label:{word}" for label in thread.labels for word in words(label)),
    ]
    return Closing(thread.kind, dict.fromkeys(leanings, 1.0), dict.fromkeys(manner, 1.0), clues)


def phrases_of(text: str) -> Features:
    """A long sentence has many phrases, so each of them counts for less."""
    marked = text.replace(OTHER_THREAD, " _other ").replace(OWN_THREAD, " _own ")
    said = [word[:6] for word in words(marked.replace("n't", " not").replace("?", " _asks "))]
    phrases = {*said, *map(" ".join, pairwise(["^", *said, "$"]))}
    return dict.fromkeys(sorted(phrases), min(1.0, (10 / len(phrases)) ** 0.3))


def project_of(key: str) -> str:
    """A repository's name without its owner, who may have changed; or a Jira project's key."""
    return re.sub(r"[#!-]\d+$", "", key).rpartition("/")[2].lower()


def _clues_in(store: Store, thread: Thread, post: Post, place: str) -> Iterator[Clue]:
    spans = post.sentences
    when = _span(abs(_days_before_closing(thread, post)))
    signs = [place, f"when:{when}", f"by:{_role(thread, post.author)}"]
    signs += ["by:closer"] * (post.author == thread.closed_by) + ["on diff"] * bool(post.path)
    signs += [f"post {sign}" for sign in _naming(store, thread, post.raw)]
    for span in dict.fromkeys((*spans[:_FIRST_SENTENCES], *spans[-_LAST_SENTENCES:])):
        own = ["first"] * (span == spans[0]) + ["last"] * (span == spans[-1])
        quote = thread.quote(post, span)
        yield _clue(store, thread, quote, quote.text, dict.fromkeys([*signs, *own], 1.0))


def _bots_last_words(store: Store, thread: Thread) -> list[Clue]:
    """A bot that closes stale threads says so as it does it."""
    closing = [
        post
        for post in thread.posts
        if post.bot and abs(_days_before_closing(thread, post)) < _GRACE
    ]
    place = {"last-0": 1.0, "when:hour": 1.0}
    return [_clue(store, thread, None, post.raw, place) for post in closing[-1:] if post.date]


def _clue(store: Store, thread: Thread, quote: Quote | None, text: str, place: Features) -> Clue:
    text = text[:_LONGEST_TEXT]
    naming = dict.fromkeys(_naming(store, thread, text), 1.0)
    for start, key in reversed(list(references(text, thread.key))):
        stand_in = OWN_THREAD if project_of(key) == project_of(thread.key) else OTHER_THREAD
        text = text[:start] + stand_in + re.sub(r"^\S*\w", "", text[start:])
    for stand_in, pattern in _STAND_INS.items():
        text = pattern.sub(stand_in, text)
    return Clue(quote, text, place, naming)


def _naming(store: Store, thread: Thread, text: str) -> Iterable[str]:
    def sign(key: str) -> str:
        if project_of(key) != project_of(thread.key):
            return "names:other"
        named = next(map(store.heading, store.find(key)), None)
        return f"names:{named.kind} {named.ending == 'done'}" if named else "names:absent"

    keys = dict.fromkeys(key for _, key in references(text[: 5 * _LONGEST_TEXT], thread.key))
    return sorted(set(map(sign, keys)))


def _role(thread: Thread, person: str | None) -> str:
    if not person:
        return "unknown"
    return "opener" if person == thread.posts[0].author else "other"


def _days_before_closing(thread: Thread, post: Post) -> float:
    if not (post.date and thread.closed):
        return 0.0
    closed, posted = (datetime.fromisoformat(date[:19]) for date in (thread.closed, post.date))
    return (closed - posted).total_seconds() / 86_400


def _span(days: float) -> str:
    return next((name for name, most in _SPANS_OF_TIME.items() if days <= most), "years")
