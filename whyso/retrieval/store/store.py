"""The record: sources, their threads and posts, and what was mined from them."""

import hashlib
import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from whyso.errors import StoreError
from whyso.progress import Reporter
from whyso.records import Coverage, Post, Rationale, Source, Thread, alias_of
from whyso.retrieval.passages import passages_of
from whyso.retrieval.sources.links import thread_named_by
from whyso.retrieval.store.database import Database
from whyso.text.words import identifier_parts

Effect = Literal["added", "updated", "unchanged"]

_NOT_STORED = {"source", "mined", "problem", "solutions", "posts"}


class Store:
    def __init__(self, home: Path, reporter: Reporter | None = None) -> None:
        self.db = Database(home / "whyso.sqlite", reporter or Reporter())

    def register(self, name: str, location: str, *, live: bool = False) -> int:
        """The id of the source at `location`. A new one is named `name`, or `name-2` if taken."""
        with self.db.transaction():
            if known := self.source_at(location):
                return known
            taken = set(self.db.column("SELECT name FROM sources"))
            names = [name, *(f"{name}-{number}" for number in range(2, len(taken) + 3))]
            return int(
                self.db.value(
                    "INSERT INTO sources (name, location, live) VALUES (?, ?, ?) RETURNING id",
                    [next(name for name in names if name not in taken), location, live],
                )
            )

    def source_at(self, location: str) -> int | None:
        found: int | None = self.db.value("SELECT id FROM sources WHERE location = ?", [location])
        return found

    def source_name(self, source: int) -> str:
        return str(self.db.value("SELECT name FROM sources WHERE id = ?", [source]))

    def sources(self) -> list[Source]:
        rows = self.db.rows(
            "SELECT name, location, live, (SELECT count(*) FROM holdings WHERE source = id), read"
            " FROM sources ORDER BY id"
        )
        return [Source(**dict(zip(Source.model_fields, row, strict=True))) for row in rows]

    def cursor(self, source: int) -> dict[str, Any]:
        """Where reading a live source has got to."""
        return dict(json.loads(self.db.value("SELECT cursor FROM sources WHERE id = ?", [source])))

    def keep_cursor(self, source: int, cursor: dict[str, Any]) -> None:
        self.db.rows("UPDATE sources SET cursor = ? WHERE id = ?", [json.dumps(cursor), source])

    def mark_read(self, source: int) -> None:
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self.db.rows("UPDATE sources SET read = ? WHERE id = ?", [now, source])

    def put(
        self, source: int, threads: Iterable[Thread], *, live: bool = False
    ) -> list[tuple[int, Effect]]:
        """Stores the threads. Only a live tracker's copy may replace a richer one."""
        with self.db.transaction():
            return [self._put(source, thread, live) for thread in threads]

    def remove_source(self, name: str) -> int:
        """Removes a source and the threads that no other holds, and says how many those were."""
        with self.db.transaction():
            self.db.rows("DELETE FROM sources WHERE name = ?", [name])
            self.db.delete_backups()
            return self._remove_unheld()

    def release(self, source: int, threads: Iterable[int]) -> int:
        """Takes threads out of one source, and says how many thereby left the store."""
        with self.db.transaction():
            for id in threads:
                self.db.rows("DELETE FROM holdings WHERE source = ? AND thread = ?", [source, id])
            return self._remove_unheld()

    def remove_thread(self, id: int) -> int:
        with self.db.transaction():
            self.db.rows("DELETE FROM holdings WHERE thread = ?", [id])
            return self._remove_unheld()

    def held_by(self, source: int) -> list[int]:
        return self.db.column("SELECT thread FROM holdings WHERE source = ?", [source])

    def ids(self) -> list[int]:
        return self.db.column("SELECT id FROM threads ORDER BY id")

    def has(self, id: int) -> bool:
        return bool(self.db.value("SELECT 1 FROM threads WHERE id = ?", [id]))

    def find(self, name: str) -> list[int]:
        """The threads that a key, an alias, a link, `#12` or `SOURCE:KEY` names."""
        sql = "SELECT id FROM threads WHERE key = ?"
        if named := thread_named_by(name):
            return self.db.column(sql + " AND tracker IN (?, '')", [named.key, named.tracker])
        if re.fullmatch(r"#\d+", name):
            return self.db.column("SELECT id FROM threads WHERE key LIKE ?", ["%" + name])
        if re.fullmatch(r"mail-[0-9a-f]{8}", name):
            keys = self.db.rows("SELECT id, key FROM threads WHERE key LIKE '%@%'")
            if aliased := [id for id, key in keys if alias_of(key) == name]:
                return aliased
        source, _, key = name.rpartition(":")
        held = "SELECT thread FROM holdings JOIN sources ON source = sources.id WHERE name = ?"
        return self.db.column(sql, [name]) or self.db.column(
            f"{sql} AND id IN ({held})", [key, source]
        )

    def has_project(self, project: str) -> bool:
        """Whether any thread has a key such as `PROJECT-12`."""
        sql = "SELECT 1 FROM threads WHERE key > ?1 || '-' AND key < ?1 || '.' LIMIT 1"
        return bool(self.db.value(sql, [project]))

    def find_one(self, name: str) -> int:
        found = self.find(name.strip())
        if not found:
            raise StoreError(f"{name} is not in the store; `whyso status` lists what is")
        if len(found) > 1:
            choices = (f"{t.source}:{t.key}" for t in map(self.heading, found[:5]))
            raise StoreError(f"{name} names several threads; say which: {', '.join(choices)}")
        return found[0]

    def heading(self, id: int) -> Thread:
        """A thread without its posts."""
        rows = self.db.rows(
            "SELECT fields, (SELECT name FROM holdings JOIN sources ON source = sources.id"
            " WHERE thread = threads.id ORDER BY source) FROM threads WHERE id = ?",
            [id],
        )
        if not rows:
            raise StoreError("a thread was removed while it was being read; try again")
        return Thread(**json.loads(rows[0][0]), source=rows[0][1] or "")

    def thread(self, id: int) -> Thread:
        sql = "SELECT fields, text, raw FROM posts WHERE thread = ? ORDER BY position"
        with self.db.transaction(writes=False):
            rows, heading = self.db.rows(sql, [id]), self.heading(id)
        posts = (Post(**json.loads(fields), text=text, raw=raw) for fields, text, raw in rows)
        return heading.model_copy(update={"posts": tuple(posts)})

    def rationale(self, id: int, miner: str) -> Rationale | None:
        """What this miner found in the thread as it now stands."""
        kept = self.db.value(
            "SELECT rationale FROM mined JOIN threads ON thread = id"
            " WHERE id = ? AND miner = ? AND mined.digest = threads.digest",
            [id, miner],
        )
        return Rationale.model_validate_json(kept) if kept else None

    def edition(self, id: int) -> str:
        """Changes whenever the thread does."""
        return str(self.db.value("SELECT digest FROM threads WHERE id = ?", [id]))

    def keep_rationale(self, id: int, edition: str, miner: str, rationale: Rationale) -> None:
        """Unless the thread has changed since that edition was read."""
        self.db.rows(
            "INSERT OR REPLACE INTO mined SELECT id, digest, ?, ? FROM threads"
            " WHERE id = ? AND digest = ?",
            [miner, rationale.model_dump_json(), id, edition],
        )

    def mined_ids(self, miner: str) -> list[int]:
        return self.db.column(
            "SELECT id FROM mined JOIN threads ON thread = id"
            " WHERE miner = ? AND mined.digest = threads.digest ORDER BY newest DESC",
            [miner],
        )

    def coverage(self) -> Coverage:
        return Coverage(
            threads=self.db.value("SELECT count(*) FROM threads"),
            newest=self.db.value("SELECT max(newest) FROM threads"),
            sources=tuple(self.db.column("SELECT name FROM sources ORDER BY id")),
        )

    def post_count(self) -> int:
        return int(self.db.value("SELECT count(*) FROM posts WHERE NOT bot"))

    def unembedded(self, embedder: str) -> list[tuple[int, str]]:
        """The id and digest of each passage that has no vector from this embedder."""
        return self.db.rows(
            "SELECT id, digest FROM passages WHERE NOT EXISTS"
            " (SELECT 1 FROM vectors WHERE digest = passages.digest AND embedder = ?)"
            " ORDER BY id",
            [embedder],
        )

    def _put(self, source: int, thread: Thread, live: bool) -> tuple[int, Effect]:
        effect: Effect = "added"
        id = self._same_thread(thread)
        if id is not None:
            kept = self.thread(id)
            same = _content_digest(kept) == _content_digest(thread)
            poorer = thread.is_poorer_than(kept)
            effect = "unchanged" if (poorer and not live) or same else "updated"
        if effect != "unchanged":
            id = self._write(id, thread)
        self.db.rows("INSERT OR IGNORE INTO holdings VALUES (?, ?)", [source, id])
        return int(id or 0), effect

    def _same_thread(self, thread: Thread) -> int | None:
        for id in self.db.column("SELECT id FROM threads WHERE key = ?", [thread.key]):
            kept = self.heading(id)
            if kept.tracker and thread.tracker:
                if kept.tracker.lower() == thread.tracker.lower():
                    return int(id)
            # Some exports do not say which tracker they are from.
            elif kept.title == thread.title or _begun_together(kept, thread):
                return int(id)
        return None

    def _write(self, id: int | None, thread: Thread) -> int:
        dates = [thread.closed, *(post.date for post in thread.posts if not post.bot)]
        id = self.db.value(
            "INSERT INTO threads VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE"
            " SET tracker = ?2, digest = ?4, newest = ?5, fields = ?6 RETURNING id",
            [
                id,
                thread.tracker,
                thread.key,
                _content_digest(thread),
                max(filter(None, dates), default=None),
                _fields(thread, _NOT_STORED),
            ],
        )
        for table in ("posts", "links", "passages"):
            self.db.rows(f"DELETE FROM {table} WHERE thread = ?", [id])
        for position, post in enumerate(thread.posts):
            title, fields = "" if position else thread.title, _fields(post, {"text", "raw"})
            self.db.rows(
                "INSERT INTO posts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                [id, position, post.bot, title, fields, post.text, post.raw],
            )
        for link in thread.links:
            self.db.rows("INSERT INTO links VALUES (?, ?, ?)", [id, link.kind, link.key])
        self._index(int(id or 0), thread)
        return int(id or 0)

    def _index(self, id: int, thread: Thread) -> None:
        def add_words(table: str, row: int, text: str) -> None:
            parts = " ".join(identifier_parts(f"{thread.title} {text}"))
            self.db.rows(
                f"INSERT OR REPLACE INTO {table} (rowid, title, text, parts) VALUES (?, ?, ?, ?)",
                [row, thread.title, text, parts],
            )

        passages = list(passages_of(thread))
        for passage in passages:
            row = self.db.value(
                "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
                [id, passage.position, passage.start, passage.end, _digest(passage.titled())],
            )
            add_words("passage_words", row, passage.text)
        paths = dict.fromkeys(post.path for post in thread.posts if post.path)
        add_words("thread_words", id, "\n".join([*(p.text for p in passages), *paths]))

    def _remove_unheld(self) -> int:
        gone = self.db.rows(
            "DELETE FROM threads WHERE id NOT IN (SELECT thread FROM holdings) RETURNING id"
        )
        if gone:
            self.db.rows("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")
            self.db.delete_backups()
        return len(gone)


def _begun_together(one: Thread, other: Thread) -> bool:
    """To the minute. Exports differ in their time zone, so the hour says nothing."""
    first, second = one.created or "", other.created or ""
    return bool(first) and (first[:10], first[14:16]) == (second[:10], second[14:16])


def _fields(record: BaseModel, without: set[str]) -> str:
    """A record as JSON, with the fields that its public JSON leaves out."""
    return json.dumps({name: value for name, value in record if name not in without}, default=dict)


def _content_digest(thread: Thread) -> str:
    posts = (_fields(post, set()) for post in thread.posts)
    return _digest("".join([_fields(thread, _NOT_STORED | {"updated"}), *posts]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
