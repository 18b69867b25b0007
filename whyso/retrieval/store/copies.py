"""Each source owns its copy of a thread. The thread that is shown is put together from them.

Most threads have one copy, or several that are alike. Such a copy is the shown thread itself, and
is not stored a second time.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from whyso.errors import DamagedStore
from whyso.records import DESCRIPTION, Thread
from whyso.retrieval.sources.posts import FIELD_PREFIX
from whyso.retrieval.store.chores import Chores
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.encoding import copy_json, digest
from whyso.retrieval.store.exclusions import Exclusions
from whyso.retrieval.store.identity import same_threads
from whyso.retrieval.store.merging import Copy, merged, merged_in_order
from whyso.retrieval.store.sources import Sources
from whyso.retrieval.store.threads import read_thread, write_thread
from whyso.text.words import words

_PLACES_KEPT = 20


@dataclass
class Intake:
    """One reading of one source: how it is to be stored, and what it has done so far."""

    source: int
    live: bool = False
    full: bool = False
    restores: bool = False  # whether threads that the user removed come back
    # For each thread that was met: its edition before this reading, or None if it is new.
    editions: dict[int, str | None] = field(default_factory=dict)
    met: int = 0  # counts the threads that were kept out too
    restored: int = 0
    removed: int = 0


class Copies:
    def __init__(self, db: Database) -> None:
        self._db, self._sources, self._chores = db, Sources(db), Chores(db)
        self.exclusions = Exclusions(db)

    def held_by(self, source: int) -> list[int]:
        return self._db.column("SELECT thread FROM holdings WHERE source = ?", [source])

    def shown(self, id: int) -> Thread:
        """The thread that its copies make together, which belongs to no one source."""
        return read_thread(self._db, id).model_copy(update={"source": "", "maintainers": ()})

    def of(self, id: int, shown: Thread | None = None) -> list[Copy]:
        """The copies of a thread. `shown` spares reading it, if the caller already has."""
        shown = shown or self.shown(id)
        rows = self._db.rows("SELECT copy, source, turn FROM holdings WHERE thread = ?", [id])
        keeps = self._sources.keeps_restricted
        with self._db.decoding(f"the thread {shown.key}"):
            return [
                Copy(Thread(**json.loads(copy)) if copy else shown, source, turn, keeps(source))
                for copy, source, turn in rows
            ]

    def put(self, intake: Intake, threads: Iterable[Thread]) -> None:
        """Makes these the source's copies of their threads."""
        with self._db.transaction():
            for thread in threads:
                intake.met += 1
                if self._admits(intake, thread):
                    self._put(intake, thread)

    def keep(self, id: int, copy: Copy, shown: Thread) -> None:
        self._db.rows(
            "INSERT INTO holdings (source, thread, copy, turn) VALUES (?1, ?2, ?3, ?4)"
            " ON CONFLICT DO UPDATE SET copy = ?3, turn = ?4",
            [copy.source, id, None if copy.thread == shown else copy_json(copy.thread), copy.turn],
        )

    def release(self, source: int, threads: Iterable[int]) -> int:
        """Takes threads out of one source, and says how many thereby left the store."""
        with self._db.transaction():
            return sum(self._drop_copies(id, {source}) for id in threads)

    def remove_source(self, source: int) -> int:
        """Removes a source and its copies, and says how many threads thereby left the store."""
        with self._db.transaction():
            removed = self.release(source, self.held_by(source))
            self._db.rows("DELETE FROM sources WHERE id = ?", [source])
            self._chores.note("scrub")
            return removed

    def remove_thread(self, id: int) -> None:
        with self._db.transaction():
            self.exclusions.note_removed(id)
            self._delete(id)
            self._db.rows(
                "DELETE FROM sources WHERE incidental AND id NOT IN (SELECT source FROM holdings)"
            )

    def entangled_with(self, source: int) -> list[str]:
        """The other sources whose copies cannot be told from this one's, as in format 1."""
        return self._db.column(
            "SELECT DISTINCT name FROM holdings JOIN sources ON source = id WHERE digest IS NULL"
            " AND source != ?1 AND thread IN (SELECT thread FROM holdings WHERE source = ?1)",
            [source],
        )

    def _admits(self, intake: Intake, thread: Thread) -> bool:
        """Whether to store the thread. If it is restricted, the public copies of it are erased."""
        is_withheld = DESCRIPTION in thread.withheld
        restricted = is_withheld or _is_restricted(thread)
        self.exclusions.note_access(intake.source, thread, restricted=restricted)
        if restricted:
            for id in same_threads(self._db, intake.source, thread):
                exposed = {
                    copy.source
                    for copy in self.of(id)
                    if not _is_restricted(copy.thread)
                    and self.exclusions.is_restricted(copy.thread)
                }
                # The source's own copy goes if it is withheld. Otherwise it is replaced next.
                exposed = exposed | {intake.source} if is_withheld else exposed - {intake.source}
                intake.removed += self._drop_copies(id, exposed)
        if is_withheld or (not restricted and self.exclusions.is_restricted(thread)):
            return False
        if self.exclusions.is_removed(thread):
            if not intake.restores:
                return False
            self.exclusions.forget_removal(thread)
            intake.restored += 1
        return True

    def _put(self, intake: Intake, thread: Thread) -> None:
        same = same_threads(self._db, intake.source, thread)
        id, twins = same[0] if same else None, same[1:]
        as_read, last_read, edition = digest(copy_json(thread)), None, None
        if id is not None:
            [(edition, last_read)] = self._db.rows(
                "SELECT threads.digest, holdings.digest FROM threads"
                " LEFT JOIN holdings ON thread = id AND source = ? WHERE id = ?",
                [intake.source, id],
            )
        if id is None or twins or intake.full or as_read != last_read:
            id = self._replace_copy(intake, thread, id, twins, has_changed=as_read != last_read)
            self._db.rows(
                "UPDATE holdings SET digest = ? WHERE source = ? AND thread = ?",
                [as_read, intake.source, id],
            )
        intake.editions.setdefault(id, edition)

    def _replace_copy(
        self, intake: Intake, thread: Thread, id: int | None, twins: list[int], *, has_changed: bool
    ) -> int:
        before = self.shown(id) if id else None
        copies = self.of(id, before) if id else []
        for twin in twins:
            copies += self.of(twin)
            self._delete(twin)
            intake.editions.pop(twin, None)
        own = [copy for copy in copies if copy.source == intake.source]
        keeps = self._sources.keeps_restricted(intake.source)
        if own and self._adds_to_own_copy(intake, thread, id):
            parts = [*(copy.thread for copy in own), thread]
            thread = merged_in_order(parts, keeps_restricted=keeps)
        thread = _with_keys_of(thread, [copy.thread for copy in own])
        turn = 1 + max((copy.turn for copy in copies), default=0) if has_changed else own[0].turn
        others = [copy for copy in copies if copy.source != intake.source]
        return self._show(id, before, copies, [*others, Copy(thread, intake.source, turn, keeps)])

    def _adds_to_own_copy(self, intake: Intake, thread: Thread, id: int | None) -> bool:
        """Reading a source again replaces its copy, except in the two cases here."""
        if intake.live:
            return False
        is_in_two_files = id in intake.editions
        has_comments = any(not post.id.startswith(FIELD_PREFIX) for post in thread.posts[1:])
        came_without_comments = not has_comments and "comments" not in thread.complete
        is_from_a_tracker = thread.kind in ("issue", "pull")
        return is_in_two_files or (came_without_comments and is_from_a_tracker and not intake.full)

    def _drop_copies(self, id: int, sources: set[int]) -> bool:
        """Says whether the thread has thereby left the store."""
        holders = set(self._db.column("SELECT source FROM holdings WHERE thread = ?", [id]))
        if not holders & sources:
            return False
        if holders <= sources:
            self._delete(id)
            return True
        try:
            before = self.shown(id)
            copies = self.of(id, before)
        except DamagedStore:
            # Removing a source is the way out of damage, so it must not fail on it.
            self._delete(id)
            return True
        for source in sources:
            self._db.rows("DELETE FROM holdings WHERE source = ? AND thread = ?", [source, id])
        self._show(id, before, copies, [copy for copy in copies if copy.source not in sources])
        return False

    def _show(self, id: int | None, before: Thread | None, old: list[Copy], new: list[Copy]) -> int:
        shown, copies = merged(new)
        id = write_thread(self._db, id, shown, before)
        for copy in copies:
            self.keep(id, copy, shown)
        if old and _has_lost_text([c.thread for c in old], [c.thread for c in copies]):
            self._chores.note("scrub")
        return id

    def _delete(self, id: int) -> None:
        self._db.rows("DELETE FROM threads WHERE id = ?", [id])
        self._chores.note("scrub")


def _with_keys_of(thread: Thread, earlier: list[Thread]) -> Thread:
    """An export of an issue that has moved need not say what its key was."""
    if thread.kind == "chat":  # Its other keys are those of the messages that it has now.
        return thread
    keys = (key for each in (*earlier, thread) for key in each.all_keys)
    former = tuple(key for key in dict.fromkeys(keys) if key != thread.key)
    # A comment in code moves whenever lines come in above it, so only its last few places are kept.
    former = former[:_PLACES_KEPT] if thread.in_repository else former
    return thread.model_copy(update={"former_keys": former})


def _is_restricted(thread: Thread) -> bool:
    return any(post.restricted for post in thread.posts[:1])


def _has_lost_text(old: list[Thread], new: list[Thread]) -> bool:
    """Scrubbing takes a pass over the whole store, so it is spared for an edit that only adds.

    It is spared for a bot's post too. Bots edit theirs all the time, and nothing indexes them.
    """

    def texts(threads: list[Thread]) -> set[str]:
        posts = (post.raw for thread in threads for post in thread.posts if not post.bot)
        return {*posts, *(thread.title for thread in threads)}

    was, now = texts(old), texts(new)
    written_since = set(words(" ".join(now - was)))
    return any(not written_since.issuperset(words(text)) for text in was - now)
