"""An idea in the form of a thread, whether it was typed, pasted, or is a thread already."""

import re
from typing import NamedTuple

from whyso.errors import WhysoError
from whyso.records import Thread
from whyso.retrieval import keywords
from whyso.retrieval.search import Search
from whyso.retrieval.sources.links import references, thread_named_by
from whyso.retrieval.store import Store
from whyso.text.convert import convert
from whyso.text.words import without_urls, words

_SENTENCES = 40  # of a description; what an idea is has been said by then
_LONGEST_TITLE = 200  # characters; a longer first line is a paragraph
_LONGEST_QUERY = 400  # characters of the description
_MOST_REPEATS = 5  # threads; a sentence that is in more of them is from a template


class Idea(NamedTuple):
    title: str
    description: tuple[str, ...] = ()  # its sentences

    def as_query(self) -> str:
        """In the form of a passage."""
        start = " ".join(self.description)[:_LONGEST_QUERY]
        return f"{self.title}: {start}" if start else self.title

    def without_boilerplate(self, search: Search) -> "Idea":
        """A template's sentences would make every issue that was written in it look alike."""

        def is_own(sentence: str) -> bool:
            holders = keywords.threads_with(search.store.db, sentence[:_LONGEST_QUERY])
            return sum(map(search.covers, holders)) <= _MOST_REPEATS

        return Idea(self.title, tuple(filter(is_own, self.description)))


def idea_in(text: str) -> Idea:
    """A draft's title is its first line, or else its first sentence. `## Problem` is no title."""
    first, _, rest = text.strip().partition("\n")
    is_markup = first.startswith(("<!--", "```", "##")) or not words(first)
    if len(first) <= _LONGEST_TITLE and not is_markup:
        sentences = [first.lstrip("# ").strip(), *_sentences(rest)]
    else:
        sentences = _sentences(text) or [" ".join(text.split())]
    title, *description = map(without_urls, sentences[: _SENTENCES + 1])
    return Idea(title, tuple(description))


def idea_of(thread: Thread) -> Idea:
    opening = (
        post.text[slice(*s)] for post in thread.posts[:1] for s in post.sentences[:_SENTENCES]
    )
    return Idea(thread.title, tuple(map(without_urls, opening)))


def thread_name_in(store: Store, text: str) -> str | None:
    """The text as a thread's name, if it is nothing else. That thread may not be in the store."""
    name = text.strip()
    if not words(name):
        raise WhysoError("the idea is empty")
    if len(name.split()) > 1:
        return name if store.find(name) else None  # A source's name or a file's may hold spaces.
    if name.isdecimal() and not store.find(name):
        return f"#{name}"  # A shell takes #12 for a comment.
    if store.find(name) or thread_named_by(name) or re.fullmatch(r"mail-[0-9a-f]{8}|\S*#\d+", name):
        return name
    if "://" in name:
        raise WhysoError(f"{name} is not a link to a thread; describe the idea in words")
    # UTF-8 is no key, unless the store has a project of that name.
    keys = (key for _, key in references(name.upper(), ""))
    return name if any(store.has_project(key.rpartition("-")[0]) for key in keys) else None


def _sentences(text: str) -> list[str]:
    converted = convert(text, "markdown")
    return [converted.text[slice(*span)] for span in converted.sentences]
