"""Keeps the pieces of threads that are spread over several files until the last has been read."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from typing import Any

from whyso.errors import SourceError


class Pieces:
    def __init__(self) -> None:
        self._db: sqlite3.Connection | None = None

    def put_aside(self, group: object, where: str, piece: object) -> None:
        """`where` names the piece's file and entry. The other two are values that JSON can hold."""
        try:
            if not self._db:
                # With no name, SQLite uses a private temporary file, which spares memory.
                self._db = sqlite3.connect("")
                self._db.execute("CREATE TABLE pieces (name, json)")
                self._db.execute("CREATE INDEX by_name ON pieces (name)")
            row = json.dumps(group), json.dumps([where, piece])
            self._db.execute("INSERT INTO pieces VALUES (?, ?)", row)
        except sqlite3.Error as error:
            raise SourceError(f"{where} could not be kept in a temporary file: {error}") from error

    def groups(self) -> Iterator[tuple[Any, list[str], list[Any]]]:
        """Each group once, with where its pieces were and what they are, in the order they came."""
        db, self._db = self._db, None
        if not db:
            return
        with closing(db):
            rows = db.execute("SELECT * FROM pieces ORDER BY name, rowid")
            for name, group in groupby(rows, key=lambda row: row[0]):
                places, pieces = zip(*(json.loads(row[1]) for row in group), strict=True)
                yield json.loads(name), list(places), list(pieces)
