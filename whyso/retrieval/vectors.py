"""Passage vectors. SQLite keeps them; an approximate index picks those worth comparing exactly."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator

import numpy as np

from whyso.models.encoders import Embedder, Vectors
from whyso.progress import Reporter
from whyso.retrieval.approximate_index import ApproximateIndex, vectors_in
from whyso.retrieval.keywords import read_passages
from whyso.retrieval.scope import Scope
from whyso.retrieval.store import Store

_PASSAGES_A_COMMIT = 256
_COMPARED_EXACTLY = 1500
_LAST_EMBEDDED = 1000  # passages

_Batch = tuple[list[str], list[str]]  # the digests of some passages, and their texts
# Gives each batch's digests back with its vectors, in order. It may read some batches ahead.
EmbedAll = Callable[[Iterable[_Batch]], Iterator[tuple[list[str], Vectors]]]


class VectorIndex:
    def __init__(self, store: Store, embedder: Embedder) -> None:
        self._store, self._db, self._embedder = store, store.db, embedder
        self._approximate = ApproximateIndex(store.db, embedder.name)

    def embed_missing(self, reporter: Reporter, elsewhere: EmbedAll | None = None) -> None:
        """Commits as it goes: an interrupted run loses little, and others can search meanwhile."""
        missing = self._store.unembedded_count(self._embedder.name)
        if missing:
            reporter.step("Embedding passages", 0, missing)
        done = 0
        for digests, vectors in (elsewhere or self._embed_here)(self._batches()):
            with self._db.transaction():
                for digest, vector in zip(digests, vectors.astype("<f2"), strict=True):
                    self._db.rows(
                        "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)",
                        [digest, self._embedder.name, vector.tobytes()],
                    )
            if (done := done + len(digests)) < missing:
                reporter.step("Embedding passages", done, missing)
        if missing:
            reporter.step("Embedding passages", missing, missing)
        # Those of another embedder cannot be compared with these.
        others = "SELECT rowid FROM vectors WHERE embedder != ?"
        self._db.rows(f"DELETE FROM vectors WHERE rowid IN ({others})", [self._embedder.name])
        self._approximate.catch_up()

    def nearest(self, query: Vectors, limit: int, scope: Scope | None = None) -> dict[int, float]:
        """Passage ids with their cosines, best first.

        A passage outside the scope may be among them, if one within it has the same text.
        """
        among = scope.rows(self._db, "vectors") if scope else None
        cosines = self._cosines(
            query,
            "vectors ON vectors.rowid = value CROSS JOIN passages USING (digest)",
            self._approximate.near(query, _COMPARED_EXACTLY, among),
        )
        return dict(sorted(cosines.items(), key=lambda found: (-found[1], found[0]))[:limit])

    def cosines(self, query: Vectors, passages: Collection[int]) -> dict[int, float]:
        """The cosines of those of these passages that have a vector."""
        joined = "passages ON passages.id = value CROSS JOIN vectors USING (digest)"
        return self._cosines(query, joined, passages)

    def is_partial(self) -> bool:
        """Passages are embedded in order, so the last ones tell."""
        return bool(
            self._db.value(
                "SELECT 1 FROM (SELECT digest FROM passages ORDER BY id DESC LIMIT ?) AS last WHERE"
                " NOT EXISTS (SELECT 1 FROM vectors WHERE digest = last.digest AND embedder = ?)",
                [_LAST_EMBEDDED, self._embedder.name],
            )
        )

    def _batches(self) -> Iterator[_Batch]:
        """Read one at a time, since the digests of a million threads would take gigabytes."""
        last, embedder = 0, self._embedder.name
        while digests := dict(self._store.unembedded(embedder, last, _PASSAGES_A_COMMIT)):
            last = max(digests)
            if passages := read_passages(self._db, digests):
                texts = [passage.titled() for _, passage in passages.values()]
                yield [digests[id] for id in passages], texts

    def _embed_here(self, batches: Iterable[_Batch]) -> Iterator[tuple[list[str], Vectors]]:
        return ((digests, self._embedder.embed(texts)) for digests, texts in batches)

    def _cosines(self, query: Vectors, joined: str, ids: Collection[int]) -> dict[int, float]:
        rows = self._db.rows(
            f"SELECT passages.id, vector FROM json_each(?) CROSS JOIN {joined} WHERE embedder = ?",
            [json.dumps(sorted(ids)), self._embedder.name],
        )
        if not rows:
            return {}
        with self._db.decoding("a passage's vector"):
            cosines = (vectors_in(rows).astype(np.float32) * query).sum(axis=1).tolist()
        return dict(zip((id for id, _ in rows), cosines, strict=True))
