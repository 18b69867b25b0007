"""Put what a file or a live tracker yields into the store, committing as it goes."""

import os
import shlex
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from whyso.errors import SourceError
from whyso.progress import Reporter
from whyso.records import Added, Notice, Thread
from whyso.retrieval.beginning import clone_around
from whyso.retrieval.identifying import identify
from whyso.retrieval.language import LanguageTally
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.sources.live import Batch, Place, Sync, place_at_path
from whyso.retrieval.sources.malformed import MALFORMED, cause_of
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.store import Store
from whyso.retrieval.store.copies import Intake
from whyso.settings import expand_home

_THREADS_A_COMMIT = 50
_LACKS_COMMENTS = {"no_comments", "comments_missing"}


class Importer:
    def __init__(self, store: Store, reporter: Reporter) -> None:
        self._store, self._reporter = store, reporter
        self._sources, self._copies = store.sources, store.copies

    def add(
        self,
        source: str | Path,
        *,
        restricted: bool = False,
        full: bool = False,
        restore: bool = False,
        incidental: bool = False,
    ) -> Added:
        """Reads a source, for the first time or again.

        It keeps its `restricted` comments from the time that they are first asked for. `restore`
        brings back threads that the user removed. An `incidental` source is never synced.
        """
        self._store.db.require_writable()
        place: Place | None
        if isinstance(source, str) and "://" in source:
            asking = Sync.without_store(self._reporter, is_urgent=incidental)
            place = identify(source, self._sources, asking)
        else:
            path = expand_home(source)
            place = self._place_at(path.resolve(), is_asked_for=restore)
        name = place.name if place else _name_of(path.resolve())
        location = place.location if place else str(path.resolve())
        known = self._sources.at(location)
        cursor = last_cursor = self._sources.cursor(known) if known else {}
        omissions = Omissions(restricted or cursor.get("restricted", False))
        must_restore = restore and known and self._copies.exclusions.has_removals(known)
        if full or must_restore or omissions.keep_restricted != cursor.get("restricted"):
            cursor = {"restricted": omissions.keep_restricted}
        # A new source is registered only once it has given a thread. Until then its id is 0.
        intake = Intake(known or 0, live=bool(place), full=full, restores=restore)
        own_copy = partial(self._own_copy, intake)
        sync = Sync(
            dict(cursor), full, own_copy, omissions, self._reporter, dict(last_cursor), incidental
        )
        if known and place:
            self._sources.mark_unfinished(known)

        notices: list[Notice] = []
        hidden: list[Callable[[Thread], bool]] = []
        language, task = LanguageTally(), f"Reading {name}"
        for batch in _fetched(place, sync) if place else _read(path, omissions):
            notices += batch.notices
            hidden += [batch.hidden] if batch.hidden else []
            cursor |= batch.cursor
            # A sync sees only the few threads that changed, which say little of the whole source.
            for thread in () if known else batch.threads:
                language.count(thread)
            if batch.threads or (intake.source and batch.cursor):
                with self._store.db.transaction():
                    intake.source = self._sources.register(
                        name, location, live=bool(place), incidental=incidental
                    )
                    self._sources.mark_unfinished(intake.source)
                    self._sources.keep_cursor(intake.source, cursor)
                    self._copies.put(intake, batch.threads)
                    if batch.gone:
                        gone = self._unmet(intake, batch.gone)
                        intake.removed += self._copies.release(intake.source, gone)
                self._reporter.step(task, len(intake.editions), None)
        # With nothing read, a full sync would take a failure for the deletion of everything.
        if not intake.source or (not intake.met and (full or not place)):
            raise _nothing_read(str(source), notices, live=bool(place))
        self._reporter.step(task, len(intake.editions), len(intake.editions))
        if full and not any(notice.code == "skipped" for notice in notices):
            # What a full reading did not meet is gone, if the reading could have met it.
            gone = self._unmet(intake, lambda thread: not any(picks(thread) for picks in hidden))
            intake.removed += self._copies.release(intake.source, gone)
        name = self._sources.name(intake.source)
        return self._finish(intake, [*notices, *omissions.notices(), *language.notices(name)])

    def _finish(self, intake: Intake, notices: list[Notice]) -> Added:
        lacks_comments = any(notice.code in _LACKS_COMMENTS for notice in notices)
        self._sources.mark_read(intake.source, lacks_comments=lacks_comments)
        self._store.scrub()
        if intake.restored:
            text = f"{intake.restored:,} threads that you had removed are in the store again"
            notices = [*notices, Notice(code="threads_restored", text=text)]
        effects = Counter(
            "added" if was is None else "unchanged" if was == self._store.edition(id) else "updated"
            for id, was in intake.editions.items()
            if self._store.has(id)
        )
        name = self._sources.name(intake.source)
        return Added(
            source=name,
            added=effects["added"],
            updated=effects["updated"],
            unchanged=effects["unchanged"],
            removed=intake.removed,
            is_repository=any(s.name == name and s.in_repository for s in self._sources.listed()),
            warnings=tuple(notices),
        )

    def _place_at(self, path: Path, *, is_asked_for: bool) -> Place | None:
        """A clone that was once read as a folder of files stays that, so that it loses none."""
        known = any(each.location == str(path) and not each.live for each in self._sources.listed())
        place = None if known else place_at_path(path)
        if is_asked_for and not place and os.access(path / ".git", os.F_OK):
            command = shlex.join(["whyso", "add", str(path / ".git")])
            self._reporter.say(f"Reading the exports in this clone. For its repository: {command}")
        return place

    def _unmet(self, intake: Intake, picks: Callable[[Thread], bool]) -> list[int]:
        """Those of the source's threads that are picked, and that this reading did not meet."""
        unseen = (id for id in self._copies.held_by(intake.source) if id not in intake.editions)
        return [id for id in unseen if picks(self._store.heading(id))]

    def _own_copy(self, intake: Intake, name: str) -> Thread | None:
        copies = (copy for id in self._store.find(name) for copy in self._copies.of(id))
        return next((copy.thread for copy in copies if copy.source == intake.source), None)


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
    if live and "://" not in source:
        text = f"{source} has no commit message, comment or document with a sentence in it"
        return SourceError(next((each.text for each in notices if each.code == "skipped"), text))
    if live or not notices:
        advice = "if it is private, give a token" if live else "check the export"
        return SourceError(f"{source} shows no threads; {advice}")
    others = f" (and {len(notices) - 1:,} more were skipped)" if len(notices) > 1 else ""
    return SourceError(notices[0].text + others + clone_around(expand_home(source)))
