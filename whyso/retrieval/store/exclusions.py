"""The threads that a sync must not bring back: those removed by the user, and those restricted."""

from whyso.records import Thread
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.encoding import digest
from whyso.retrieval.store.merging import as_of

# Some exports do not say which tracker they are from.
_IS_THIS_THREAD = "name = ?1 AND (tracker IN (?2, '') OR ?2 = '')"


class Exclusions:
    """Each is tied to a source that held the thread, and ends when that source is removed."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def note_removed(self, id: int) -> None:
        """The user is removing this thread. It reads no JSON, since that may be what is damaged."""
        for source, tracker, key in self._db.rows(
            "SELECT source, tracker, key FROM holdings JOIN threads ON thread = id WHERE id = ?1"
            " UNION SELECT source, tracker, former_keys.key FROM holdings JOIN former_keys"
            " USING (thread) JOIN threads ON thread = id WHERE id = ?1"
            " UNION SELECT source, tracker, tracker_id || ' ' || title FROM holdings JOIN posts"
            " USING (thread) JOIN threads ON thread = threads.id"
            " WHERE thread = ?1 AND position = 0 AND tracker_id IS NOT NULL",
            [id],
        ):
            self._add(source, tracker, key, None)

    def is_removed(self, thread: Thread) -> bool:
        return None in self._restricted_as_of(thread)

    def forget_removal(self, thread: Thread) -> None:
        self._delete(thread, "restricted_as_of IS NULL")

    def has_removals(self, source: int) -> bool:
        sql = "SELECT 1 FROM exclusions WHERE source = ? AND restricted_as_of IS NULL"
        return bool(self._db.value(sql, [source]))

    def note_access(self, source: int, thread: Thread, *, restricted: bool) -> None:
        """Keeps what this source now says of whether the whole thread is restricted."""
        self._delete(thread, "restricted_as_of IS NOT NULL AND source = ?3", source)
        for key in thread.all_keys if restricted else ():
            self._add(source, thread.tracker, key, as_of(thread))

    def is_restricted(self, thread: Thread) -> bool:
        """Whether a source says so, and this copy is not known to be newer than that source's."""
        times = [since for since in self._restricted_as_of(thread) if since is not None]
        # A copy that names no tracker is from a form of export that cannot say what is restricted.
        return any(not (since and thread.tracker and as_of(thread) > since) for since in times)

    def _add(self, source: int, tracker: str, key: str, restricted_as_of: str | None) -> None:
        row = [source, tracker, digest(key.lower()), restricted_as_of]
        self._db.rows("INSERT INTO exclusions VALUES (?, ?, ?, ?)", row)

    def _restricted_as_of(self, thread: Thread) -> list[str | None]:
        """The time of each of the thread's exclusions. It is None for a removal by the user."""
        sql = f"SELECT restricted_as_of FROM exclusions WHERE {_IS_THIS_THREAD}"
        return [since for name in _names(thread) for since in self._db.column(sql, name)]

    def _delete(self, thread: Thread, condition: str, *values: int) -> None:
        sql = f"DELETE FROM exclusions WHERE {_IS_THIS_THREAD} AND {condition}"
        for name in _names(thread):
            self._db.rows(sql, [*name, *values])


def _names(thread: Thread) -> list[tuple[str, str]]:
    """An issue that is moved gets a new key, and is then known by its id and title."""
    keys = () if thread.in_repository else thread.all_keys  # Another comment may take its line.
    names = (*keys, f"{thread.tracker_id} {thread.title}")
    return [(digest(name.lower()), thread.tracker) for name in names]
