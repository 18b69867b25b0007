"""Put what a file or a live tracker yields into the store, committing as it goes."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from whyso.errors import SourceError
from whyso.progress import Reporter
from whyso.records import Added, Notice, Thread
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.sources.intake import Intake
from whyso.retrieval.sources.live.github import GitHubTracker
from whyso.retrieval.sources.live.jira import JiraTracker
from whyso.retrieval.sources.live.places import GitHubPlace, Place, place_of
from whyso.retrieval.sources.live.service import Batch
from whyso.retrieval.sources.malformed import MALFORMED, cause_of
from whyso.retrieval.store import Effect, Store

_THREADS_A_COMMIT = 50


class Importer:
    def __init__(self, store: Store, reporter: Reporter) -> None:
        self._store, self._reporter = store, reporter

    def add(self, source: str | Path, *, restricted: bool = False, full: bool = False) -> Added:
        """A source keeps its restricted comments from the time that they are first asked for."""
        if isinstance(source, str) and "://" in source:
            place = place_of(source)
            name, location = place.name, place.location
        else:
            place, path = None, Path(source).expanduser()
            name, location = _name_of(path.resolve()), str(path.resolve())
        known = self._store.source_at(location)
        cursor = self._store.cursor(known) if known else {}
        intake = Intake(restricted or cursor.get("restricted", False))
        if full or intake.restricted != cursor.get("restricted"):
            cursor = {"restricted": intake.restricted}
        batches = self._fetched(place, intake, cursor, full) if place else _read(path, intake)

        effects: dict[int, Effect] = {}
        notices: list[Notice] = []
        task = f"Reading {name}"
        for batch in batches:
            notices += batch.notices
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
        gone = self._gone(known, effects, notices) if whole else []
        return Added(
            source=self._store.source_name(known),
            removed=self._store.release(known, gone),
            warnings=(*notices, *intake.notices()),
            **Counter(map(str, effects.values())),
        )

    def _gone(self, source: int, seen: dict[int, Effect], notices: list[Notice]) -> list[int]:
        unseen = [id for id in self._store.held_by(source) if id not in seen]
        if not any(notice.code == "comments_missing" for notice in notices):
            return unseen
        # Without a token Discussions are not listed, which does not make them deleted.
        return [id for id in unseen if "/discussions/" not in (self._store.heading(id).url or "")]

    def _fetched(
        self, place: Place, intake: Intake, cursor: dict[str, Any], full: bool
    ) -> Iterator[Batch]:
        tracker = (
            GitHubTracker(place, self._stored, self._reporter)
            if isinstance(place, GitHubPlace)
            else JiraTracker(place, intake, self._reporter)
        )
        try:
            with closing(tracker.service):
                yield from tracker.changes(dict(cursor))
                if full and isinstance(tracker, GitHubTracker):
                    yield from tracker.without_deleted_posts()
        except MALFORMED as error:
            raise SourceError(
                f"{place.site} sent an unexpected reply: {cause_of(error)}"
            ) from error

    def _stored(self, url: str) -> Thread | None:
        found = self._store.find(url)
        return self._store.thread(found[0]) if found else None


def _read(path: Path, intake: Intake) -> Iterator[Batch]:
    batch = Batch()
    for item in read_path(path, intake):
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
