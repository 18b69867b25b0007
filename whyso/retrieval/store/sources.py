"""The list of sources, and how far each has been read."""

import json
from datetime import UTC, datetime
from typing import Any

from whyso.records import REPOSITORY, Source
from whyso.retrieval.store.database import Database


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Sources:
    """An *incidental* source is a link that a question named. It is neither listed nor synced."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def listed(self) -> list[Source]:
        rows = self._db.rows(
            "SELECT name, location, live, (SELECT count(*) FROM holdings WHERE source = id), read,"
            " (SELECT count(*) FROM threads WHERE tracker = ? || location)"
            " FROM sources WHERE NOT incidental ORDER BY id",
            [REPOSITORY],
        )
        with self._db.decoding("the list of sources"):
            return [Source(**dict(zip(Source.model_fields, row, strict=True))) for row in rows]

    def register(
        self, name: str, location: str, *, live: bool = False, incidental: bool = False
    ) -> int:
        """The id of the source at `location`. A new one is named `name`, or `name-2` if taken."""
        with self._db.transaction():
            if known := self.at(location):
                self._db.rows(
                    "UPDATE sources SET incidental = incidental AND ? WHERE id = ?",
                    [incidental, known],
                )
                return known
            taken = set(self._db.column("SELECT name FROM sources"))
            names = [name, *(f"{name}-{number}" for number in range(2, len(taken) + 3))]
            id: int = self._db.value(
                "INSERT INTO sources (name, location, live, incidental) VALUES (?, ?, ?, ?)"
                " RETURNING id",
                [next(name for name in names if name not in taken), location, live, incidental],
            )
            return id

    def at(self, location: str) -> int | None:
        found: int | None = self._db.value("SELECT id FROM sources WHERE location = ?", [location])
        return found

    def name(self, source: int) -> str:
        return str(self._db.value("SELECT name FROM sources WHERE id = ?", [source]))

    def cursor(self, source: int) -> dict[str, Any]:
        """Where reading a live source has got to, and whether restricted posts are kept."""
        kept = self._db.value("SELECT cursor FROM sources WHERE id = ?", [source])
        with self._db.decoding(f"the source {self.name(source)}"):
            return dict(json.loads(kept))

    def keeps_restricted(self, source: int) -> bool:
        sql = "SELECT iif(json_valid(cursor), cursor ->> 'restricted', 0) FROM sources WHERE id = ?"
        return bool(self._db.value(sql, [source]))

    def keep_cursor(self, source: int, cursor: dict[str, Any]) -> None:
        self._db.rows("UPDATE sources SET cursor = ? WHERE id = ?", [json.dumps(cursor), source])

    def mark_unfinished(self, source: int) -> None:
        self._db.rows("UPDATE sources SET unfinished = 1 WHERE id = ?", [source])

    def mark_read(self, source: int, *, lacks_comments: bool) -> None:
        self._db.rows(
            "UPDATE sources SET read = ?, unfinished = 0, lacks_comments = ? WHERE id = ?",
            [now(), lacks_comments, source],
        )

    def unfinished(self) -> list[str]:
        """The names of the sources whose last reading did not get to its end."""
        return self._db.column("SELECT name FROM sources WHERE unfinished AND NOT incidental")

    def lacking_comments(self) -> list[str]:
        """The names of the sources that came without comments which no other source has given."""
        return self._db.column(
            "SELECT name FROM sources WHERE lacks_comments AND NOT incidental AND EXISTS"
            " (SELECT 1 FROM holdings JOIN threads ON threads.id = thread WHERE source = sources.id"
            " AND (sources.live OR coalesce(fields ->> 'complete', '') NOT LIKE '%\"comments\"%'))"
        )
