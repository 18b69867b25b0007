"""Work that a change leaves for later. It is noted in the store, so a kill does not lose it."""

from typing import Literal

from whyso.retrieval.store.database import Database

# To "scrub" is to wipe the traces of text that has left the store. To "embed" is to make the
# vectors of the passages that a new conversion has changed.
Chore = Literal["scrub", "embed"]


class Chores:
    def __init__(self, db: Database) -> None:
        self._db = db

    def note(self, chore: Chore) -> None:
        self._db.rows("INSERT OR IGNORE INTO chores VALUES (?)", [chore])

    def is_due(self, chore: Chore) -> bool:
        return bool(self._db.value("SELECT 1 FROM chores WHERE name = ?", [chore]))

    def cross_off(self, chore: Chore) -> None:
        self._db.rows("DELETE FROM chores WHERE name = ?", [chore])
