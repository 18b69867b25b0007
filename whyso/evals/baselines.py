"""Plain search, with no miner and nothing tuned: what whyso has to beat."""

from collections import defaultdict
from typing import NamedTuple

from whyso.models.encoders import Embedder, Reranker
from whyso.progress import Reporter
from whyso.records import Quote
from whyso.retrieval import keywords
from whyso.retrieval.passages import Passage
from whyso.retrieval.scope import Scope
from whyso.retrieval.store import Store
from whyso.retrieval.vectors import VectorIndex
from whyso.settings import Settings
from whyso.text.words import stems

_FETCHED = 100
_RERANKED = 50
_FUSION = 60
_PASSAGES_QUOTED = 3


class Found(NamedTuple):
    threads: list[str]
    reasons: list[Quote]
    confidence: float


class PlainSearch:
    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        self._store = Store(settings.home)
        self._embedder = Embedder(settings.cache, reporter)
        self._reranker = Reranker(settings.cache, reporter)
        self._index = VectorIndex(self._store, self._embedder)

    def keyword(self, question: str) -> Found:
        """BM25. Its confidence is the best score for each word asked."""
        terms = keywords.query_terms(question)
        scores = keywords.best_passages(self._store.db, terms, _FETCHED)
        passages = list(keywords.read_passages(self._store.db, scores).values())
        asked = stems(question)
        reasons = sorted(self._sentences(passages), key=lambda q: -len(asked & stems(q.text)))
        confidence = max(scores.values(), default=0) / max(len(terms), 1)
        return Found(self._keys(passages), reasons, confidence)

    def hybrid(self, question: str, scope: Scope | None = None) -> Found:
        """BM25 and vectors, fused by rank, then reranked. Its confidence is the best logit."""
        terms = keywords.query_terms(question)
        by_words = keywords.best_passages(self._store.db, terms, _FETCHED, scope)
        by_vector = self._index.nearest(self._embedder.embed([question])[0], _FETCHED, scope)
        fused: dict[int, float] = defaultdict(float)
        for ranking in (by_words, by_vector):
            for rank, id in enumerate(ranking):
                fused[id] += 1 / (_FUSION + rank)
        best = sorted(fused, key=lambda id: -fused[id])[:_RERANKED]
        found = list(keywords.read_passages(self._store.db, best).values())
        found = [(id, passage) for id, passage in found if not scope or id in scope.threads]
        logits = self._reranker.score(question, [passage.titled() for _, passage in found])
        passages = [found[index] for index in logits.argsort()[::-1]]
        quotes = self._sentences(passages)
        order = self._reranker.score(question, [quote.text for quote in quotes]).argsort()[::-1]
        return Found(self._keys(passages), [quotes[index] for index in order], float(logits.max()))

    def _keys(self, passages: list[tuple[int, Passage]]) -> list[str]:
        ids = list(dict.fromkeys(id for id, _ in passages))[:5]
        return [self._store.heading(id).key for id in ids]

    def _sentences(self, passages: list[tuple[int, Passage]]) -> list[Quote]:
        top = passages[:_PASSAGES_QUOTED]
        return [quote for id, passage in top for quote in passage.quotes(self._store.thread(id))]
