"""Which stored threads are the same as one that has just been read."""

from datetime import datetime, timedelta

from whyso.records import DESCRIPTION, Thread
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.threads import read_heading

# Some exports give local times with no zone. Zones differ by whole quarters of an hour.
_FARTHEST_ZONE, _ZONE_STEP = timedelta(hours=14), timedelta(minutes=15)


def same_threads(db: Database, source: int, thread: Thread) -> list[int]:
    """There may be two, if an issue was stored under its old key and also under its new one."""
    ids = db.column("SELECT id FROM threads WHERE tracker_id = ?", [thread.tracker_id])
    if thread.in_repository:  # Its key is a place, which another may have had a moment ago.
        return [id for id in ids if read_heading(db, id).tracker == thread.tracker]
    for key in thread.all_keys:
        ids += db.column(
            "SELECT id FROM threads WHERE key = ?1"
            " UNION SELECT thread FROM former_keys WHERE key = ?1",
            [key],
        )
    headings = {id: read_heading(db, id) for id in sorted(set(ids))}
    if thread.kind == "record":
        return [id for id, kept in headings.items() if _is_same_file(db, source, id, kept, thread)]
    if thread.kind == "chat":  # Each message gives a key, and may leave its burst for a thread.
        return [id for id, kept in headings.items() if kept.tracker_id == thread.tracker_id]
    same = [id for id, kept in headings.items() if _is_same_issue(kept, thread)]
    # A thread that names no tracker must not join the threads of two different trackers.
    return same if thread.tracker else same[:1]


def clock_difference(one: Thread, other: Thread) -> timedelta | None:
    """How far the first copy's times run ahead of the other's, judged by when the thread began.

    It is None if a copy does not say when that was, or if no time zone explains the difference.
    """
    if not (one.created and other.created):
        return None
    difference = to_the_minute(one.created) - to_the_minute(other.created)
    return difference if abs(difference) <= _FARTHEST_ZONE and not difference % _ZONE_STEP else None


def to_the_minute(date: str) -> datetime:
    return datetime.fromisoformat(date[:16])


def _is_same_file(db: Database, source: int, id: int, kept: Thread, record: Thread) -> bool:
    """A decision record's `tracker` is its folder, and its `tracker_id` is its file's name."""
    if kept.tracker:
        return (kept.tracker, kept.tracker_id) == (record.tracker, record.tracker_id)
    # An older whyso did not keep the folder, so the record is looked for in its own source.
    sql = "SELECT 1 FROM holdings WHERE source = ? AND thread = ?"
    return kept.kind == "record" and bool(db.value(sql, [source, id]))


def _is_same_issue(kept: Thread, thread: Thread) -> bool:
    if kept.kind == "record" or kept.in_repository:
        return False
    dated = bool(kept.created and thread.created)
    begun_together = clock_difference(kept, thread) is not None
    if kept.tracker and thread.tracker:
        if kept.tracker.lower() != thread.tracker.lower():
            return False
        # With no key in common, only the tracker's id ties them, so more must agree.
        has_moved = (begun_together or not dated) and (
            kept.updated != thread.updated or kept.title == thread.title
        )
        return bool(_keys(kept) & _keys(thread)) or has_moved
    # Some exports do not say which tracker they are from, and another may use the same key.
    # A thread that is withheld has no title to go by.
    if kept.title == thread.title or DESCRIPTION in thread.withheld:
        return begun_together or not dated or _day(kept) == _day(thread)
    return begun_together


def _keys(thread: Thread) -> set[str]:
    return {key.lower() for key in thread.all_keys}


def _day(thread: Thread) -> str:
    return (thread.created or "")[:10]
