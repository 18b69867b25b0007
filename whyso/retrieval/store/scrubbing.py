"""Wipes the traces that deleted rows leave in the store's files."""

from whyso.errors import StoreError
from whyso.progress import Reporter
from whyso.retrieval.store.backups import delete_backups
from whyso.retrieval.store.chores import Chores
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.folder import INDEX_FILE

_KEYWORD_TABLES = "SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE % fts5 %'"


def scrub(db: Database, reporter: Reporter) -> None:
    """Does nothing unless some text has left the store since the last time."""
    chores = Chores(db)
    if not chores.is_due("scrub"):
        return
    try:
        delete_backups(db.path, reporter)
        with db.transaction():
            drop_outdated(db)
            # A keyword index only marks a word as deleted, until it is merged into one piece.
            for table in db.column(_KEYWORD_TABLES):
                db.rows(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
            # It is crossed off here, so that another process may note it again from now on.
            chores.cross_off("scrub")
        # Rows that moved between pages may have left copies of themselves in unused space.
        db.rows("VACUUM")
        if db.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise StoreError("another program is reading it")
    except (StoreError, OSError) as error:
        chores.note("scrub")
        reporter.say(
            f"Text that has left the store could not yet be wiped from its files ({error}). "
            "The next add, sync or remove tries again."
        )


def drop_outdated(db: Database) -> None:
    """Drops the mined results and the vectors of text that is no longer in the store."""
    db.rows("DELETE FROM mined WHERE digest != (SELECT digest FROM threads WHERE id = thread)")
    db.rows("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")
    if db.value("SELECT changes()"):
        db.path.with_name(INDEX_FILE).unlink(missing_ok=True)
