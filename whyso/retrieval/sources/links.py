"""The other threads that a thread names, and in which sense."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import filterfalse
from string import digits
from typing import NamedTuple

from whyso.records import DESCRIPTION, Link, Post, Thread
from whyso.retrieval.sources import kinds
from whyso.retrieval.sources.malformed import MALFORMED
from whyso.text.convert import without_code
from whyso.text.pasted import is_numbered_frame

_FILLER = r"[\s:,(\[]*(?:(?:the|PR|pull request|issue|https?://\S{0,120}/)[\s:]*){0,4}$"
_CONTINUED = re.compile(
    r"\b(?:in favou?r of|super[sc]eded (?:by|in)|replaced by|obsoleted by|subsumed by"
    r"|continued? in|continuing in|picked up in|(?:moved|moving) (?:this )?to"
    r"|(?:included|merged|folded|incorporated) (?:in|into|via|as part of))" + _FILLER,
    re.IGNORECASE,
)
_DUPLICATES = re.compile(r"\bdup(?:e|licate)? of" + _FILLER, re.IGNORECASE)
_FIXES = re.compile(r"\b(?:fix(?:es)?|closes?|resolves?)" + _FILLER, re.IGNORECASE)
_DOUBT = re.compile(r"\?|\b(?:not|if|unless|maybe|perhaps)\b|n't\b", re.IGNORECASE)
_NUMBER = re.compile(r"[#!]\d+")
_LAST_POSTS = 3
_LONGEST_LINK = 1000

# The tracker of a thread that is a file, such as a decision record, is this and the file's folder.
FOLDER = "folder:"


class ThreadName(NamedTuple):
    tracker: str
    key: str


class Links(ABC):
    """How the threads of one kind of source are named, in a URL and in running text."""

    mention: re.Pattern[str]  # finds the words that may name a thread

    @abstractmethod
    def thread_at(self, url: str) -> ThreadName | None:
        """The thread that the URL leads to, or None if the URL is not of this kind."""

    @abstractmethod
    def key_of(self, mention: re.Match[str], own_key: str) -> str | None:
        """The key that a mention stands for in the thread `own_key`, or None if it names none."""


def thread_named_by(url: str) -> ThreadName | None:
    """The thread that a link to it, or to one of its comments, stands for."""
    return next(filter(None, (kind.thread_at(url) for kind in _kinds())), None)


def links_in(thread: Thread) -> Iterator[Link]:
    people = [post for post in thread.posts if not post.bot]
    # Only an unfinished thread's last words can say where it went on.
    unfinished = thread.ending in ("dropped", "closed")
    last = {post.id for post in people[-_LAST_POSTS:]}
    closing = {
        p.id for p in people[1:] if unfinished and (p.id in last or _on_closing_day(thread, p))
    }
    for _, key in references(thread.title, thread.key):
        yield Link(kind="mentions", key=key)
    for post in people:
        unsaid = cache(partial(_unsaid_numbers, post))
        for line in filterfalse(is_numbered_frame, _lines_of(post)):
            for start, key in references(line, thread.key):
                if (number := _NUMBER.match(line, start)) and number[0] in unsaid():
                    continue
                if _is_in_a_mirror(line[start : start + _LONGEST_LINK], thread):
                    continue
                before = line[max(0, start - 120) : start]
                sure = not _DOUBT.search(re.split(r"[.!?] ", before)[-1]) and line[0] != ">"
                if sure and post.id in closing and _CONTINUED.search(before):
                    yield Link(kind="continued_in", key=key)
                elif sure and post.id in closing and _DUPLICATES.search(before):
                    yield Link(kind="duplicates", key=key)
                elif sure and post.id == DESCRIPTION and _FIXES.search(before):
                    yield Link(kind="fixes", key=key)
                else:
                    yield Link(kind="mentions", key=key)


def references(text: str, own_key: str) -> Iterator[tuple[int, str]]:
    """Where the text names another thread of the kind of tracker that `own_key` is from."""
    found = [(mention, kind) for kind in _kinds() for mention in kind.mention.finditer(text)]
    end = 0
    for mention, kind in sorted(found, key=lambda each: (each[0].start(), -each[0].end())):
        # A key that is only a part of a longer mention, such as a link, names nothing itself.
        if mention.start() < end:
            continue
        end = mention.end()
        if (key := kind.key_of(mention, own_key)) and key != own_key:
            yield mention.start(), key


@cache
def _kinds() -> list[Links]:
    return [kind() for kind in kinds.classes("links")]


def _is_in_a_mirror(mention: str, thread: Thread) -> bool:
    """Whether it links to a project of the same name on another site, which numbers its own way."""
    named = thread_named_by(mention) if thread.tracker else None
    if not named or named.tracker.lower() == thread.tracker.lower():
        return False
    return named.key.rstrip(digits)[:-1].lower() == thread.key.rstrip(digits)[:-1].lower()


def _unsaid_numbers(post: Post) -> set[str]:
    """Those such as `#12` that stand only in code, or in what the page hides. They link nothing."""
    numbers = set(_NUMBER.findall(post.raw))
    numbers -= {number for span in post.sentences for number in _NUMBER.findall(post.text, *span)}
    if numbers:  # Most are in a sentence, so few posts are converted a second time.
        with suppress(*MALFORMED):  # An older store may hold a body that the converter refuses.
            numbers -= set(_NUMBER.findall(without_code(post.raw, post.markup)))
    return numbers


def _lines_of(post: Post) -> list[str]:
    # A mail often repeats all the mails before it, so only its own sentences count.
    if post.markup == "mail":
        return [post.text[start:end] for start, end in post.sentences]
    return (post.text if post.markup == "relay" else post.raw).splitlines()


def _on_closing_day(thread: Thread, post: Post) -> bool:
    return bool(post.date and thread.closed and post.date[:10] == thread.closed[:10])
