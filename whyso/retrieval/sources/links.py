"""The other threads that a thread names, and in which sense."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whyso.records import DESCRIPTION, Link, Post, Thread

_REFERENCE = re.compile(
    r"\b(?P<jira>[A-Z][A-Z0-9_]+-\d+)\b"
    r"|https?://[^/\s]+/(?P<repo>[\w.-]+/[\w.-]+)/(?:issues|pull|discussions)/(?P<linked>\d+)"
    r"|(?<![\w&/.-])(?P<named>[\w.-]+/[\w.-]+)?#(?P<number>\d+)\b"
)
_FILLER = r"[\s:,(\[]*(?:(?:the|PR|pull request|issue|https?://\S*/)[\s:]*)*$"
_CONTINUED = re.compile(
    r"\b(?:in favou?r of|super[sc]eded (?:by|in)|replaced by|obsoleted by|subsumed by"
    r"|continued? in|continuing in|picked up in|(?:moved|moving) (?:this )?to"
    r"|(?:included|merged|folded|incorporated) (?:in|into|via|as part of))" + _FILLER,
    re.IGNORECASE,
)
_DUPLICATES = re.compile(r"\bdup(?:e|licate)? of" + _FILLER, re.IGNORECASE)
_FIXES = re.compile(r"\b(?:fix(?:es)?|closes?|resolves?)" + _FILLER, re.IGNORECASE)
_DOUBT = re.compile(r"\?|\b(?:not|if|unless|maybe|perhaps)\b|n't\b", re.IGNORECASE)
_LAST_POSTS = 3
_GITHUB_URL = re.compile(r"https?://([^/]+)/([^/]+/[^/]+)/(?:issues|pull|discussions)/(\d+)\b")
_JIRA_URL = re.compile(r"https?://([^?#]+?)/(?:browse|projects/\w+/issues)/([A-Za-z]\w*-\d+)\b")


class ThreadName(NamedTuple):
    tracker: str
    key: str


def thread_named_by(url: str) -> ThreadName | None:
    """The thread that a link to it, or to one of its comments, stands for."""
    if jira := _JIRA_URL.match(url):
        return ThreadName(jira[1], jira[2].upper())
    if github := _GITHUB_URL.match(url):
        return ThreadName(github[1].removeprefix("www."), f"{github[2]}#{github[3]}")
    return None


def links_in(thread: Thread) -> Iterator[Link]:
    people = [post for post in thread.posts if not post.bot]
    # Only an unfinished thread's last words can say where it went on.
    unfinished = thread.ending in ("dropped", "closed")
    closing = [post for post in people[1:] if unfinished and _near_close(thread, post, people)]
    for _, key in references(thread.title, thread.key):
        yield Link(kind="mentions", key=key)
    for post in people:
        body = post.text if post.markup == "relay" else post.raw
        for line in body.splitlines():
            for start, key in references(line, thread.key):
                before = line[max(0, start - 120) : start]
                sure = not _DOUBT.search(re.split(r"[.!?] ", before)[-1]) and line[0] != ">"
                if sure and post in closing and _CONTINUED.search(before):
                    yield Link(kind="continued_in", key=key)
                elif sure and post in closing and _DUPLICATES.search(before):
                    yield Link(kind="duplicates", key=key)
                elif sure and post.id == DESCRIPTION and _FIXES.search(before):
                    yield Link(kind="fixes", key=key)
                else:
                    yield Link(kind="mentions", key=key)


def references(text: str, own_key: str) -> Iterator[tuple[int, str]]:
    """Where the text names another thread of the kind of tracker that `own_key` is from."""
    own_repo = own_key.rpartition("#")[0]
    for match in _REFERENCE.finditer(text):
        if bool(match["jira"]) == ("#" in own_key):
            continue
        repo = match["repo"] or match["named"] or own_repo
        key = match["jira"] or f"{repo}#{match['linked'] or match['number']}"
        if key != own_key:
            yield match.start(), key


def _near_close(thread: Thread, post: Post, people: list[Post]) -> bool:
    on_the_day = bool(post.date and thread.closed and post.date[:10] == thread.closed[:10])
    return on_the_day or post in people[-_LAST_POSTS:]
