"""Narrows a search to one source, or to the threads that were opened between two dates."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal
from weakref import WeakKeyDictionary

from whyso.errors import WhysoError
from whyso.records import Coverage
from whyso.retrieval.row_ids import RowIds, row_ids
from whyso.retrieval.store import Store
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.threads import IN_REPOSITORY

_YEAR_OR_MONTH = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2]))?")
_PASSAGES = "json_each(?) CROSS JOIN passages ON thread = value"
_ROWS_OF = {
    "threads": "SELECT value AS id FROM json_each(?)",
    "passages": f"SELECT passages.id FROM {_PASSAGES}",
    "vectors": f"SELECT vectors.rowid AS id FROM {_PASSAGES} CROSS JOIN vectors USING (digest)",
}


@dataclass(frozen=True)
class Scope:
    """Some of the store's threads, as they were when the question was asked."""

    threads: frozenset[int]
    coverage: Coverage

    def rows(self, db: Database, table: Literal["threads", "passages", "vectors"]) -> RowIds:
        """Those of a table that belong to these threads."""
        sql = _ROWS_OF[table]
        kept = db.until_changed(sql, WeakKeyDictionary[Scope, RowIds])
        if self not in kept:
            kept[self] = row_ids(db, sql, [json.dumps(sorted(self.threads))])
        return kept[self]


def scope_of(
    store: Store,
    source: str | None = None,
    since: str | None = None,
    before: str | None = None,
    among: Collection[int] | None = None,
) -> Scope | None:
    """None if nothing narrows the search. A thread with no date is in no span of time."""
    if source is None and since is None and before is None and among is None:
        return None
    since, before = moment(since, "since"), moment(before, "before")
    if since and before and since >= before:
        raise WhysoError(f"no date is both since {since} and before {before}")
    rows = store.db.rows(
        f"SELECT id, newest, {IN_REPOSITORY} FROM threads WHERE (?1 IS NULL OR id IN"
        " (SELECT thread FROM holdings JOIN sources ON source = sources.id WHERE name = ?1))"
        " AND (?2 IS NULL OR fields ->> 'created' >= ?2)"
        " AND (?3 IS NULL OR fields ->> 'created' < ?3)",
        [source, since, before],
    )
    rows = [row for row in rows if among is None or row[0] in among]
    coverage = Coverage(
        threads=len(rows),
        newest=max((newest for _, newest, _ in rows if newest), default=None),
        sources=(source,) if source else store.coverage().sources,
        in_repository=sum(is_so for _, _, is_so in rows),
        since=since,
        before=before,
    )
    return Scope(frozenset(id for id, _, _ in rows), coverage)


def moment(date: str | None, what: str) -> str | None:
    """A date as the start of the store's own form, so that the two compare as text."""
    if date is None or _YEAR_OR_MONTH.fullmatch(date := date.strip()):
        return date
    try:
        parsed = datetime.fromisoformat(date)
        parsed = parsed.astimezone(UTC) if parsed.tzinfo else parsed
    except (ValueError, OverflowError) as error:
        raise WhysoError(
            f"{what} needs a date such as 2024, 2024-02 or 2024-02-01, and {date!r:.40} is not one"
        ) from error
    written = parsed.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"
    return written.removesuffix("T00:00:00Z")
