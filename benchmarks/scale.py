"""A loaded quick answer in a store of 200,000 threads, against the same in one of 5,000.

python benchmarks/scale.py DATA FOLDER [COPIES]

The small store is Neovim's tracker and some of ZooKeeper's. The large one is 40 copies of it under
new keys. They are not embedded: each gets its original's vectors with noise added. Building them
takes some minutes and 8 GB of disk. They stay in FOLDER, and are used again if they are there.
"""

import shutil
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import numpy as np

from whyso.api import Whyso
from whyso.evals.answers.question_sets import answerable_on_dev
from whyso.evals.corpora import corpus_settings
from whyso.evals.labelled import DataFolder
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.retrieval import keywords
from whyso.retrieval.approximate_index import vectors_in
from whyso.retrieval.store import Store
from whyso.retrieval.vectors import VectorIndex
from whyso.settings import EMBEDDER, load_settings

ASKED, FILLER = "github-neovim", "jira-zookeeper"
THREADS, QUESTIONS = 5000, 20
NOISE = 0.03  # on each number, which leaves a cosine of about 0.86 with the original
# Each copy's ids begin after the store's last, and its names begin with `:tag`.
COPYING = """
INSERT INTO sources (id, name, location, live, read)
    SELECT :source, :tag || name, :tag || location, live, read FROM own.sources LIMIT 1;
INSERT INTO threads (id, tracker, key, digest, newest, fields, conversion)
    SELECT id + :thread, :tag || tracker, :tag || key, digest, newest,
    json_set(fields, '$.key', :tag || key, '$.tracker', :tag || tracker), conversion
    FROM own.threads WHERE id <= :last;
INSERT INTO holdings (source, thread)
    SELECT :source, id + :thread FROM own.threads WHERE id <= :last;
INSERT INTO links SELECT thread + :thread, kind, :tag || key FROM own.links WHERE thread <= :last;
INSERT INTO closers
    SELECT thread + :thread, :tag || project, person FROM own.closers WHERE thread <= :last;
INSERT INTO posts SELECT NULL, thread + :thread, position, bot, title, fields, text, raw,
    hidden_words FROM own.posts WHERE thread <= :last;
INSERT INTO passages SELECT id + :passage, thread + :thread, position, start, end, :tag || digest
    FROM own.passages WHERE thread <= :last;
INSERT INTO passage_words (rowid, title, text, parts) SELECT id + :passage, title, text, parts
    FROM own.passages CROSS JOIN own.passage_words AS w ON w.rowid = id WHERE thread <= :last
    ORDER BY id;
INSERT INTO thread_words (rowid, title, text, parts)
    SELECT rowid + :thread, * FROM own.thread_words WHERE rowid <= :last
"""


def add_copies(home: Path, original: Path, tags: list[str], threads: int, noise: float) -> None:
    """Of the original's first threads. It uses plain SQL, since `add` would take half an hour."""
    with closing(sqlite3.connect(Store(home).db.path)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        db.execute("PRAGMA cache_size = -200000")
        db.execute("ATTACH ? AS own", [str(Store(original).db.path)])
        [last] = db.execute(
            "SELECT max(id) FROM (SELECT id FROM own.threads ORDER BY id LIMIT ?)", [threads]
        ).fetchone()
        rows = db.execute(
            "SELECT digest, vector FROM own.vectors WHERE digest IN"
            " (SELECT digest FROM own.passages WHERE thread <= ?)",
            [last],
        ).fetchall()
        originals, random = vectors_in(rows).astype(np.float32), np.random.default_rng(0)
        noises = random.normal(0, noise, originals.shape).astype(np.float32)
        for tag in tags:
            places = {
                name: db.execute(f"SELECT max(id) FROM {name}s").fetchone()[0] + (name == "source")
                for name in ("source", "thread", "passage")
            }
            for statement in COPYING.split(";"):
                db.execute(statement, places | {"tag": tag, "last": last})
            vectors = originals + noises[random.permutation(len(noises))]
            vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("<f2")
            db.executemany(
                "INSERT INTO vectors VALUES (?, ?, ?)",
                (
                    (tag + row[0], EMBEDDER, v.tobytes())
                    for row, v in zip(rows, vectors, strict=True)
                ),
            )
            db.commit()
            print(f"{home.name}: copy {tag}", file=sys.stderr, flush=True)
        db.execute("PRAGMA journal_mode = WAL")


def build(asked: Path, filler: Path, folder: Path, copies: int) -> None:
    small, partial = shutil.copytree(asked, folder / "small"), folder / "partial"
    add_copies(small, filler, ["z"], THREADS - Store(asked).coverage().threads, 0)
    shutil.copytree(small, partial)
    add_copies(partial, small, [f"c{copy}x" for copy in range(1, copies)], THREADS, NOISE)
    partial.rename(folder / "large")


def answer_times(whyso: Whyso, question: str) -> tuple[float, float]:
    """By the clock, and of CPU time. It was searched for before, so that no disk is waited for."""
    whyso._extractor.find(question)
    clock, cpu = time.perf_counter(), time.process_time()
    whyso.ask(question, quick=True, early=True)
    return time.perf_counter() - clock, time.process_time() - cpu


def asking(homes: list[Path], questions: list[str]) -> None:
    stores = [Whyso(load_settings(home=home)) for home in homes]
    # Turn about, so that a busy moment slows both alike. The first question loads the models.
    _, *times = ([answer_times(own, q) for own in stores] for q in [questions[-1], *questions])
    medians = np.median(times, axis=0)
    for home, (clock, cpu) in zip(homes, medians, strict=True):
        store, disk = Store(home), sum(file.stat().st_size for file in home.iterdir()) / 1e9
        passages = store.db.value("SELECT count(*) FROM passages")
        print(f"{store.coverage().threads:,} threads, {passages:,} passages, {disk:.2f} GB:")
        print(f"  the first reason in {clock:.2f} s, and {cpu:.2f} s of CPU time")
    clock, cpu = medians[1] / medians[0]
    print(f"{clock:.2f} times as long by the clock, and {cpu:.2f} times in CPU time", flush=True)


def found_by_words(home: Path, questions: list[str]) -> float:
    """The share of the 200 best passages by BM25 that are found without scoring them all."""
    db, shares = Store(home).db, []
    for terms in map(keywords.query_terms, questions):
        found = keywords.best_passages(db, terms, 200)
        with patch.object(keywords, "_MOST_SCORED", sys.maxsize):
            best = keywords.best_passages(db, terms, 200)
        shares.append(len(found.keys() & best.keys()) / len(best))
    return float(np.mean(shares))


def found_by_meaning(home: Path, questions: list[str]) -> float:
    """The share of the 60 nearest passages that the index finds."""
    store, embedder = Store(home), Embedder(load_settings().cache, Reporter())
    index, asked = VectorIndex(store, embedder), embedder.embed(questions)
    cosines, sql = [], "SELECT rowid, vector FROM vectors WHERE rowid > ? LIMIT 20000"
    rows = store.db.rows(sql, [0])
    while rows:
        cosines.append(asked @ vectors_in(rows).astype(np.float32).T)
        rows = store.db.rows(sql, [rows[-1][0]])
    least = np.partition(np.hstack(cosines), -60)[:, -60] - 1e-6
    found = np.array([list(index.nearest(query, 60).values()) for query in asked])
    return float(np.mean(found >= least[:, None]))


def main(data: str, folder: str, copies: str = "40") -> None:
    labelled, small, large = DataFolder(Path(data)), Path(folder, "small"), Path(folder, "large")
    if not large.exists():
        asked, filler = (
            corpus_settings(labelled, name, load_settings(), Reporter()).home
            for name in (ASKED, FILLER)
        )
        build(asked, filler, Path(folder), int(copies))
    questions = [q.text for q in answerable_on_dev(labelled) if q.corpus == ASKED]
    questions = questions[:: len(questions) // QUESTIONS][:QUESTIONS]
    asking([small, large], questions)
    for home in (small, large):
        words, meaning = found_by_words(home, questions), found_by_meaning(home, questions)
        print(f"{home.name}: finds {words:.3f} of the best by words, and {meaning:.3f} by meaning")


if __name__ == "__main__":
    main(*sys.argv[1:])
