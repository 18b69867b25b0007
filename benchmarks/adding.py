"""A whole `whyso add` in a new process, against the same by an older whyso.

python benchmarks/adding.py ARCHIVE OLD_CHECKOUT [SHARE]

ARCHIVE has a file for each thread, as github-neovim.tar.xz has. SHARE of those, by default 0.15,
are added. The older whyso gets the same threads in the plain form, which every version reads.
"""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from shutil import unpack_archive
from typing import Any

from whyso.records import Thread
from whyso.retrieval.sources.files import read_path

CHECKOUT = Path(__file__).parent.parent


def plain_form(thread: Thread) -> dict[str, Any]:
    posts = [
        post.model_dump(include={"id", "author", "date", "url"}) | {"text": post.raw}
        for post in thread.posts
    ]
    return thread.model_dump(include={"key", "title", "url", "state", "closed"}) | {"posts": posts}


def seconds_to_add(checkout: Path, export: Path) -> tuple[float, float]:
    """By the clock, and of CPU time."""

    def now() -> tuple[float, float]:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), used.ru_utime + used.ru_stime

    with tempfile.TemporaryDirectory() as home:
        clock, cpu = now()
        subprocess.run(
            [sys.executable, "-m", "whyso", "add", export],
            cwd=checkout,
            env=os.environ | {"WHYSO_HOME": home, "PYTHONPATH": str(checkout)},
            stdout=subprocess.DEVNULL,
            check=True,
        )
        return now()[0] - clock, now()[1] - cpu


def main(archive: str, old_checkout: str, share: str = "0.15") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        dump, plain, one = (Path(scratch, name) for name in ("dump", "plain.json", "one.json"))
        unpack_archive(archive, dump)
        files = sorted(dump.rglob("*.json"))
        for file in random.Random(0).sample(files, round(len(files) * (1 - float(share)))):
            file.unlink()
        threads = [plain_form(item) for item in read_path(dump) if isinstance(item, Thread)]
        plain.write_text(json.dumps(threads), encoding="utf-8")
        one.write_text(json.dumps(threads[0]), encoding="utf-8")
        times = []
        for checkout, export in ((CHECKOUT, dump), (Path(old_checkout).resolve(), plain)):
            seconds_to_add(checkout, one)  # so that its models are downloaded and converted
            times.append(seconds_to_add(checkout, export))
    print(f"{len(threads):,} threads of {len(files):,}")
    for name, new, old in zip(("by the clock", "CPU time"), *times, strict=True):
        print(f"  {name}: {new:.1f} s against {old:.1f} s, {new / old:.2f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
