"""Find the threads that may answer a question: by its words, and by its meaning."""

import copy
import json
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from math import log
from pathlib import Path

import numpy as np

from whyso.models.encoders import Embedder, Vectors
from whyso.models.linear import Features, weigh
from whyso.records import Coverage, Nearness
from whyso.retrieval import keywords, ties
from whyso.retrieval.passages import Passage
from whyso.retrieval.row_ids import RowIds
from whyso.retrieval.scope import Scope
from whyso.retrieval.store import Store
from whyso.retrieval.vectors import VectorIndex
from whyso.text.words import identifiers

_PASSAGES_FETCHED = 200
_THREADS_FETCHED = 100
_KEYWORD_SHARE = 0.3
# A smaller store lacks even common words, which would then outweigh all those that it has.
_ENOUGH_THREADS = 500

SHIPPED_WEIGHTS = Path(__file__).parent / "weights" / "ranking.json"


@dataclass
class Hit:
    thread: int
    features: dict[str, float]
    passages: dict[int, Nearness]  # by passage id, the nearest first
    score: float  # log odds that it is the thread asked about, up to a constant


@dataclass
class Lookup:
    """What the keyword and vector indexes hold for a question. It is the slow part of a search."""

    question: str
    vector: Vectors
    holders: dict[str, RowIds]  # for each term of the question, the threads that use it
    passage_scores: defaultdict[int, float]  # by keywords, where the best has 1
    thread_scores: defaultdict[int, float]
    passages: list[int]  # the best, by keywords and by meaning
    threads: list[int]  # the best by keywords
    scope: Scope | None  # the threads that were searched
    total: int  # of the threads among which a word's rarity is judged


class Search:
    def __init__(self, store: Store, embedder: Embedder) -> None:
        self.store, self.embedder = store, embedder
        self.index = VectorIndex(store, embedder)
        # A weight for each feature of a Hit. `whyso train --ranking` fits them.
        self.weights: Features = json.loads(SHIPPED_WEIGHTS.read_bytes())
        self.scope: Scope | None = None

    def narrowed(self, scope: Scope | None) -> "Search":
        """The same search, which finds only threads of the scope."""
        narrowed = copy.copy(self)
        narrowed.scope = scope
        return narrowed

    def covers(self, thread: int) -> bool:
        return self.scope is None or thread in self.scope.threads

    def searched(self) -> Coverage:
        return self.scope.coverage if self.scope else self.store.coverage()

    def shortlist(self, question: str, including: Collection[int] = ()) -> list[Hit]:
        """The best discussions first. Threads in `including` are scored in any case."""
        return self.hits(self.look_up(question), including)

    def look_up(self, question: str, *, in_repository: bool = False) -> Lookup:
        """Among the discussions, or else among the commits, comments and documents."""
        db, terms = self.store.db, keywords.query_terms(question)
        part = db.until_changed(("part", in_repository), lambda: self._part(in_repository))
        scope = part or self.scope
        if part and self.scope:
            scope = Scope(part.threads & self.scope.threads, self.searched())
        vector = self.embedder.embed([question])[0]
        if scope and not scope.threads:
            return Lookup(question, vector, {}, _relative({}), _relative({}), [], [], scope, 0)
        by_words = _relative(keywords.best_passages(db, terms, _PASSAGES_FETCHED, scope))
        whole = _relative(keywords.best_threads(db, terms, _THREADS_FETCHED, scope))
        holders = {term: keywords.rows_with(db, "thread_words", term) for term in terms}
        if part:
            among = part.rows(db, "threads")
            holders = {term: ids[np.isin(ids, among)] for term, ids in holders.items()}
        return Lookup(
            question=question,
            vector=vector,
            holders=holders,
            passage_scores=by_words,
            thread_scores=whole,
            passages=[*list(by_words)[:60], *self.index.nearest(vector, 60, scope)],
            threads=list(whole)[:30],
            scope=scope,
            total=len(part.threads) if part else db.value("SELECT count(*) FROM threads"),
        )

    def hits(self, found: Lookup, including: Collection[int] = ()) -> list[Hit]:
        """Scores the threads that were found, and those in `including`. The best comes first."""
        by_words, whole = found.passage_scores, found.thread_scores
        rows = self.store.db.rows(
            "SELECT thread, id, position, start, end FROM passages"
            " WHERE thread IN (SELECT value FROM json_each(?)"
            " UNION SELECT thread FROM passages WHERE id IN (SELECT value FROM json_each(?)))",
            [json.dumps([*found.threads, *including]), json.dumps(found.passages)],
        )
        if found.scope:
            rows = [row for row in rows if row[0] in found.scope.threads or row[0] in including]
        cosine = defaultdict(float, self.index.cosines(found.vector, [row[1] for row in rows]))
        passages: dict[int, dict[int, Nearness]] = defaultdict(dict)
        for thread, id, post, start, end in rows:
            passages[thread][id] = Nearness(post, (start, end), cosine[id], by_words[id])
        coverage = self._coverage(found, passages)
        hits = []
        for thread, ids in passages.items():
            cosines = sorted((cosine[id] for id in ids), reverse=True)
            features = {
                "thread_words": whole[thread],
                "passage_words": max(by_words[id] for id in ids),
                "cosine": cosines[0],
                "third_cosine": cosines[:3][-1],
                "opening_cosine": cosine[min(ids)],
                "length": log(len(ids)) / 4,
                **coverage[thread],
            }
            nearest = sorted(ids, key=lambda id: -cosine[id] - _KEYWORD_SHARE * by_words[id])
            own = {id: ids[id] for id in nearest}
            hits.append(Hit(thread, features, own, weigh(self.weights, features)))
        return sorted(hits, key=lambda hit: (-hit.score, hit.thread))

    def background(self, topic: str, limit: int, without: int | None) -> list[tuple[int, Passage]]:
        """The passages nearest to a topic, one a thread, from threads other than `without`."""
        hits = [hit for hit in self.shortlist(topic) if hit.thread != without][:limit]
        ids = [next(iter(hit.passages)) for hit in hits]
        return list(keywords.read_passages(self.store.db, ids).values())

    def _part(self, in_repository: bool) -> Scope | None:
        """The threads of one of the two parts of the store, or None if that is all of it."""
        committed = ties.in_repository(self.store)
        if not (in_repository or committed):
            return None
        threads = committed if in_repository else frozenset(self.store.ids()) - committed
        return Scope(threads, self.store.coverage())

    def _coverage(self, found: Lookup, threads: Collection[int]) -> dict[int, dict[str, float]]:
        """How much of the question each thread holds. Rare words count most."""
        question, terms = found.question, list(found.holders)
        weight, holders = {}, {}
        for term, ids in found.holders.items():
            weight[term] = keywords.rarity(len(ids), max(found.total, _ENOUGH_THREADS))
            holders[term] = set(ids[np.isin(ids, list(threads))].tolist())
        names = {name.lower() for name in identifiers(question) + _proper_names(question)}
        exact = [term for term in terms if term in names]

        def share(thread: int, among: list[str]) -> float:
            held = sum(weight[term] for term in among if thread in holders[term])
            return held / sum(weight[term] for term in among) if among else 1.0

        return {
            thread: {"coverage": share(thread, terms), "names": share(thread, exact)}
            for thread in threads
        }


def _proper_names(question: str) -> list[str]:
    return re.findall(r"(?<=\s)[A-Z]\w+", question)


def _relative(scores: dict[int, float]) -> defaultdict[int, float]:
    best = max(scores.values(), default=0) or 1
    return defaultdict(float, {id: score / best for id, score in scores.items()})
