"""The threads that are handed to a reader: the best that search finds, and those they grew from."""

from collections.abc import Sequence
from math import log1p

from whyso.records import Candidate
from whyso.retrieval import lineage
from whyso.retrieval.search import Search
from whyso.text.words import words

_SHORTLIST = 16
_TRACED = 3  # the threads whose origins are read too
_ORIGINS = 2  # for each of those
_PASSAGES = 60  # of a thread; with this, a very long one costs the reader no more than others


def candidates_for(
    search: Search, question: str, within: Sequence[int] = ()
) -> dict[int, Candidate]:
    """By thread id, the likeliest first. With `within`, only those threads and their origins."""
    if not (words(question) or within):
        return {}
    store, lookup = search.store, search.look_up(question)
    hits = {hit.thread: hit for hit in search.hits(lookup, within)}
    found = [id for id in within if id in hits] if within else list(hits)[:_SHORTLIST]
    origins = [other for id in found[:_TRACED] for other in lineage.origins(store, id)[:_ORIGINS]]
    origins = list(filter(search.covers, origins))
    if set(origins) - set(hits):
        hits = {hit.thread: hit for hit in search.hits(lookup, [*found, *origins])}
    threads = {id: store.thread(id) for id in dict.fromkeys([*found, *origins]) if id in hits}
    best = max((hits[id].score for id in threads), default=0)
    begun = sorted(thread.created or "" for thread in threads.values())
    return {
        id: Candidate(
            thread,
            hits[id].features
            | {
                "fit": hits[id].score,
                "behind": best - hits[id].score,
                "origin": float(id in origins),
                "cited": log1p(len(lineage.linked(store, id, incoming=True))),
                "newness": begun.index(thread.created or "") / len(begun),
            },
            list(hits[id].passages.values())[:_PASSAGES],
        )
        for id, thread in threads.items()
    }
