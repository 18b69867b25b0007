"""A whole `ask` with no chat model against `ask --quick`, each in a new process.

python benchmarks/default_ask.py QUESTION      (asked of a copy of the store, with nothing mined)
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from whyso.retrieval.store import Store
from whyso.settings import load_settings

RUNS = 5


def main(question: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = shutil.copytree(load_settings().home, Path(scratch) / "home")
        (home / "config.toml").unlink(missing_ok=True)  # It may name a model.
        environment = os.environ | {"WHYSO_HOME": str(home), "WHYSO_MODEL": ""}

        def seconds(flag: str) -> float:
            Store(home).db.rows("DELETE FROM mined")
            command = [sys.executable, "-m", "whyso", "ask", flag, question]
            start = time.perf_counter()
            subprocess.run(command, env=environment, check=True, capture_output=True)
            return time.perf_counter() - start

        seconds("--full")  # The first run may download and convert models.
        pairs = [(seconds("--quick"), seconds("--full")) for _ in range(RUNS)]
        quick, whole = map(statistics.median, zip(*pairs, strict=True))
        print(f"--quick: {quick:.2f} s; whole: {whole:.2f} s, {whole / quick:.2f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
