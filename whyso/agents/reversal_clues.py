"""The places where one of two threads refers to the other, and what a model is told of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from whyso.records import Post, Quote, Thread
from whyso.retrieval.sources.links import references
from whyso.text.words import identifiers, words

# The later thread names the earlier, the earlier names the later, or their titles share a name.
Place = Literal["in_later", "in_earlier", "in_titles"]

# These stand for the other thread of the pair, and for any third one.
THE_OTHER, A_THIRD = "#1", "#2"

LEAST_TITLE_WORDS = 3  # A shorter title is said by chance.
_LAST_POSTS = 3
_LONGEST_SENTENCE = 600  # characters; a longer one is mostly a pasted list or log
_NEAR = 8  # words on each side of the reference
_STEM = 5
_TOKEN = re.compile(r"#[12]\b|[^\W\d_]+|[?,:]")
_REFERENCE = re.compile(r"^\S*\w")


@dataclass(frozen=True)
class Clue:
    place: Place
    text: str  # with THE_OTHER where the reference stood
    quote: Quote | None = None  # None for a title
    opening: bool = True  # it is in a title or a first post, which say what a thread does
    earlier_title: str = ""  # for `in_titles`, with THE_OTHER in place of the shared name


def clues_of(earlier: Thread, later: Thread) -> list[Clue]:
    clues = []
    for quote in later.sentences():
        opening = quote.post == later.posts[0].id
        if text := _marked(quote.text, later, earlier, by_title=opening):
            clues.append(Clue("in_later", text, quote, opening))
    if text := _marked(later.title, later, earlier, by_title=True):
        clues.append(Clue("in_later", text))
    for post in _closing_posts(earlier):
        for quote in (earlier.quote(post, span) for span in post.sentences):
            if text := _marked(quote.text, earlier, later, by_title=False):
                clues.append(Clue("in_earlier", text, quote, opening=False))
    for name in sorted({*identifiers(earlier.title)} & {*identifiers(later.title)}):
        own, newer = (t.title.replace(name, f" {THE_OTHER} ") for t in (earlier, later))
        clues.append(Clue("in_titles", newer, earlier_title=own))
    return clues


def opening_mention(earlier: Thread, later: Thread, clues: Sequence[Clue]) -> Clue | None:
    """Where the later thread's opening names the earlier, if that had been settled by then."""
    if (earlier.closed or "~") > (later.created or ""):
        return None
    return next((c for c in clues if c.place == "in_later" and c.opening and c.quote), None)


def features_of(clue: Clue, later_title: str, titles_alike: float) -> dict[str, float]:
    """`titles_alike` is the cosine of the two threads' titles."""
    features = {clue.place: 1.0, "opening": float(clue.opening), "titles_alike": titles_alike}
    features |= dict(_around(clue.text, clue.place))
    if clue.place == "in_titles":
        return features | dict(_around(clue.earlier_title, "earlier_title"))
    return features | {f"title {token}": 0.5 for token in _tokens(later_title)}


def holds_title(text: str, title: str) -> bool:
    return len(words(title)) >= LEAST_TITLE_WORDS and title in text


def _marked(text: str, home: Thread, other: Thread, *, by_title: bool) -> str | None:
    """The text with marks in place of the threads that it names, if `other` is one of them."""
    if len(text) > _LONGEST_SENTENCE:
        return None
    named = False
    for start, key in reversed(list(references(text, home.key))):
        is_other = key in other.all_keys
        mark = THE_OTHER if is_other else A_THIRD
        text = text[:start] + _REFERENCE.sub(mark, text[start:], count=1)
        named |= is_other
    if by_title and holds_title(text, other.title):
        return text.replace(other.title, f" {THE_OTHER} ")
    return text if named else None


def _closing_posts(thread: Thread) -> list[Post]:
    """The last few posts, and all from after the thread was settled."""
    people = [post for post in thread.posts if not post.bot]
    afterwards = [p for p in people[:-_LAST_POSTS] if (p.date or "") > (thread.closed or "~")]
    return afterwards + people[-_LAST_POSTS:]


def _around(text: str, place: str) -> Iterator[tuple[str, float]]:
    """The words on each side of the reference, where the nearest count most, and pairs of words."""
    tokens = ["^", *_tokens(text)]
    at = tokens.index(THE_OTHER) if THE_OTHER in tokens else 0
    yield from ((f"has {token}", 0.5) for token in tokens[1:])
    for away in range(_NEAR, 0, -1):
        if away < at:
            yield f"{place} before {tokens[at - away]}", away**-0.25
        if at + away < len(tokens):
            yield f"{place} after {tokens[at + away]}", away**-0.25
    near = tokens[max(at - _NEAR, 0) : at + _NEAR]
    yield from ((f"{place} {first} + {second}", 0.7) for first, second in pairwise(near))


def _tokens(text: str) -> list[str]:
    return [token[:_STEM] for token in _TOKEN.findall(text.lower())]
