"""Two one-core workers against one, and how fast the single writer could go.

python benchmarks/cluster.py CORPUS

It starts the tests' cluster on loopback, first with one node and then with two. The models are
loaded before the clock starts. The ratios need two idle cores; the rates in CPU time do not.
"""

import functools
import itertools
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from whyso import Reporter, Settings, Whyso
from whyso.cluster import jobs
from whyso.cluster.connection import connected
from whyso.cluster.workers import Workers
from whyso.records import Thread
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.store import Store
from whyso.retrieval.store.copies import Intake

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from loopback_cluster import ON_LOOPBACK, LoopbackCluster, loopback_cluster

THREADS, MINED = 400, 100
HOURS = 1e6 / 3600  # for a million threads, at a second each


class Seconds(NamedTuple):
    wall: float
    workers: float  # of CPU time, with Ray's own processes
    writer: float  # of CPU time


def timed(cluster: LoopbackCluster, work: Callable[[], object]) -> Seconds:
    def now() -> Seconds:
        used = sum(sum(process.cpu_times()[:4]) for process in cluster.processes())
        return Seconds(time.perf_counter(), used, time.process_time())

    start = now()
    work()
    seconds = Seconds(*(after - before for after, before in zip(now(), start, strict=True)))
    print(
        f"  {seconds.wall:.1f} s; CPU: workers {seconds.workers:.1f}, writer {seconds.writer:.2f}"
    )
    return seconds


def fill(store: Store, corpus: Path) -> None:
    source = store.sources.register(corpus.name, str(corpus))
    found = (item for item in read_path(corpus) if isinstance(item, Thread))
    threads = itertools.islice(found, THREADS)
    while batch := list(itertools.islice(threads, 50)):
        store.copies.put(Intake(source), batch)


def measure(home: Path, nodes: int) -> dict[str, Seconds]:
    print(f"embedding, rules and mining on {nodes} of 2 nodes")
    store, reporter = Store(home), Reporter()
    with loopback_cluster(nodes, Settings().cache) as cluster, connected(cluster.address):
        whyso = Whyso(Settings(home=home, ray=cluster.address), reporter)
        with Workers(whyso.settings, reporter) as workers:
            texts = [(n, ["We never block the producer."] * 20) for n in range(4 * nodes)]
            short = Thread(key="1", title="", posts=store.thread(store.ids()[0]).posts[:1])
            list(workers.embed(texts))
            list(workers.find_rules(texts))
            list(workers.mine((n, short) for n, _ in texts))
        for table in ("vectors", "sifted", "mined"):
            store.db.rows(f"DELETE FROM {table}")
        with Workers(whyso.settings, reporter) as workers:
            index, rulebook = whyso._search.index, whyso._rulebook
            seconds = {
                "embedding": timed(cluster, lambda: index.embed_missing(reporter, workers.embed)),
                "rules": timed(cluster, lambda: rulebook.catch_up(workers.find_rules)),
            }
        random.seed(0)
        return seconds | {"mining": timed(cluster, lambda: whyso.mine(MINED))}


def main(corpus: str) -> None:
    jobs.order_for = functools.cache(jobs.order_for)  # It loads the writer's own copy of a model.
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(ON_LOOPBACK, RAY_TMPDIR=home)
        store = Store(Path(home))
        fill(store, Path(corpus))
        threads, passages = len(store.ids()), store.db.value("SELECT count(*) FROM passages")
        print(f"{threads} threads, {passages:,} passages")
        one, two = (measure(Path(home), nodes) for nodes in (1, 2))
    print("the rows of the table in docs/cluster.md:")
    for name, (_, workers, writer) in two.items():
        count = min(MINED, threads) if name == "mining" else threads
        print(
            f"| {name} | {count / workers:,.1f} | {HOURS * workers / count:.1f} "
            f"| {count / writer:,.0f} | {HOURS * writer / count:.1f} | {workers / writer:,.0f} |"
        )
    # So few threads are two batches of rules, which says nothing of how well those spread.
    for name in ("embedding", "mining"):
        print(f"{name}: two workers reach {one[name].wall / two[name].wall:.2f} times one's rate")


if __name__ == "__main__":
    main(*sys.argv[1:])
