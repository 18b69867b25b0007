"""Where sources meet: the commits, pull requests, tickets and mails that name each other.

Ties are found when they are asked for, so the order in which sources were added does not matter.
"""

import json
import re
from collections.abc import Iterator
from pathlib import PurePath

from whyso.records import LinkKind, Thread
from whyso.retrieval import keywords
from whyso.retrieval.sources.names import MAIL, is_bare, names_in
from whyso.retrieval.store import Store
from whyso.retrieval.store.threads import IN_REPOSITORY
from whyso.text.words import words

_HASH = re.compile(r"(?<![\w-])(?=[a-f]{0,63}\d)[0-9a-f]{7,64}+\b")
_NUMBERED = re.compile(r"(.+)([#!]\d+)")
_SHORT_HASH = 7
_MOST_NAMES = 100  # of one thread; a pasted list may hold thousands
_MOST_NAMING = 50
_LEAST_TITLE_WORDS = 3  # A shorter title is said by chance.


def in_repository(store: Store) -> frozenset[int]:
    """The commits, the comments in code and the sections of documents."""
    sql = f"SELECT id FROM threads WHERE {IN_REPOSITORY}"
    return store.db.until_changed(sql, lambda: frozenset(store.db.column(sql)))


def named_by(store: Store, id: int) -> dict[int, LinkKind]:
    """The threads of other trackers that this one names, and in which sense."""
    if not _has_other_tracker(store, store.heading(id)):
        return {}
    home = store.thread(id)
    if home.in_repository:
        names = {link.key: link.kind for link in home.links}
    else:
        names = dict.fromkeys(list(dict.fromkeys(_said_in(home)))[:_MOST_NAMES], "mentions")
    found: dict[int, LinkKind] = {}
    for name, other in resolved(store, home, _projects(store, id), list(names)).items():
        if found.get(other, "mentions") == "mentions":
            found[other] = names[name]
    return found


def resolved(store: Store, home: Thread, projects: list[str], names: list[str]) -> dict[str, int]:
    """For each name that `home` says, the one thread of another tracker that it surely stands for.

    `projects` has `host/owner/repo` for each remote of its repository, the main one first.
    """
    mails = _holders_of_mails(store, home, [name for name in names if "@" in name])
    found = {name: mails.get(name) or _thread_named(store, home, projects, name) for name in names}
    return {name: id for name, id in found.items() if id}


def in_repository_naming(store: Store, id: int) -> dict[int, LinkKind]:
    """The commits, comments and documents that name this thread, and in which sense."""
    thread = store.heading(id)
    keys = _keys_of(store, id, thread)
    names = [name for key in keys for name in (key, f"{thread.tracker}/{key}")]
    names += [found[2] for found in filter(None, map(_NUMBERED.fullmatch, keys))]
    naming = store.db.column(
        "SELECT DISTINCT thread FROM json_each(?) CROSS JOIN links ON links.key = value"
        f" CROSS JOIN threads ON threads.id = thread WHERE {IN_REPOSITORY} ORDER BY thread",
        [json.dumps(names)],
    )
    return {other: kind for other in naming if (kind := named_by(store, other).get(id))}


def discussions_naming(store: Store, id: int) -> list[int]:
    """Those of other trackers. The index finds the likely ones, and each is then read."""
    thread = store.heading(id)
    if not _has_other_tracker(store, thread):
        return []
    if thread.kind == "commit":
        saying = keywords.threads_with_prefix(store.db, thread.key[:_SHORT_HASH])
    else:
        link = (thread.url or "").partition("://")[2]
        phrases = [*_keys_of(store, id, thread)[:_MOST_NAMES], *filter(None, [link])]
        saying = [id for each in phrases for id in keywords.threads_saying(store.db, f'"{each}"')]
    headings = {other: store.heading(other) for other in saying}
    elsewhere = [
        o for o, t in headings.items() if t.tracker != thread.tracker and not t.in_repository
    ]
    return [other for other in elsewhere[:_MOST_NAMING] if id in named_by(store, other)]


def holds_title(commit: Thread, thread: Thread) -> bool:
    """Whether the commit's message opens with that thread's title, as a merge's does."""
    title = words(thread.title)
    opening = words(" ".join([commit.title, *(p.raw.partition("\n")[0] for p in commit.posts)]))
    return len(title) >= _LEAST_TITLE_WORDS and f" {' '.join(title)} " in f" {' '.join(opening)} "


def _keys_of(store: Store, id: int, thread: Thread) -> list[str]:
    """A mail thread is also named by the Message-ID of any reply in it."""
    sql = "SELECT fields ->> 'id' FROM posts WHERE thread = ? ORDER BY position"
    mails = store.db.column(sql, [id]) if thread.kind == "mail" else []
    return list(dict.fromkeys([*thread.all_keys, *mails]))


def _holders_of_mails(store: Store, home: Thread, message_ids: list[str]) -> dict[str, int]:
    """The thread of each of these mails. No index has replies, so all are sought in one pass."""
    if not message_ids or home.tracker == MAIL:
        return {}
    rows = store.db.rows(
        "SELECT posts.fields ->> 'id', thread FROM threads CROSS JOIN posts ON thread = threads.id"
        " WHERE tracker = ? AND posts.fields ->> 'id' IN (SELECT value FROM json_each(?))",
        [MAIL, json.dumps(message_ids)],
    )
    return dict(rows)


def _has_other_tracker(store: Store, thread: Thread) -> bool:
    sql = "SELECT 1 FROM threads WHERE tracker < ?1 OR tracker > ?1 LIMIT 1"
    return bool(store.db.value(sql, [thread.tracker]))


def _said_in(thread: Thread) -> Iterator[str]:
    """A bare number is left out: in a discussion it is its own tracker's, or no thread at all."""
    # A mail often repeats all the mails before it, so only its own sentences count.
    is_mail = thread.kind == "mail"
    texts = [q.text for q in thread.sentences()] if is_mail else [p.raw for p in thread.posts]
    text = "\n".join([thread.title, *texts])
    yield from (each.name for each in names_in(text) if not is_bare(each.name))
    yield from _HASH.findall(text)


def _thread_named(store: Store, home: Thread, projects: list[str], name: str) -> int | None:
    if is_bare(name):
        found = _numbered(store, home, projects, name)
    elif _HASH.fullmatch(name):
        found = store.find(name)[:1]  # Two clones have the same commit.
    else:
        found = _linked(store, name) or _keyed(store, home, projects, name)
    is_foreign = len(found) == 1 and store.heading(found[0]).tracker != home.tracker
    return found[0] if is_foreign else None


def _linked(store: Store, name: str) -> list[int]:
    """For `TRACKER/KEY`. Either part may hold slashes, and an export may not name its tracker."""
    keys = [name[slash.end() :] for slash in re.finditer("/", name)] if "." in name else []
    rows = store.db.rows(
        "SELECT threads.id, tracker, threads.key FROM json_each(?1)"
        " CROSS JOIN threads ON threads.key = value"
        " UNION SELECT threads.id, tracker, former_keys.key FROM json_each(?1)"
        " CROSS JOIN former_keys ON former_keys.key = value JOIN threads ON threads.id = thread",
        [json.dumps(keys)],
    )
    named = [id for id, tracker, key in rows if f"{tracker}/{key}".lower() == name.lower()]
    return named or [id for id, tracker, _ in rows if not tracker]


def _keyed(store: Store, home: Thread, projects: list[str], key: str) -> list[int]:
    """A tracker's own projects come first, and `owner/repo#12` is on the forge where it is said."""
    found = {other: store.heading(other).tracker.lower() for other in store.find(key)}
    if not found:
        return []
    if _NUMBERED.fullmatch(key):
        hosts = {project.partition("/")[0] for project in projects}
        hosts |= {home.tracker.lower()} if _NUMBERED.fullmatch(home.key) else set()
        return [other for other, host in found.items() if not hosts or host in {*hosts, ""}]
    is_own_project = key.rpartition("-")[0] == home.key.rpartition("-")[0]
    return [] if is_own_project else list(found)


def _numbered(store: Store, home: Thread, projects: list[str], number: str) -> list[int]:
    """A repository's `#12` is that of its remotes. In a fork, a commit can show it by the title."""
    sql = "SELECT id FROM threads WHERE key LIKE ?"
    found = {other: store.heading(other) for other in store.db.column(sql, [f"%{number}"])}
    # No commit names a thread that was opened on a later day.
    day = (home.closed or "~")[:10]
    found = {other: t for other, t in found.items() if (t.created or "")[:10] <= day}
    paths = {other: t.key.removesuffix(number).lower() for other, t in found.items()}
    for project in projects:
        host = project.partition("/")[0]  # An export may not name its own.
        if own := [
            o for o, t in found.items() if f"{t.tracker.lower() or host}/{paths[o]}" == project
        ]:
            return own
    if not projects:
        folder = PurePath(home.tracker.removesuffix(".git")).name.lower()
        if alike := [other for other, path in paths.items() if path.rpartition("/")[2] == folder]:
            return alike
    return [o for o, t in found.items() if home.kind == "commit" and holds_title(home, t)]


def _projects(store: Store, id: int) -> list[str]:
    """Those of the repository that holds a thread."""
    sources = store.db.column("SELECT source FROM holdings WHERE thread = ?", [id])
    return [
        p.lower() for source in sources for p in store.sources.cursor(source).get("projects", ())
    ]
