"""A store of all the corpora, and one ten times as large.

python benchmarks/scale.py DATA NEW_FOLDER

The nine copies are read from the archives again and stored under new keys and titles. They are not
embedded: each gets its original's vectors with noise added. It needs about 4 GB of disk.
"""

import itertools
import resource
import shutil
import statistics
import sys
import time
from pathlib import Path

import numpy as np

from whyso.api import Whyso
from whyso.evals.corpora import corpus_settings
from whyso.evals.labelled import DataFolder
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.records import Thread
from whyso.retrieval.approximate_index import vectors_in
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.store import Store
from whyso.retrieval.store.copies import Intake
from whyso.retrieval.vectors import VectorIndex
from whyso.settings import EMBEDDER, load_settings

COPIES = 10
NOISE = 0.03  # on each number, which leaves a cosine of about 0.86 with the original


def add_copy(store: Store, archives: list[Path], copy: int) -> float:
    """As `add` does it, and the seconds that it took."""

    def renamed(thread: Thread) -> Thread:
        names = {"key": f"C{copy}{thread.key}", "title": f"{thread.title} ({copy})"}
        return thread.model_copy(update=names | {"tracker": f"c{copy}"}) if copy else thread

    start = time.perf_counter()
    for archive in archives:
        source = store.sources.register(archive.name, f"{archive}/{copy}")
        threads = (renamed(item) for item in read_path(archive) if isinstance(item, Thread))
        while batch := list(itertools.islice(threads, 50)):
            store.copies.put(Intake(source), batch)
    return time.perf_counter() - start


def build(data: DataFolder, small: Path, large: Path) -> None:
    archives, store = sorted((data.path / "corpora").iterdir()), Store(large)
    seconds = [add_copy(store, archives, 0)]
    store.db.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.copytree(large, small)
    seconds += [add_copy(store, archives, copy) for copy in range(1, COPIES)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    sizes = [Store(home).coverage().threads for home in (small, large)]
    print(f"add: {sizes[0]:,} threads in {seconds[0]:.0f} s, {sizes[1]:,} in {sum(seconds):.0f} s")
    print(f"  {sum(seconds) / seconds[0]:.1f} times as long, in {peak:.2f} GB", flush=True)


def give_vectors(data: DataFolder, small: Path, large: Path) -> None:
    """The originals' come from the evaluations' stores, which embed a corpus once."""
    db = Store(small).db
    for archive in sorted((data.path / "corpora").iterdir()):
        own = corpus_settings(data, archive.name, load_settings(), Reporter())
        db.rows("ATTACH ? AS own", [str(Store(own.home).db.path)])
        db.rows("INSERT OR IGNORE INTO vectors SELECT * FROM own.vectors")
        db.rows("DETACH own")
    sql = "SELECT id, vector FROM passages JOIN vectors USING (digest) ORDER BY id"
    originals, store = vectors_in(db.rows(sql)).astype(np.float32), Store(large)
    digests = iter(store.db.column("SELECT digest FROM passages ORDER BY id"))
    for copy in range(COPIES):
        noise = np.random.default_rng(copy).normal(0, NOISE * bool(copy), originals.shape)
        vectors = originals + noise
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        with store.db.transaction():
            for vector in vectors.astype("<f2"):
                row = [next(digests), EMBEDDER, vector.tobytes()]
                store.db.rows("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", row)


def recall(home: Path, questions: list[str]) -> float:
    """The share of the 60 nearest passages that the index finds."""
    store, embedder = Store(home), Embedder(load_settings().cache, Reporter())
    index, asked = VectorIndex(store, embedder), embedder.embed(questions)
    rows = store.db.rows("SELECT id, vector FROM passages JOIN vectors USING (digest)")
    ids, cosines = np.array([id for id, _ in rows]), vectors_in(rows).astype(np.float32) @ asked.T
    nearest = (ids[np.argsort(-column)[:60]].tolist() for column in cosines.T)
    found = (index.nearest(query, 60) for query in asked)
    return statistics.mean(len({*a} & {*b}) / 60 for a, b in zip(nearest, found, strict=True))


def asking(small: Path, large: Path, questions: list[str]) -> None:
    """Asked twice and timed the second time, so that mining hides no slowness of search."""
    medians = []
    for home in (small, large):
        share = recall(home, questions)
        whyso, times = Whyso(load_settings(home=home, quick=True)), []
        for question in questions:
            whyso.ask(question)
            start = time.perf_counter()
            whyso.ask(question)
            times.append(time.perf_counter() - start)
        medians.append(statistics.median(times))
        disk = sum(file.stat().st_size for file in home.iterdir()) / 1e9
        passages = Store(home).db.value("SELECT count(*) FROM passages")
        print(f"{passages:,} passages, {disk:.2f} GB: ask {medians[-1]:.2f} s, recall {share:.3f}")
    print(f"  a loaded ask takes {medians[1] / medians[0]:.2f} times as long", flush=True)


def adding_one(large: Path) -> None:
    one, index = large.parent / "one.json", large / "index.npz"
    one.write_text('{"key": "ONE-1", "title": "One more", "posts": [{"text": "Let us add it."}]}')
    before, start = index.stat().st_mtime_ns, time.perf_counter()
    Whyso(load_settings(home=large)).add(one)
    seconds, rewritten = time.perf_counter() - start, index.stat().st_mtime_ns != before
    print(
        f"adding one thread: {seconds:.1f} s; the index was {'' if rewritten else 'not '}rewritten"
    )


def main(data: str, folder: str) -> None:
    labelled, small, large = DataFolder(Path(data)), Path(folder, "small"), Path(folder, "large")
    build(labelled, small, large)
    give_vectors(labelled, small, large)
    asking(small, large, [q.question for q in labelled.questions("dev") if q.thread][::4])
    adding_one(large)


if __name__ == "__main__":
    main(*sys.argv[1:])
