"""A quick answer against plain hybrid search, and embedding against torch in float32.

python benchmarks/answering.py DATA CORPUS
"""

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

from whyso.api import Whyso
from whyso.evals.baselines import PlainSearch
from whyso.evals.corpora import corpus_settings
from whyso.evals.labelled import DataFolder
from whyso.models.downloads import loading, model_folder
from whyso.models.encoders import TOKENS, Embedder
from whyso.progress import Reporter
from whyso.retrieval.keywords import read_passages
from whyso.retrieval.store import Store
from whyso.settings import EMBEDDER, Settings, load_settings


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def answers(settings: Settings, questions: list[str]) -> None:
    whyso, plain, store = Whyso(settings), PlainSearch(settings, Reporter()), Store(settings.home)
    times = []
    for question in [questions[0], *questions]:
        store.db.rows("DELETE FROM mined")
        times.append((seconds(whyso.ask, question), seconds(plain.hybrid, question)))
    ours, theirs = (statistics.median(side) for side in zip(*times[1:], strict=True))
    print(f"{len(questions)} questions, nothing mined: median {ours:.2f} s against {theirs:.2f} s")
    print(f"an answer takes {ours / theirs:.2f} times as long as plain hybrid search")


def embedding(settings: Settings) -> None:
    db = Store(settings.home).db
    passages = read_passages(db, db.column("SELECT id FROM passages LIMIT 512")).values()
    texts = sorted((passage.titled() for _, passage in passages), key=len)
    folder, embedder = model_folder(EMBEDDER, Reporter()), Embedder(settings.cache, Reporter())
    with loading(EMBEDDER):
        tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)

    @torch.inference_mode()
    def in_float32() -> None:
        for start in range(0, len(texts), 32):
            options = {"padding": True, "truncation": True, "max_length": TOKENS}
            model(**tokenizer(texts[start : start + 32], return_tensors="pt", **options))

    embedder.embed(texts[:1])
    ours, theirs = seconds(embedder.embed, texts), seconds(in_float32)
    print(f"{len(texts) / ours:.0f} passages a second: {theirs / ours:.2f} times torch in float32")


def main(data: str, corpus: str) -> None:
    folder = DataFolder(Path(data))
    settings = corpus_settings(folder, corpus, load_settings(quick=True), Reporter())
    with tempfile.TemporaryDirectory() as scratch:
        home = shutil.copytree(settings.home, Path(scratch) / "home")
        asked = [q.question for q in folder.questions("dev") if q.corpus == corpus and q.thread]
        answers(settings.model_copy(update={"home": home}), asked[:25])
    embedding(settings)


if __name__ == "__main__":
    main(*sys.argv[1:])
