"""The SQLite file: opening it, checking its format, and wording its failures."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from filelock import FileLock

from whyso.errors import StoreError

FORMAT = 1
_SECONDS_TO_WAIT_FOR_A_WRITER = 60


class Database:
    """Each Python thread gets a connection of its own."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._local = threading.local()

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._worded():
            return self._connection().execute(sql, parameters).fetchall()

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        return next(iter(self.column(sql, parameters)), None)

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        """All or nothing, on one view of the data. An inner one joins the outer."""
        with self._worded():
            connection = self._connection()
            if connection.in_transaction:
                yield
                return
            connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            with connection:
                yield

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self._local.connection = self._open()
        connection: sqlite3.Connection = self._local.connection
        return connection

    def _open(self) -> sqlite3.Connection:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"{error}; set WHYSO_HOME to a folder that can be written") from error
        connection = sqlite3.connect(
            self.path, timeout=_SECONDS_TO_WAIT_FOR_A_WRITER, isolation_level=None
        )
        if _format(connection) == 0:
            with FileLock(f"{self.path}.lock"):
                if _format(connection) == 0:
                    schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
                    connection.execute("PRAGMA journal_mode = WAL")
                    connection.executescript(f"BEGIN;{schema}PRAGMA user_version = {FORMAT};COMMIT")
        if (found := _format(connection)) > FORMAT:
            connection.close()
            raise StoreError(f"{self.path} has format {found}, from a newer whyso; upgrade whyso")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(f"the store {self.path} could not be used: {error}") from error


def _format(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
