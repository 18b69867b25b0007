"""What a cold `ask --quick` spends on loading, against importing BERT from transformers.

python benchmarks/start_up.py QUESTION      (asked of a copy of the store)
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from whyso.api import Whyso
from whyso.retrieval.store import Store
from whyso.settings import load_settings


def main(question: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = shutil.copytree(load_settings().home, Path(scratch) / "home")
        whyso = Whyso(load_settings(home=home, quick=True))
        whyso.ask(question)

        def seconds(work: Callable[[], object], mined: bool = True) -> float:
            times = []
            for _ in range(3):
                Store(home).db.rows("DELETE FROM mined WHERE NOT ?", [mined])
                start = time.perf_counter()
                work()
                times.append(time.perf_counter() - start)
            return statistics.median(times)

        def python(code: str) -> Callable[[], object]:
            return lambda: subprocess.run(
                [sys.executable, "-c", code], check=True, capture_output=True
            )

        cold = python(
            f"import os, sys; os.environ['WHYSO_HOME'] = {str(home)!r}\n"
            f"sys.argv[1:] = ['ask', '--quick', {question!r}]; import whyso.ui.cli as c; c.main()"
        )
        bert = seconds(python("from transformers import BertModel"))
        print(f"importing BertModel: {bert:.1f} s")
        for name, mined in (("nothing mined", False), ("its threads mined", True)):
            loading = seconds(cold, mined) - seconds(lambda: whyso.ask(question), mined)
            print(f"{name}: loading takes {loading:.1f} s, {loading / bert:.2f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
