"""What a cheaper embedder would do to the shortlist, in a sample of Neovim's tracker.

python benchmarks/embedders.py DATA

The sample is the threads that answer every other dev question, and a tenth of the rest. Search
keeps its weights. A shallower encoder's means are mapped to the embedder's by a ridge regression,
fitted on ZooKeeper's passages. A static embedding is the embedder's vector of each token alone.
"""

import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from whyso.evals.answers.question_sets import answerable_on_dev
from whyso.evals.corpora import corpus_settings
from whyso.evals.labelled import DataFolder
from whyso.models.encoders import TOKENS, Embedder, Vectors
from whyso.models.runtime import Encoder, read_tokenizer
from whyso.progress import Reporter
from whyso.retrieval.keywords import read_passages
from whyso.retrieval.scope import scope_of
from whyso.retrieval.search import Lookup, Search
from whyso.retrieval.store import Store
from whyso.settings import EMBEDDER, load_settings

ASKED, FITTED = "github-neovim", "jira-zookeeper"
DEPTHS, FITTED_PASSAGES, RIDGE = (2, 3, 4), 1500, 0.01
COMMON = 1e-3  # a token with this share of the text counts half in a static embedding


class InMemory:
    """Stands in for search's index."""

    def __init__(self, ids: list[int], vectors: Vectors) -> None:
        self.vectors, self.places = vectors, {id: place for place, id in enumerate(ids)}

    def cosines(self, query: Vectors, passages: Collection[int]) -> dict[int, float]:
        own = self.vectors[[self.places[id] for id in passages]]
        return dict(zip(passages, (own @ query).tolist(), strict=True))


def texts_of(store: Store, ids: list[int]) -> list[str]:
    return [passage.titled() for _, passage in read_passages(store.db, ids).values()]


def ways_to_embed(texts: list[str], fitted: list[str]) -> dict[str, Vectors]:
    encoder = Encoder(EMBEDDER, load_settings().cache, Reporter())
    tokenizer = read_tokenizer(encoder.folder, TOKENS)
    ids = [each.ids for each in tokenizer.encode_batch(texts + fitted)]
    means = encoder.read(ids, lambda _, *own: np.mean(own, 1), layers=[*DEPTHS, encoder.depth])
    own, fit = np.split(np.stack(means, 1), [len(texts)], axis=1)
    ways = {"the embedder": own[-1]}
    for place, depth in enumerate(DEPTHS):
        given, centre = fit[place] - fit[place].mean(0), fit[-1].mean(0)
        squares = given.T @ given
        squares += RIDGE * squares.diagonal().mean() * np.eye(len(squares))
        mapping = np.linalg.solve(squares, given.T @ (fit[-1] - centre))
        ways[f"{depth} of its layers"] = (own[place] - fit[place].mean(0)) @ mapping + centre
    tokens, counts = np.unique(np.concatenate(ids[: len(texts)]), return_counts=True)
    first, last = tokenizer.encode("").ids
    table = np.array(encoder.read([[first, id, last] for id in tokens], lambda _, s: s.mean(0)))
    table = (table - table.mean(0)) * (COMMON / (COMMON + counts / counts.sum()))[:, None]
    ways["static"] = np.array([table[tokens.searchsorted(i)].sum(0) for i in ids[: len(texts)]])
    return {name: own / np.linalg.norm(own, axis=1, keepdims=True) for name, own in ways.items()}


def rank_of(search: Search, found: Lookup, right: set[int]) -> float:
    ranks = (rank for rank, hit in enumerate(search.hits(found), 1) if hit.thread in right)
    return next(ranks, np.inf)


def compare(labelled: DataFolder, store: Store, other: Store) -> None:
    questions = [q for q in answerable_on_dev(labelled) if q.corpus == ASKED][::2]
    answering = [
        {id for key in {q.thread, *(r.thread for r in q.reasons)} if key for id in store.find(key)}
        for q in questions
    ]
    scope = scope_of(store, among=set(store.ids()[::10]).union(*answering))
    ids = scope.rows(store.db, "passages").tolist()
    fitted = other.db.column("SELECT id FROM passages ORDER BY digest LIMIT ?", [FITTED_PASSAGES])
    texts = [*(q.text for q in questions), *texts_of(store, ids)]
    search = Search(store, Embedder(load_settings().cache, Reporter())).narrowed(scope)
    lookups = [search.look_up(q.text) for q in questions]
    print(f"{len(questions)} questions, {len(scope.threads)} threads, {len(ids):,} passages")
    for name, vectors in ways_to_embed(texts, texts_of(other, fitted)).items():
        asked, passages = np.split(vectors, [len(questions)])
        search.index, ranks = InMemory(ids, passages), []
        for found, query, right in zip(lookups, asked, answering, strict=True):
            nearest = [ids[place] for place in np.argsort(-passages @ query)[:60]]
            own = replace(found, vector=query, passages=[*found.passages[:-60], *nearest])
            ranks.append(rank_of(search, own, right))
        shares = (f"{np.mean(np.array(ranks) <= n):.2f} in the first {n}" for n in (1, 3, 16))
        print(f"  {name}: {', '.join(shares)}", flush=True)


def main(data: str) -> None:
    labelled = DataFolder(Path(data))
    stores = (corpus_settings(labelled, c, load_settings(), Reporter()) for c in (ASKED, FITTED))
    compare(labelled, *(Store(settings.home) for settings in stores))


if __name__ == "__main__":
    main(*sys.argv[1:])
