"""What a cheaper embedder would do to search and to the reader's first stage, in Neovim's tracker.

python benchmarks/embedders.py DATA

Both keep their weights. The means of the embedder's lowest layers are mapped to its own by a ridge
regression, fitted on ZooKeeper's passages. A static embedding is its vector of each token alone.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from whyso.evals.labelled import DataFolder
from whyso.models.checkpoints import Checkpoint
from whyso.models.downloads import model_folder
from whyso.models.encoders import TOKENS, Embedder, Vectors
from whyso.models.onnx_graph import write_graph
from whyso.models.runtime import Encoder, open_session, read_tokenizer
from whyso.progress import Reporter
from whyso.reader.card import SHIPPED, read_card
from whyso.reader.selection import best_prospects
from whyso.retrieval.keywords import read_passages
from whyso.retrieval.store import Store
from whyso.settings import EMBEDDER, load_settings
from whyso.training.questions import Asked, open_corpora, questions_of

FITTED = "jira-zookeeper"
DEPTH = 2  # With more layers, `add` would not be twice as fast.
FITTED_PASSAGES, RIDGE = 1500, 0.01
COMMON = 1e-3  # a token with this share of the text counts half in a static embedding

Embed = Callable[[Sequence[str]], Vectors]


class InMemory:
    """Stands in for search's index."""

    def __init__(self, ids: list[int], vectors: Vectors) -> None:
        self.ids, self.vectors = ids, vectors
        self.places = {id: place for place, id in enumerate(ids)}

    def nearest(self, query: Vectors, limit: int, _scope: None) -> list[int]:
        return [self.ids[place] for place in np.argsort(-(self.vectors @ query))[:limit]]

    def cosines(self, query: Vectors, passages: Collection[int]) -> dict[int, float]:
        own = self.vectors[[self.places[id] for id in passages]]
        return dict(zip(passages, (own @ query).tolist(), strict=True))


def passages_in(store: Store, limit: int = -1) -> dict[int, str]:
    ids = store.db.column("SELECT id FROM passages ORDER BY digest LIMIT ?", [limit])
    return {id: passage.titled() for id, (_, passage) in read_passages(store.db, ids).items()}


def tokens_of(texts: Sequence[str]) -> list[list[int]]:
    tokenizer = read_tokenizer(model_folder(EMBEDDER, Reporter()), TOKENS)
    return [each.ids for each in tokenizer.encode_batch(list(texts))]


def unit(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def shallow(fitted: list[str], scratch: Path) -> Embed:
    checkpoint = Checkpoint(model_folder(EMBEDDER, Reporter()))
    checkpoint.config["num_hidden_layers"] = DEPTH
    write_graph(checkpoint, scratch / "shallow.onnx", int8=True)
    session = open_session(scratch / "shallow.onnx")

    def means(texts: Sequence[str]) -> Vectors:
        inputs = ({"ids": np.array(ids), "types": np.zeros_like(ids)} for ids in tokens_of(texts))
        return np.array([session.run([str(DEPTH)], own)[0].mean(0) for own in inputs])

    given, wanted = means(fitted), Embedder(load_settings().cache, Reporter()).embed(fitted)
    centre = given.mean(0)
    squares = (given - centre).T @ (given - centre)
    squares += RIDGE * squares.diagonal().mean() * np.eye(len(squares))
    mapping = np.linalg.solve(squares, (given - centre).T @ (wanted - wanted.mean(0)))
    return lambda texts: unit((means(texts) - centre) @ mapping + wanted.mean(0))


def static(texts: list[str]) -> Embed:
    """It embeds only texts whose tokens are among these."""
    encoder = Encoder(EMBEDDER, load_settings().cache, Reporter())
    tokens, counts = np.unique(np.concatenate(tokens_of(texts)), return_counts=True)
    first, last = tokens_of([""])[0]
    table = np.array(encoder.read([[first, id, last] for id in tokens], lambda _, s: s.mean(0)))
    table = (table - table.mean(0)) * (COMMON / (COMMON + counts / counts.sum()))[:, None]
    return lambda own: unit(
        np.array([table[tokens.searchsorted(i)].sum(0) for i in tokens_of(own)])
    )


def report(name: str, questions: Sequence[Asked]) -> None:
    card, rows = read_card(SHIPPED), []
    for asked in questions:
        best = best_prospects(asked.question, asked.corpus.candidates(asked.question), card)
        window, _, signs = max(best, key=lambda each: each.signs["hunch"].max())
        quote = window.quotes[signs["hunch"].argmax()]
        leads = any(thread.key == quote.thread for thread in asked.threads)
        is_read = any(asked.is_answered_in(each.window) for each in best)
        rows.append([is_read, leads, quote.id in asked.reasons])
    read, lead, first = np.mean(rows, axis=0)
    print(
        f"{name}: a reason is read {read:.3f}; best hunch's thread {lead:.3f}, itself {first:.3f}"
    )


def main(data: str) -> None:
    labelled = DataFolder(Path(data))
    corpus = open_corpora(labelled, load_settings(), Reporter())
    questions = [asked for asked in questions_of(labelled, "dev", corpus) if asked.reasons]
    search = questions[0].corpus.search
    passages = passages_in(search.store)
    print(f"{len(questions)} questions, {len(passages):,} passages")
    report("the embedder", questions)
    with tempfile.TemporaryDirectory() as scratch:
        fitted = list(passages_in(corpus(FITTED).search.store, FITTED_PASSAGES).values())
        ways = {
            f"{DEPTH} of its layers": shallow(fitted, Path(scratch)),
            "static": static([*passages.values(), *(asked.question for asked in questions)]),
        }
        for name, embed in ways.items():
            start = time.process_time()
            search.index = InMemory(list(passages), embed(list(passages.values())))
            search.embedder = SimpleNamespace(embed=embed)
            report(f"{name} ({time.process_time() - start:.0f} s to embed)", questions)


if __name__ == "__main__":
    main(*sys.argv[1:])
