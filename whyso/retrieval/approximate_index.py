"""The approximate index: one bit for each number of a vector, searched by FAISS.

It is a sixteenth the size of the vectors, needs no training, and grows by appending. A large one
is kept in a file, which only spares reading the vectors again: a wrong or damaged file is ignored.
"""

import threading
import uuid
import zipfile
from contextlib import suppress

import faiss
import numpy as np
from numpy.typing import NDArray

from whyso.models.encoders import Vectors
from whyso.retrieval.row_ids import RowIds
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.folder import INDEX_FILE

_ROWS_AT_ONCE = 20_000
_WORTH_SAVING = 20_000  # vectors that the file lacks


class ApproximateIndex:
    def __init__(self, db: Database, embedder: str) -> None:
        self._db, self._embedder, self._file = db, embedder, db.path.with_name(INDEX_FILE)
        self._lock = threading.Lock()
        self._index: faiss.IndexBinaryFlat | None = None
        self._rows = np.zeros(0, dtype=np.int64)
        self._mark = ""

    def near(self, query: Vectors, limit: int, among: RowIds | None = None) -> list[int]:
        """Row ids of the `vectors` table: of all its rows, or of those in `among`."""
        with self._lock:
            self._catch_up()
            if self._index is None:
                return []
            only = None
            if among is not None:
                bits = np.packbits(np.isin(self._rows, among), bitorder="little")
                allowed = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
                only = faiss.SearchParameters()
                only.sel = allowed
            limit = min(limit, self._index.ntotal)
            _, [places] = self._index.search(_signs(query[None]), limit, params=only)
            return list(self._rows[places[places >= 0]].tolist())

    def catch_up(self) -> None:
        with self._lock:
            self._catch_up()

    def _catch_up(self) -> None:
        with self._db.transaction(writes=False):
            if self._index is None:
                self._load()
            if self._mark != self._mark_now():
                self._index, self._rows = None, self._rows[:0]
            known = len(self._rows)
            while rows := self._db.rows(
                "SELECT rowid, vector FROM vectors WHERE rowid > ? AND embedder = ?"
                " ORDER BY rowid LIMIT ?",
                [self._last(), self._embedder, _ROWS_AT_ONCE],
            ):
                with self._db.decoding("a passage's vector"):
                    self._append(np.array([row for row, _ in rows]), _signs(vectors_in(rows)))
            if len(self._rows) != known or not known:
                self._mark = self._mark_now()
        if len(self._rows) - known >= _WORTH_SAVING:
            self._save()

    def _last(self) -> int:
        return int(self._rows[-1]) if len(self._rows) else 0

    def _mark_now(self) -> str:
        """Changes when a vector that is indexed has gone, or this is another store's index."""
        sql = (
            "SELECT (SELECT count(*) FROM vectors) - (SELECT count(*) FROM vectors"
            " WHERE rowid > ?1), (SELECT digest FROM vectors WHERE rowid = ?1 AND embedder = ?2)"
        )
        own = (self._last(), self._embedder)
        return self._db.until_changed((sql, own), lambda: repr(self._db.rows(sql, own)))

    def _append(self, rows: RowIds, signs: NDArray[np.uint8]) -> None:
        self._index = self._index or faiss.IndexBinaryFlat(8 * signs.shape[1])
        self._index.add(signs)
        self._rows = np.concatenate([self._rows, rows])

    def _load(self) -> None:
        damaged = (OSError, ValueError, EOFError, KeyError, NotImplementedError, zipfile.BadZipFile)
        with suppress(*damaged), np.load(self._file) as saved:
            rows, signs, self._mark = saved["rows"], saved["signs"], str(saved["mark"])
            self._append(rows, signs)

    def _save(self) -> None:
        assert self._index
        partial = self._file.with_name(f"index-{uuid.uuid4().hex}.npz")
        signs = self._index.reconstruct_n(0, self._index.ntotal)
        with suppress(OSError):  # on a full disk, a question can still be answered
            try:
                partial.touch(mode=0o600)
                np.savez(partial, rows=self._rows, signs=signs, mark=self._mark)
                partial.replace(self._file)
            finally:
                partial.unlink(missing_ok=True)


def vectors_in(rows: list[tuple[int, bytes]]) -> NDArray[np.float16]:
    return np.frombuffer(b"".join(vector for _, vector in rows), "<f2").reshape(len(rows), -1)


def _signs(vectors: NDArray[np.floating]) -> NDArray[np.uint8]:
    return np.packbits(np.signbit(vectors), axis=1)
