"""Passage vectors. SQLite keeps them; the FAISS index is built from it, so the two agree."""

import threading
from collections.abc import Collection

import faiss
import numpy as np
from numpy.typing import NDArray

from whyso.progress import Reporter
from whyso.retrieval.encoders import Embedder, Vectors
from whyso.retrieval.keywords import read_passages
from whyso.retrieval.store import Store

_PASSAGES_A_COMMIT = 256


class VectorIndex:
    def __init__(self, store: Store, embedder: Embedder) -> None:
        self._store, self._db, self._embedder = store, store.db, embedder
        self._lock = threading.Lock()
        self._built_for: object = None
        self._index: faiss.Index | None = None
        self._passages = np.zeros(0, dtype=np.int64)

    def embed_missing(self, reporter: Reporter) -> None:
        """Commits as it goes: an interrupted run loses little, and others can search meanwhile."""
        missing = self._store.unembedded(self._embedder.name)
        for start in range(0, len(missing), _PASSAGES_A_COMMIT):
            reporter.step("Embedding passages", start, len(missing))
            digests = dict(missing[start : start + _PASSAGES_A_COMMIT])
            passages = read_passages(self._db, digests)
            if not passages:
                continue
            vectors = self._embedder.embed([passage.titled() for _, passage in passages.values()])
            with self._db.transaction():
                for id, vector in zip(passages, vectors.astype("<f2"), strict=True):
                    self._db.rows(
                        "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)",
                        [digests[id], self._embedder.name, vector.tobytes()],
                    )
        if missing:
            reporter.step("Embedding passages", len(missing), len(missing))

    def nearest(self, query: Vectors, limit: int) -> dict[int, float]:
        """Passage ids with their cosines, best first."""
        index, passages = self._current()
        if index is None:
            return {}
        cosines, rows = index.search(query[None], min(limit, index.ntotal))
        return dict(zip(passages[rows[0]].tolist(), cosines[0].tolist(), strict=True))

    def cosines(self, query: Vectors, wanted: Collection[int]) -> dict[int, float]:
        """The cosines of those of these passages that have a vector."""
        index, passages = self._current()
        rows = np.flatnonzero(np.isin(passages, list(wanted)))
        if index is None or not len(rows):
            return {}
        cosines = index.reconstruct_batch(rows) @ query
        return dict(zip(passages[rows].tolist(), cosines.tolist(), strict=True))

    def is_partial(self) -> bool:
        return bool(len(self._current()[1]) < self._db.value("SELECT count(*) FROM passages"))

    def _current(self) -> tuple[faiss.Index | None, NDArray[np.int64]]:
        with self._lock, self._db.transaction(writes=False):
            state = self._db.rows(
                "SELECT count(*), max(id), (SELECT max(rowid) FROM vectors) FROM passages"
            )
            if state != self._built_for:
                rows = self._db.rows(
                    "SELECT id, vector FROM passages JOIN vectors USING (digest)"
                    " WHERE embedder = ?",
                    [self._embedder.name],
                )
                self._passages = np.array([id for id, _ in rows], dtype=np.int64)
                halves = np.frombuffer(b"".join(vector for _, vector in rows), dtype="<f2")
                self._index = flat_index(halves.reshape(len(rows), -1)) if rows else None
                self._built_for = state
            return self._index, self._passages


def flat_index(vectors: NDArray[np.floating]) -> faiss.Index:
    index = faiss.IndexFlatIP(vectors.shape[1])
    index.add(vectors.astype(np.float32))
    return index
