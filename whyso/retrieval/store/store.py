"""The store as the rest of whyso sees it: finds and reads threads, and keeps what was mined."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from whyso.errors import StoreError
from whyso.lazy import LOADING, built_once
from whyso.progress import Reporter
from whyso.records import Coverage, Rationale, Thread, alias_of, is_place
from whyso.retrieval.sources.links import thread_named_by
from whyso.retrieval.store.chores import Chores
from whyso.retrieval.store.conversations import Conversations
from whyso.retrieval.store.corrections import CorrectionRows
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.scrubbing import scrub
from whyso.retrieval.store.sources import Sources
from whyso.retrieval.store.threads import IN_REPOSITORY, outdated_threads, read_heading, read_thread

if TYPE_CHECKING:
    from whyso.retrieval.store.copies import Copies

_COMMIT = re.compile(r"(?:https?://\S+/commits?/)?([0-9a-f]{7,64})")

_UNEMBEDDED = (
    "passages WHERE NOT EXISTS"
    " (SELECT 1 FROM vectors WHERE digest = passages.digest AND embedder = ?)"
)


class Store:
    """Threads come in and go out through `copies`, since each belongs to its sources."""

    def __init__(self, home: Path, reporter: Reporter | None = None) -> None:
        self._reporter = reporter = reporter or Reporter()
        self.db = Database(home / "whyso.sqlite", reporter, on_open=_convert_if_outdated)
        self.sources, self.chores = Sources(self.db), Chores(self.db)
        self.conversations, self.corrections = Conversations(self.db), CorrectionRows(self.db)

    @built_once
    def copies(self) -> "Copies":
        """It needs the converters, which a command that only reads should not wait for."""
        from whyso.retrieval.store.copies import Copies

        return Copies(self.db)

    def scrub(self) -> None:
        """Wipes all traces of the text that has left the store. Call it after a change."""
        self.conversations.redact()
        self.corrections.redact()
        scrub(self.db, self._reporter)

    def ids(self) -> list[int]:
        return self.db.column("SELECT id FROM threads ORDER BY id")

    def has(self, id: int) -> bool:
        return bool(self.db.value("SELECT 1 FROM threads WHERE id = ?", [id]))

    def find(self, name: str) -> list[int]:
        """The threads that a key, an alias, a link, a hash, `#12` or `SOURCE:KEY` names."""
        if named := thread_named_by(name):
            return self._keyed(named.key, "tracker IN (?, '')", named.tracker)
        if re.fullmatch(r"[#!]\d+", name):
            return self.db.column("SELECT id FROM threads WHERE key LIKE ?", ["%" + name])
        if re.fullmatch(r"mail-[0-9a-f]{8}", name):
            keys = self.db.rows("SELECT id, key FROM threads WHERE key LIKE '%@%'")
            if aliased := [id for id, key in keys if alias_of(key) == name]:
                return aliased
        if commit := _COMMIT.fullmatch(name):
            sql = "SELECT id FROM threads WHERE tracker_id >= ?1 AND tracker_id < ?1 || 'g'"
            if found := self.db.column(f"{sql} AND fields ->> 'kind' = 'commit'", [commit[1]]):
                return found
        held = "SELECT thread FROM holdings JOIN sources ON source = sources.id WHERE name = ?"
        # The source's name and the key may both hold colons.
        sources = self.db.column("SELECT name FROM sources WHERE instr(?, name || ':') = 1", [name])
        within = (self._keyed(name[len(s) + 1 :], f"id IN ({held})", s) for s in sources)
        found = self._keyed(name) or next(filter(None, within), [])
        if not found and is_place(name):  # A file may be named without its folders.
            sql = "SELECT id FROM threads WHERE substr(key, -length(?1)) = ?1"
            return self.db.column(sql, [f"/{name}"])
        return found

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
        return read_heading(self.db, id)

    def keys_of(self, ids: Iterable[int]) -> dict[int, str]:
        sql = "SELECT threads.id, threads.key FROM json_each(?) JOIN threads ON threads.id = value"
        return dict(self.db.rows(sql, [json.dumps(list(ids))]))

    def thread(self, id: int) -> Thread:
        return read_thread(self.db, id)

    def rationale(self, id: int, miner: str) -> Rationale | None:
        """What this miner found in the thread as it now stands."""
        kept = self.db.value(
            "SELECT rationale FROM mined JOIN threads ON thread = id"
            " WHERE id = ? AND miner = ? AND mined.digest = threads.digest",
            [id, miner],
        )
        with suppress(ValidationError):  # A damaged result is mined again.
            return Rationale.model_validate_json(kept) if kept else None
        return None

    def edition(self, id: int) -> str:
        """Changes whenever the thread does."""
        return str(self.db.value("SELECT digest FROM threads WHERE id = ?", [id]))

    def keep_rationale(self, id: int, edition: str, miner: str, rationale: Rationale) -> None:
        """Unless the thread has changed since that edition was read, or nothing can be kept."""
        if self.db.is_read_only():
            return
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

    def argued_ids(self, miner: str) -> list[int]:
        """Those of `mined_ids` in which an option has an argument."""
        return self.db.column(
            "SELECT id FROM mined JOIN threads ON thread = id"
            " WHERE miner = ? AND mined.digest = threads.digest AND json_valid(rationale)"
            " AND EXISTS (SELECT 1 FROM json_each(rationale, '$.solutions')"
            " WHERE json_array_length(value, '$.arguments')) ORDER BY newest DESC, id",
            [miner],
        )

    def coverage(self) -> Coverage:
        names = self.db.column("SELECT name FROM sources WHERE NOT incidental ORDER BY id")
        with self.db.decoding("a thread's date or a source's name"):
            return Coverage(
                threads=self.db.value("SELECT count(*) FROM threads"),
                newest=self.db.value("SELECT max(newest) FROM threads"),
                sources=tuple(names),
                in_repository=self.db.value(f"SELECT count(*) FROM threads WHERE {IN_REPOSITORY}"),
            )

    def post_count(self) -> int:
        """Of the discussions. A commit, a comment in code or a section is one post."""
        posts = self.db.value("SELECT count(*) FROM posts WHERE NOT bot")
        return int(posts) - self.coverage().in_repository

    def unembedded(self, embedder: str, after: int = 0, limit: int = -1) -> list[tuple[int, str]]:
        """The id and digest of each passage that has no vector from this embedder."""
        sql = f"SELECT id, digest FROM {_UNEMBEDDED} AND id > ? ORDER BY id LIMIT ?"
        return self.db.rows(sql, [embedder, after, limit])

    def unembedded_count(self, embedder: str) -> int:
        return int(self.db.value(f"SELECT count(*) FROM {_UNEMBEDDED}", [embedder]))

    def _keyed(self, key: str, condition: str = "1", *values: str) -> list[int]:
        """The threads with this key that meet an SQL condition, or else those that once had it."""
        now, once = "key = ?", "id IN (SELECT thread FROM former_keys WHERE key = ?)"
        for has_key in (now, once):
            sql = f"SELECT id FROM threads WHERE {has_key} AND {condition}"
            if found := self.db.column(sql, [key, *values]):
                return found
        return []


def _convert_if_outdated(db: Database, reporter: Reporter) -> None:
    if not db.is_read_only() and outdated_threads(db):
        with LOADING:
            from whyso.retrieval.store.conversion import convert_again

        convert_again(db, reporter)
