"""The threads that are handed to a reader: the best that search finds, and those they grew from.

A repository has far more comments than its tracker has threads, so each is searched by itself.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain, zip_longest
from math import log1p

from whyso.models.linear import weigh
from whyso.records import Candidate, Thread
from whyso.retrieval import lineage
from whyso.retrieval.landings import landing_of
from whyso.retrieval.search import Hit, Search
from whyso.text.words import words

_SHORTLIST = 16
_TRACED = 3  # the threads whose origins are read too
_ORIGINS = 2  # for each of those
_PASSAGES = 60  # of a thread; with this, a very long one costs the reader no more than others
# The features that say how well a thread's words fit the question.
_FIT = ("thread_words", "passage_words", "cosine", "opening_cosine", "coverage", "names")


def candidates_for(
    search: Search, question: str, within: Sequence[int] = (), *, with_commits: bool = True
) -> dict[int, Candidate]:
    """By thread id, the likeliest first. With `within`, only those threads and their origins.

    `with_commits` adds the commits that went in for the best threads.
    """
    if not (words(question) or within):
        return {}
    store = search.store
    discussions = _Found(search, question, within, in_repository=False)
    repository = _Found(search, question, within, in_repository=True)
    traced = discussions.best[:_TRACED]
    origins = {
        id: lineage.origins(store, id)[:_ORIGINS] for id in traced + repository.best[:_TRACED]
    }
    discussions.add_origins([other for own in origins.values() for other in own])
    for id in repository.best[:_TRACED]:
        discussions.take_over(repository.hits[id], origins[id])
    if with_commits:
        commits = (list(landing_of(store, id).commits)[:_ORIGINS] for id in traced)
        repository.add_origins(list(chain.from_iterable(commits)))
    said, committed = discussions.candidates(), repository.candidates()
    for id, candidate in list(committed.items()):
        threads = (said[other].thread for other in lineage.origins(store, id) if other in said)
        if id not in within and _adds_nothing(candidate.thread, list(threads)):
            del committed[id]
    # A reader that has room for only the first few still gets some of each.
    pairs = iter(said.items())
    return dict(filter(None, chain.from_iterable(zip_longest(pairs, pairs, committed.items()))))


class _Found:
    """What search finds among the discussions, or in the repository."""

    def __init__(
        self, search: Search, question: str, within: Sequence[int], *, in_repository: bool
    ) -> None:
        self._search, self._store = search, search.store
        named = [id for id in within if self._store.heading(id).in_repository == in_repository]
        self._lookup = cache(lambda: search.look_up(question, in_repository=in_repository))
        hits = search.hits(self._lookup(), named) if named or not within else []
        self.hits = {hit.thread: hit for hit in hits}
        self.best = [id for id in named if id in self.hits] if within else [*self.hits][:_SHORTLIST]
        self._origins: list[int] = []
        self._is_named = bool(within)

    def add_origins(self, ids: list[int]) -> None:
        self._origins = list(filter(self._search.covers, ids))
        if set(self._origins) - set(self.hits):
            hits = self._search.hits(self._lookup(), [*self.best, *self._origins])
            self.hits = {hit.thread: hit for hit in hits}

    def take_over(self, hit: Hit, origins: list[int]) -> None:
        """If the question fits a commit better than any thread, its threads fit it as well."""
        rivals = [self.hits[id].features for id in self.best[:_TRACED]]
        if any(own[name] > hit.features[name] for own in rivals for name in ("cosine", "coverage")):
            return
        for own in (self.hits[id] for id in origins if id in self.hits):
            own.features |= {name: max(own.features[name], hit.features[name]) for name in _FIT}
            own.score = weigh(self._search.weights, own.features)

    def candidates(self) -> dict[int, Candidate]:
        store, hits = self._store, self.hits
        ids = [id for id in dict.fromkeys([*self.best, *self._origins]) if id in hits]
        threads = {id: store.thread(id) for id in ids}
        best = max((hits[id].score for id in threads), default=0)
        begun = sorted(thread.created or "" for thread in threads.values())
        among = len(threads) if self._is_named or not threads else self._lookup().total
        return {
            id: Candidate(
                thread,
                hits[id].features
                | {
                    "fit": hits[id].score,
                    "behind": best - hits[id].score,
                    "origin": float(id in self._origins),
                    "cited": log1p(len(lineage.linked(store, id, incoming=True))),
                    "newness": begun.index(thread.created or "") / len(begun),
                },
                list(hits[id].passages.values())[:_PASSAGES],
                among,
            )
            for id, thread in threads.items()
        }


def _adds_nothing(item: Thread, origins: list[Thread]) -> bool:
    """A merge often repeats its pull request's description, which is better read there."""
    said = " ".join(words(" ".join(thread.posts[0].text for thread in origins)))
    sentences = [" ".join(words(quote.text)) for quote in item.sentences()]
    return item.kind == "commit" and 2 * sum(each in said for each in sentences) >= len(sentences)
