"""A default `ask` in a new process: its wait, its memory, and what it downloads the first time.

python benchmarks/start_up.py QUESTION      (asked of a copy of the store, with nothing mined)

The models are downloaded again for it, into a folder that is deleted afterwards.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from whyso.retrieval.store import Store
from whyso.settings import load_settings

RUNS = 5
BERT = ["-c", "from transformers import BertModel; print('imported')"]


class Run(NamedTuple):
    seconds: float  # until its first line
    line: str
    megabytes: float  # at the peak of the whole run


def run(arguments: list[str], environment: dict[str, str]) -> Run:
    start = time.perf_counter()
    command = [sys.executable, "-u", *arguments]
    process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
    line, seconds = process.stdout.readline(), time.perf_counter() - start
    process.stdout.read()
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return Run(seconds, line, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def main(question: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home, cache, hub = (Path(scratch) / name for name in ("home", "cache", "hub"))
        shutil.copytree(load_settings().home, home)
        (home / "config.toml").unlink(missing_ok=True)  # It may name a model.
        folders = {"WHYSO_HOME": str(home), "WHYSO_CACHE": str(cache), "HF_HUB_CACHE": str(hub)}
        environment = os.environ | folders | {"WHYSO_MODEL": ""}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package is compiled.

        def ask() -> Run:
            Store(home).db.rows("DELETE FROM mined")
            return run(["-m", "whyso", "ask", question], environment)

        first = ask()
        if '"' not in first.line:
            sys.exit(f"ask a question that has a reason on record; this gave: {first.line}")
        files = (file for file in hub.rglob("*") if file.is_file() and not file.is_symlink())
        downloaded = sum(file.stat().st_size for file in files)
        print(f"downloads before the first answer: {downloaded / 1e6:.0f} MB")
        print(f"that first answer: {first.seconds:.1f} s, {first.megabytes:.0f} MB at the peak")

        run(BERT, environment)
        asks, imports = zip(*((ask(), run(BERT, environment)) for _ in range(RUNS)), strict=True)
        wait, bert = (statistics.median(each.seconds for each in own) for own in (asks, imports))
        print(f"importing BertModel: {bert:.2f} s")
        print(f"to the first reason: {wait:.2f} s, {wait / bert:.2f} times as long")
        print(f"peak memory: {max(each.megabytes for each in asks):.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
