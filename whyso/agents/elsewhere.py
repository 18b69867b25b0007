"""The thread that another handed its matter to, where the store lacks it. A mention is not one."""

import re
import shlex

from whyso.agents.fates.clues import project_of
from whyso.records import Elsewhere, Fate, Quote, Thread
from whyso.retrieval.sources.links import references, thread_named_by
from whyso.retrieval.store import Store

# No character of such a link means anything to a shell, a terminal or Markdown.
_LINK = re.compile(r"https?://[A-Za-z0-9.-]{1,100}(?::\d{1,5})?/[\w./-]{1,300}", re.ASCII)
_WORD = re.compile(r"(?<!\S)[^\W\d_]{1,30}[.,:!]?(?!\S)")
_LEAST_WORDS = 2  # beside the link, as in "fixed by": a link alone says nothing of what it is for


def elsewhere_of(store: Store, thread: Thread, fate: Fate, quote: Quote | None) -> Elsewhere | None:
    """`quote` is the sentence that shows the thread's fate."""
    if thread.ending == "open" or fate not in ("superseded", "moved", "done"):
        return None
    originals = [link.key for link in thread.links if link.kind == "duplicates"]
    keys = [*filter(None, [thread.continued_in]), *originals] or _named_by(thread, quote)
    if not keys or any(_is_stored(store, thread, key) for key in keys):
        return None
    url = _linked(thread, keys[0]) or _beside(thread, keys[0])
    return Elsewhere(key=keys[0], url=url, command=url and shlex.join(["whyso", "add", url]))


def _named_by(thread: Thread, quote: Quote | None) -> list[str]:
    """A sentence such as "moved here" has its link only in its post's raw body."""
    if not quote or quote.text.endswith("?") or len(_WORD.findall(quote.text)) < _LEAST_WORDS:
        return []
    post = next(post for post in thread.posts if post.id == quote.post)
    text = post.raw if len(post.sentences) == 1 else quote.text
    # In Jira a name such as UTF-8 reads like a key, so another project's needs a link.
    return [
        key
        for _, key in references(text, thread.key)
        if "#" in key or project_of(key) == project_of(thread.key) or _linked(thread, key)
    ]


def _is_stored(store: Store, thread: Thread, key: str) -> bool:
    """An old link may give the repository's former owner."""
    own, _, _ = thread.key.rpartition("#")
    is_own = bool(own) and project_of(key) == project_of(thread.key)
    return bool(store.find(key) or (is_own and store.find(f"{own}#{key.rpartition('#')[2]}")))


def _linked(thread: Thread, key: str) -> str | None:
    """The link to that thread, as someone gave it here. It ends with the thread's number."""
    number = key.replace("!", "#").rpartition("#")[2]
    for post in reversed(thread.posts):
        for link in _LINK.finditer(post.raw):
            site, found, _ = link[0].rpartition(f"/{number}")
            named = thread_named_by(site + found)
            if named and named.key.lower() == key.lower():
                return site + found
    return None


def _beside(thread: Thread, key: str) -> str | None:
    """Where the thread's own site keeps that key, if the site is GitHub or Jira."""
    repo, _, number = key.rpartition("#")
    guesses = (
        f"{'/'.join((thread.url or '').split('/')[:3])}/{repo}/issues/{number}",
        (thread.url or "").replace(thread.key, key),
    )
    fitting = (url for url in guesses if thread_named_by(url) == (thread.tracker, key))
    return next(filter(_LINK.fullmatch, fitting), None)
