"""The copy of a store that is made before it is upgraded, in case the upgrade has a bug.

A copy holds every thread's text, so it is deleted when any text leaves the store,
and in any case when it is old.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from whyso.progress import Reporter

DAYS_KEPT = 30


@contextmanager
def backed_up(store: Path, format: int) -> Iterator[Path]:
    """Copies the store. If the work inside fails, the store is unchanged, so the copy goes."""
    copy = store.with_name(f"{store.name}.format-{format}.backup")
    copy.unlink(missing_ok=True)  # an upgrade that was killed may have left half of one
    try:
        copy.touch(mode=0o600, exist_ok=False)
        with closing(sqlite3.connect(store)) as source, closing(sqlite3.connect(copy)) as target:
            target.execute("PRAGMA journal_mode = OFF")
            source.backup(target)
        yield copy
    except BaseException:
        copy.unlink(missing_ok=True)
        raise


def delete_backups(store: Path, reporter: Reporter, *, only_expired: bool = False) -> None:
    expiry = time.time() - DAYS_KEPT * 24 * 3600
    for copy in store.parent.glob(f"{store.name}.format-*.backup"):
        with suppress(FileNotFoundError):  # another process got there first
            if not only_expired or copy.stat().st_mtime < expiry:
                copy.unlink()
                reporter.say(f"Deleted {copy}, the copy of the store from before its upgrade.")
