"""How fast a repository is read by the megabyte, beside Jira's JSON. Nothing is embedded.

python benchmarks/repository.py FOLDER-OF-JIRA-JSON CLONE...

The time is the CPU's, git's own included. Code and documents are weighed by the files that are
read, and commits by their messages, authors and dates.
"""

import os
import sys
import tempfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from whyso.records import Notice, Thread
from whyso.retrieval.git import GitFolder
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.sources.repository.choosing import markup_by_name
from whyso.retrieval.sources.repository.commits import read_commits
from whyso.retrieval.sources.repository.files import LARGEST_FILE, Files
from whyso.retrieval.sources.repository.tree import entries_of
from whyso.retrieval.store import Store
from whyso.retrieval.store.copies import Intake


def cpu_time() -> float:
    return sum(os.times()[:4])


def cost(size: int, found: Iterable[Thread | Notice]) -> tuple[float, float, float]:
    """Megabytes, the seconds to read them, and the seconds to read and store them."""
    with tempfile.TemporaryDirectory() as home:
        store = Store(Path(home))
        intake = Intake(store.sources.register("source", "source"))
        start = cpu_time()
        threads = [each for each in found if isinstance(each, Thread)]
        read = cpu_time()
        store.copies.put(intake, threads)
        return size / 1e6, read - start, cpu_time() - start


def costs_of(clone: Path) -> dict[str, tuple[float, float, float]]:
    git = GitFolder(clone)
    entries = entries_of(git, "HEAD").values()
    chosen = [(e, m) for e in entries if (m := markup_by_name(e.path)) and e.size <= LARGEST_FILE]
    log = git.run("rev-list", "--format=%aN%n%at%n%B", "HEAD")
    costs = {"commits": cost(len(log.encode()), read_commits(git, "HEAD", "git:", None))}
    for form in ("code", "documents"):
        own = [(e, markup) for e, markup in chosen if (markup == "comment") == (form == "code")]
        files = Files(git, clone, "HEAD", "git:", None)
        costs[form] = cost(sum(entry.size for entry, _ in own), files.read(own))
    return costs | {"all": tuple(map(sum, zip(*costs.values(), strict=True)))}


def main(jira: Path, *clones: Path) -> None:
    cost(0, islice(read_path(jira), 20))  # Loading the readers is no part of Jira's speed.
    size, read, stored = cost(sum(f.stat().st_size for f in jira.rglob("*.json")), read_path(jira))
    print(f"Jira: {size:.1f} MB, read at {size / read:.2f} MB/s, stored at {size / stored:.2f}")
    for clone in clones:
        for form, (own, own_read, own_stored) in costs_of(clone.resolve()).items():
            print(
                f"{clone.name}, {form}: {own:.1f} MB; as a share of Jira's speed, "
                f"read {own / own_read / (size / read):.2f}, "
                f"read and stored {own / own_stored / (size / stored):.2f}"
            )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
