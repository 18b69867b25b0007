"""How long an answer takes: against plain hybrid search, and in a long thread against a short one.

It also times embedding against torch in float32. CORPUS is one that the dev questions ask about.

python benchmarks/answering.py DATA CORPUS
"""

import json
import random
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
from whyso.evals.answers.question_sets import answerable_on_dev
from whyso.evals.baselines import PlainSearch
from whyso.evals.corpora import corpus_settings
from whyso.evals.labelled import DataFolder
from whyso.models.downloads import loading, model_folder
from whyso.models.encoders import TOKENS, Embedder
from whyso.progress import Reporter
from whyso.retrieval.keywords import read_passages
from whyso.retrieval.store import Store
from whyso.settings import EMBEDDER, Settings, load_settings

QUESTIONS = 25
COMMENTS = (200, 2000)
# What the made-up thread decides, by the question that asks for it.
DECISIONS = {
    "why not a linked list for the queue": "We dropped the linked list for the queue, because"
    " following its pointers misses the processor's cache on every item.",
    "why is the log synced in batches": "Let us sync the log in batches, since one sync for each"
    " write limits us to a few hundred writes a second.",
    "reason for the limit on message size": "I added a limit on message size, because one huge"
    " message could use up all the memory of the server.",
}


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def answer_times(whyso: Whyso, question: str) -> tuple[float, float]:
    """The seconds to the first reason, and to a whole quick answer, with nothing mined before."""
    Store(whyso.settings.home).db.rows("DELETE FROM mined")
    first = seconds(lambda: whyso.ask(question, quick=True, early=True))
    return first, seconds(lambda: whyso.ask(question, quick=True))


def medians(measure: Callable[[str], tuple[float, ...]], questions: list[str]) -> list[float]:
    """The first run loads the models, so it is not counted."""
    _, *times = map(measure, [questions[-1], *questions])
    return [statistics.median(column) for column in zip(*times, strict=True)]


def against_search(settings: Settings, questions: list[str]) -> None:
    whyso, plain = Whyso(settings), PlainSearch(settings, Reporter())
    first, whole, hybrid = medians(
        lambda question: (*answer_times(whyso, question), seconds(plain.hybrid, question)),
        questions,
    )
    print(f"{len(questions)} questions, nothing mined. Plain hybrid search: median {hybrid:.2f} s")
    print(f"  the first reason: {first:.2f} s, {first / hybrid:.2f} times as long")
    print(f"  a whole quick answer: {whole:.2f} s, {whole / hybrid:.2f} times as long", flush=True)


def made_up_thread(comments: int) -> dict[str, Any]:
    """The decisions, among remarks that use their words. No two comments are the same."""
    choose = random.Random(0).choice
    parts = ("queue", "log", "message parser", "server", "cache", "linked list", "size check")
    events = (
        "got slower",
        "passed the tests",
        "needs a comment",
        "looks fine",
        "ran out of memory",
    )
    texts = [
        f"In build {number} the {choose(parts)} {choose(events)} on my machine. "
        f"I also saw that the {choose(parts)} {choose(events)} after the last change."
        for number in range(comments)
    ]
    for place, decision in enumerate(DECISIONS.values(), 1):
        texts[place * comments // (len(DECISIONS) + 1)] = decision
    texts.insert(0, "The server is too slow under load, so this reworks its queue and its log.")
    posts = [{"author": f"user{n % 12}", "text": text} for n, text in enumerate(texts)]
    return {"key": "LONG-1", "title": "Rework the server", "state": "Fixed", "posts": posts}


def long_against_short(settings: Settings, scratch: Path) -> None:
    stores = []
    for comments in COMMENTS:
        export = scratch / f"{comments}.json"
        export.write_text(json.dumps(made_up_thread(comments)), encoding="utf-8")
        stores.append(Whyso(settings.model_copy(update={"home": scratch / str(comments)})))
        stores[-1].add(export)
    short, long = stores
    times = medians(lambda q: (*answer_times(short, q), *answer_times(long, q)), list(DECISIONS))
    print(f"A thread of {COMMENTS[1]:,} comments against one of {COMMENTS[0]:,}:")
    names = ("the first reason", "a whole quick answer")
    for name, few, many in zip(names, times[:2], times[2:], strict=True):
        print(f"  {name}: {many:.2f} s against {few:.2f} s, {many / few:.2f} times as long")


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
    asked = [q.text for q in answerable_on_dev(folder) if q.corpus == corpus and not q.blind]
    if not asked:
        sys.exit(f"the short set of dev has no question about {corpus}")
    settings = corpus_settings(folder, corpus, load_settings(), Reporter())
    with tempfile.TemporaryDirectory() as scratch:
        home = shutil.copytree(settings.home, Path(scratch) / "home")
        against_search(settings.model_copy(update={"home": home}), asked[:QUESTIONS])
        long_against_short(settings, Path(scratch))
    embedding(settings)


if __name__ == "__main__":
    main(*sys.argv[1:])
