"""The SQLite file: opening it, checking its format, and wording its failures."""

import os
import sqlite3
import threading
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from whyso.errors import DamagedStore, StoreError
from whyso.progress import Reporter
from whyso.retrieval.store.backups import delete_backups
from whyso.retrieval.store.folder import make_private
from whyso.retrieval.store.upgrade import format_of, migrations, upgrade

_SECONDS_TO_WAIT_FOR_A_WRITER = 60

Found = TypeVar("Found")


class Database:
    """Each Python thread gets a connection of its own, and then calls `on_open`."""

    def __init__(
        self, path: Path, reporter: Reporter, on_open: Callable[["Database", Reporter], None]
    ) -> None:
        self.path, self._reporter, self._on_open = path, reporter, on_open
        self._newest_format = len(migrations())
        self._local = threading.local()

    def is_read_only(self) -> bool:
        """SQLite needs to write in the folder too, where it keeps its log."""
        # Reading is asked first, since another process may be making the file just now.
        if not os.access(self.path, os.R_OK):
            return False
        return not (os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK))

    def require_writable(self) -> None:
        if self.is_read_only():
            raise StoreError(f"the store {self.path} is read-only, so it cannot be changed")

    def rows(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._worded():
            return self._connection().execute(sql, parameters).fetchall()

    def column(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        return next(iter(self.column(sql, parameters)), None)

    def until_changed(self, name: Hashable, find: Callable[[], Found]) -> Found:
        """What `find` reads from the store. It is called again only once anyone has written."""
        stamp = self.value("PRAGMA data_version"), self._connection().total_changes
        if getattr(self._local, "stamp", None) != stamp:
            self._local.stamp, self._local.kept = stamp, {}
        kept: dict[Hashable, Found] = self._local.kept
        if name not in kept:
            kept[name] = find()
        return kept[name]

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

    @contextmanager
    def decoding(self, what: str) -> Iterator[None]:
        """Around code that turns stored values into objects. `what` names them for the user."""
        try:
            yield
        except (ValueError, TypeError, RecursionError) as error:
            raise DamagedStore(
                f"{what} is damaged in the store {self.path}; restore a backup, or remove its "
                "source and add that again"
            ) from error

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self._local.connection = self._open()
            if threading.current_thread() is threading.main_thread():
                # The last connection to close folds the log into the file, and deletes it.
                weakref.finalize(self, self._local.connection.close)
            self._on_open(self, self._reporter)
        connection: sqlite3.Connection = self._local.connection
        return connection

    def _open(self) -> sqlite3.Connection:
        if self.is_read_only():
            return self._open_to_read()
        try:
            make_private(self.path)
        except OSError as error:
            raise StoreError(f"{error}; set WHYSO_HOME to a folder that can be written") from error
        connection = sqlite3.connect(
            self.path,
            timeout=_SECONDS_TO_WAIT_FOR_A_WRITER,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            # Deleted text is overwritten, rather than left in unused space.
            connection.execute("PRAGMA secure_delete = ON")
            # Each commit goes on from the log into the file, so that the file alone is the store
            # even when whyso is stopped without closing it.
            connection.execute("PRAGMA wal_autocheckpoint = 1")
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

    def _open_to_read(self) -> sqlite3.Connection:
        # SQLite would make a log even to read, unless it is told that the file will not change.
        log = Path(f"{self.path}-wal")
        mode = "mode=ro" if log.exists() and log.stat().st_size else "immutable=1"
        address = f"{self.path.absolute().as_uri()}?{mode}"
        connection = sqlite3.connect(
            address, uri=True, isolation_level=None, check_same_thread=False
        )
        self._refuse_newer_format(connection)
        if format_of(connection) < self._newest_format:
            raise StoreError(
                f"{self.path} is from an older whyso and must be upgraded once, but it is "
                "read-only; copy it to a folder that can be written, and set WHYSO_HOME to that"
            )
        return connection

    def _refuse_newer_format(self, connection: sqlite3.Connection) -> None:
        if (found := format_of(connection)) > self._newest_format:
            raise StoreError(f"{self.path} has format {found}, from a newer whyso; upgrade whyso")

    @contextmanager
    def _worded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            # Python quotes a cell that is not UTF-8 in full, and gives that error no code.
            cause, quotes_a_cell, _ = str(error).partition(" with text '")
            if quotes_a_cell:
                raise DamagedStore(f"the store {self.path} is damaged: {cause}") from error
            raise StoreError(f"the store {self.path} could not be used: {cause}") from error
