"""Brings a new or an old store to the newest format, by running the files in `migrations/`."""

import importlib.util
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock

from whyso.errors import StoreError
from whyso.progress import Reporter
from whyso.retrieval.store.backups import DAYS_KEPT, backed_up

MIGRATIONS = Path(__file__).with_name("migrations")


def migrations() -> list[Path]:
    """In order. Their number is the newest format."""
    files = MIGRATIONS.glob("[0-9][0-9][0-9][0-9]_*")
    return sorted(file for file in files if file.suffix in (".sql", ".py"))


def format_of(connection: sqlite3.Connection) -> int:
    """The number of migrations that the store has had, which is 0 for an empty file."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def upgrade(connection: sqlite3.Connection, store: Path, reporter: Reporter) -> None:
    """Runs all the migrations that the store lacks, or none."""
    steps = migrations()
    if format_of(connection) >= len(steps):
        return
    # SQLite's own lock is waited for only a minute, and another process's upgrade may take longer.
    with FileLock(f"{store}.lock", mode=0o600):
        found = format_of(connection)
        if found >= len(steps):
            return
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA foreign_keys = OFF")
        # Begun before the copy is made, so that the copy misses no other process's write.
        connection.execute("BEGIN IMMEDIATE")
        if found == 0:
            _migrate_and_commit(connection, steps, found)
            return
        try:
            with backed_up(store, found) as copy:
                reporter.say(
                    f"Upgrading the store to format {len(steps)}, once. The old store is kept as "
                    f"{copy} for {DAYS_KEPT} days, or until any text is removed from the store."
                )
                _migrate_and_commit(connection, steps, found)
        except Exception as error:  # a migration in Python may raise anything
            connection.rollback()
            cause = " ".join(str(error).split()) or type(error).__name__
            raise StoreError(
                f"the store {store} could not be upgraded, and is as it was: {cause}"
            ) from error


def _migrate_and_commit(connection: sqlite3.Connection, steps: list[Path], done: int) -> None:
    with connection:
        connection.set_authorizer(_refuse_to_end_the_transaction)
        try:
            for step in steps[done:]:
                _run(connection, step)
        finally:
            connection.set_authorizer(None)
        if orphan := connection.execute("PRAGMA foreign_key_check").fetchone():
            raise StoreError(f"a row of {orphan[0]} would refer to a missing row of {orphan[2]}")
        connection.execute(f"PRAGMA user_version = {len(steps)}")


def _refuse_to_end_the_transaction(action: int, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_TRANSACTION else sqlite3.SQLITE_OK


def _run(connection: sqlite3.Connection, step: Path) -> None:
    if step.suffix == ".sql":
        for statement in _statements(step.read_text(encoding="utf-8")):
            connection.execute(statement).fetchall()
        return
    spec = importlib.util.spec_from_file_location(step.stem, step)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.migrate(connection)


def _statements(script: str) -> Iterator[str]:
    """One at a time, because `executescript` would first commit the transaction."""
    statement = ""
    for piece in script.split(";"):
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement  # a closing comment, or an unfinished statement for SQLite to complain of
