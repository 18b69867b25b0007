"""Put what a file or a live tracker yields into the store, committing as it goes."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from whyso.errors import SourceError
from whyso.progress import Reporter
from whyso.records import Added, Notice, Thread
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.sources.live import Batch, Place, Sync, place_at_path, place_at_url
from whyso.retrieval.sources.malformed import MALFORMED, cause_of
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.store import Effect, Store
from whyso.settings import expand_home

_THREADS_A_COMMIT = 50


class Importer:
    def __init__(self, store: Store, reporter: Reporter) -> None:
        self._store, self._reporter = store, reporter

    def add(self, source: str | Path, *, restricted: bool = False, full: bool = False) -> Added:
        """A source keeps its restricted comments from the time that they are first asked for."""
        place: Place | None
        if isinstance(source, str) and "://" in source:
            place = place_at_url(source)
        else:
            path = expand_home(source)
            place = place_at_path(path.resolve())
        name = place.name if place else _name_of(path.resolve())
        location = place.location if place else str(path.resolve())
        known = self._store.source_at(location)
        cursor = last_cursor = self._store.cursor(known) if known else {}
        omissions = Omissions(restricted or cursor.get("restricted", False))
        if full or omissions.keep_restricted != cursor.get("restricted"):
            cursor = {"restricted": omissions.keep_restricted}
        sync = Sync(dict(cursor), full, self._stored, omissions, self._reporter, dict(last_cursor))
        batches = _fetched(place, sync) if place else _read(path, omissions)

        effects: dict[int, Effect] = {}
        notices: list[Notice] = []
        hidden: list[Callable[[Thread], bool]] = []
        task = f"Reading {name}"
        for batch in batches:
            notices += batch.notices
            hidden += [batch.hidden] if batch.hidden else []
            cursor |= batch.cursor
            if batch.threads or (known and batch.cursor):
                with self._store.db.transaction():
                    known = known or self._store.register(name, location, live=bool(place))
                    for id, effect in self._store.put(known, batch.threads, live=bool(place)):
                        if effects.get(id, "unchanged") == "unchanged":
                            effects[id] = effect
                    self._store.keep_cursor(known, cursor)
                self._reporter.step(task, len(effects), None)
        # With nothing read, a full sync would take a failure for the deletion of everything.
        if not known or (not effects and (full or not place)):
            raise _nothing_read(str(source), notices, live=bool(place))
        self._store.mark_read(known)
        self._reporter.step(task, len(effects), len(effects))
        whole = full and not any(notice.code == "skipped" for notice in notices)
        gone = self._gone(known, effects, hidden) if whole else []
        return Added(
            source=self._store.source_name(known),
            removed=self._store.release(known, gone),
            warnings=(*notices, *omissions.notices()),
            **Counter(map(str, effects.values())),
        )

    def _gone(
        self, source: int, seen: dict[int, Effect], hidden: list[Callable[[Thread], bool]]
    ) -> list[int]:
        """The source's threads that a full reading did not meet, although it could have."""
        unseen = (id for id in self._store.held_by(source) if id not in seen)
        return [id for id in unseen if not any(picks(self._store.heading(id)) for picks in hidden)]

    def _stored(self, url: str) -> Thread | None:
        found = self._store.find(url)
        return self._store.thread(found[0]) if found else None


def _fetched(place: Place, sync: Sync) -> Iterator[Batch]:
    try:
        yield from place.changes(sync)
    except MALFORMED as error:
        raise SourceError(
            f"{place.location} sent an unexpected reply: {cause_of(error)}"
        ) from error


def _read(path: Path, omissions: Omissions) -> Iterator[Batch]:
    batch = Batch()
    for item in read_path(path, omissions):
        if isinstance(item, Notice):
            batch.notices.append(item)
        else:
            batch.threads.append(item)
        if len(batch.threads) == _THREADS_A_COMMIT:
            yield batch
            batch = Batch()
    yield batch


def _name_of(path: Path) -> str:
    return path.name if path.is_dir() else path.stem.removesuffix(".tar")


def _nothing_read(source: str, notices: list[Notice], *, live: bool) -> SourceError:
    if live or not notices:
        advice = "if it is private, give a token" if live else "check the export"
        return SourceError(f"{source} shows no threads; {advice}")
    others = f" (and {len(notices) - 1:,} more were skipped)" if len(notices) > 1 else ""
    return SourceError(notices[0].text + others)
