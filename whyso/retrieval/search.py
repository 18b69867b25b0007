"""Find the threads that may answer a question: keywords and vectors, fused, then reranked."""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from math import log
from pathlib import Path

from whyso.models.encoders import Embedder, Reranker
from whyso.progress import Reporter
from whyso.retrieval import keywords
from whyso.retrieval.passages import Passage
from whyso.retrieval.ranking import RERANKER_ADAPTER, Ranking, shipped_ranking, weigh
from whyso.retrieval.store import Store
from whyso.retrieval.vectors import VectorIndex
from whyso.text.words import identifiers

_PASSAGES_FETCHED = 200
_THREADS_FETCHED = 100
# How many passages of the first, second... thread on the shortlist the reranker reads.
_DEPTHS = (5, 4, 3, 3, 3, 2, 2, 2, 2, 2, 2, 2)
_KEYWORD_SHARE = 0.3
_LOW_LOGIT = -6.0


@dataclass
class Hit:
    thread: int
    features: dict[str, float]
    passage_ids: list[int]  # the nearest first
    passages: dict[Passage, float] = field(default_factory=dict)  # with the reranker's logits
    score: float = 0.0


class Search:
    def __init__(
        self, store: Store, embedder: Embedder, reranker: Reranker, ranking: Ranking
    ) -> None:
        self.store, self.embedder, self.reranker, self.ranking = store, embedder, reranker, ranking
        self.index = VectorIndex(store, embedder)

    def threads(self, question: str, including: Collection[int] = ()) -> list[Hit]:
        """The best first. Threads in `including` are scored whether or not they match."""
        shortlist = self.shortlist(question, including)
        others = shortlist[len(_DEPTHS) :]
        return self.rerank(
            question, shortlist[: len(_DEPTHS)] + [hit for hit in others if hit.thread in including]
        )

    def hit(self, question: str, thread: int) -> Hit:
        """How well this one thread fits."""
        own = [hit for hit in self.shortlist(question, [thread]) if hit.thread == thread]
        return self.rerank(question, own)[0]

    def shortlist(self, question: str, including: Collection[int] = ()) -> list[Hit]:
        db, terms = self.store.db, keywords.query_terms(question)
        query = self.embedder.embed([question])[0]
        by_words = _relative(keywords.best_passages(db, terms, _PASSAGES_FETCHED))
        whole = _relative(keywords.best_threads(db, terms, _THREADS_FETCHED))
        found = [*list(by_words)[:60], *self.index.nearest(query, 60)]
        rows = db.rows(
            "SELECT thread, id FROM passages WHERE thread IN (SELECT value FROM json_each(?)"
            " UNION SELECT thread FROM passages WHERE id IN (SELECT value FROM json_each(?)))",
            [json.dumps([*list(whole)[:30], *including]), json.dumps(found)],
        )
        passages = defaultdict(list)
        for thread, id in rows:
            passages[thread].append(id)
        cosine = defaultdict(float, self.index.cosines(query, [id for _, id in rows]))
        coverage = self._coverage(terms, question, passages)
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
            ids.sort(key=lambda id: -cosine[id] - _KEYWORD_SHARE * by_words[id])
            hits.append(Hit(thread, features, ids, score=weigh(self.ranking.shortlist, features)))
        return sorted(hits, key=lambda hit: (-hit.score, hit.thread))

    def rerank(self, question: str, hits: list[Hit]) -> list[Hit]:
        depths = [*_DEPTHS, *[_DEPTHS[-1]] * len(hits)]
        ids = [
            id for hit, depth in zip(hits, depths, strict=False) for id in hit.passage_ids[:depth]
        ]
        passages = keywords.read_passages(self.store.db, ids).values()
        logits = self.reranker.score(question, [passage.titled() for _, passage in passages])
        by_thread = {hit.thread: hit for hit in hits}
        for (thread, passage), logit in zip(passages, logits.tolist(), strict=True):
            by_thread[thread].passages[passage] = logit
        for hit in hits:
            best, second, *_ = sorted(
                [*hit.passages.values(), _LOW_LOGIT, _LOW_LOGIT], reverse=True
            )
            heading = self.store.heading(hit.thread)
            hit.features |= {
                "shortlist": hit.score,
                "logit": best,
                "second_logit": second,
                "open": float(heading.ending == "open"),
                "pull": float(heading.kind == "pull"),
            }
            hit.score = weigh(self.ranking.threads, hit.features)
        return sorted(hits, key=lambda hit: -hit.score)

    def background(self, topic: str, limit: int, without: int | None) -> list[tuple[int, Passage]]:
        """The passages nearest to a topic, one a thread, from threads other than `without`."""
        hits = [hit for hit in self.shortlist(topic) if hit.thread != without][:limit]
        ids = [hit.passage_ids[0] for hit in hits]
        return list(keywords.read_passages(self.store.db, ids).values())

    def _coverage(
        self, terms: list[str], question: str, threads: Collection[int]
    ) -> dict[int, dict[str, float]]:
        """How much of the question each thread holds. Rare words count most."""
        total = self.store.db.value("SELECT count(*) FROM threads")
        holders = {term: keywords.threads_with(self.store.db, term) for term in terms}
        weight = {term: keywords.rarity(len(holders[term]), total) for term in terms}
        names = {name.lower() for name in identifiers(question) + _proper_names(question)}
        exact = [term for term in terms if term in names]

        def share(thread: int, among: list[str]) -> float:
            held = sum(weight[term] for term in among if thread in holders[term])
            return held / sum(weight[term] for term in among) if among else 1.0

        return {
            thread: {"coverage": share(thread, terms), "names": share(thread, exact)}
            for thread in threads
        }


def open_search(store: Store, cache: Path, reporter: Reporter) -> Search:
    reranker = Reranker(cache, reporter, RERANKER_ADAPTER)
    return Search(store, Embedder(cache, reporter), reranker, shipped_ranking())


def _proper_names(question: str) -> list[str]:
    return re.findall(r"(?<=\s)[A-Z]\w+", question)


def _relative(scores: dict[int, float]) -> defaultdict[int, float]:
    best = max(scores.values(), default=0) or 1
    return defaultdict(float, {id: score / best for id, score in scores.items()})
