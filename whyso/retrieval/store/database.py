"""The SQLite file: opening it, checking its format, and wording its failures."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from whyso.errors import StoreError
from whyso.progress import Reporter
from whyso.retrieval.store.backups import delete_backups
from whyso.retrieval.store.upgrade import format_of, migrations, upgrade

_SECONDS_TO_WAIT_FOR_A_WRITER = 60


class Database:
    """Each Python thread gets a connection of its own."""

    def __init__(self, path: Path, reporter: Reporter) -> None:
        self.path, self._reporter = path, reporter
        self._newest_format = len(migrations())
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
                # A newer whyso may have upgraded the store since this connection was opened.
                self._refuse_newer_format(connection)
                yield

    def delete_backups(self) -> None:
        """Deletes the copies that upgrades made, so that removed text does not live on in them."""
        try:
            delete_backups(self.path, self._reporter)
        except OSError as error:
            raise StoreError(f"an old copy of the store could not be deleted: {error}") from error

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self._local.connection = self._open()
        connection: sqlite3.Connection = self._local.connection
        return connection

    def _open(self) -> sqlite3.Connection:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"{error}; set WHYSO_HOME to a folder that can be written") from error
        connection = sqlite3.connect(
            self.path, timeout=_SECONDS_TO_WAIT_FOR_A_WRITER, isolation_level=None
        )
        try:
            upgrade(connection, self.path, self._reporter)
            self._refuse_newer_format(connection)
            delete_backups(self.path, self._reporter, only_expired=True)
        except OSError as error:
            connection.close()
            raise StoreError(f"the store {self.path} could not be used: {error}") from error
        except BaseException:
            connection.close()
            raise
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection

    def _refuse_newer_format(self, connection: sqlite3.Connection) -> None:
        if (found := format_of(connection)) > self._newest_format:
            raise StoreError(f"{self.path} has format {found}, from a newer whyso; upgrade whyso")

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise StoreError(f"the store {self.path} could not be used: {error}") from error
