"""Feeds the converters and the file readers random and damaged input, and prints what breaks them.

python benchmarks/fuzz.py MINUTES [--seed N] [--samples PATH ...] [--keep FOLDER]

It looks for an exception, a lost word, a bad span, and time that grows faster than the input. The
readers get damaged copies of the bundled tracker and of the files under --samples. The smallest
input of each kind of fault is kept in FOLDER.
"""

import argparse
import gzip
import io
import json
import random
import re
import signal
import sys
import tempfile
import time
import timeit
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from whyso.errors import WhysoError
from whyso.records import Thread
from whyso.retrieval.sources.files import read_path
from whyso.text.convert import convert

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from marked_words import MARKS, MARKUPS, fault_in_converting, marked_words  # noqa: E402

LARGEST_SAMPLE = 30_000
MOST_CPU_SECONDS = 5
WRONG_VALUES = [None, True, -1, 1e999, 10**30, "", "x", "\ud83d", "\0", [], [None], {}, {"a": 1}]
WRONG_VALUES += ["0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "http://[", "²"]
STRAY_BYTES = [b"\0", b"\xff", b"\x1b", b'"', b",", b"\n", b"\r", b"<", b"&", b"{", b"[", b"9" * 30]

# What is tried, its input, and the check, which returns a fault or None.
Trial = tuple[str, bytes, Callable[[], str | None]]


class Stuck(BaseException):
    """Not an Exception, so that no reader catches it."""


def noisy_body(chance: random.Random) -> Trial:
    markup = chance.choice(MARKUPS)
    body = marked_words(chance, markup)
    return markup, body.encode(), partial(fault_in_converting, body, markup)


def repeating_body(chance: random.Random) -> Trial:
    markup = chance.choice(list(MARKS))
    pieces = [*MARKS[markup], " ", "a", "word ", "A", "1", "."]
    before, unit, after = ("".join(chance.choices(pieces, k=chance.randint(1, 2))) for _ in "123")

    def seconds(characters: int) -> float:
        # timeit stops the garbage collector, whose pauses would look like growth.
        body = before + unit * (characters // len(unit)) + after
        return timeit.timeit(partial(convert, body, markup), timer=time.process_time, number=1)

    def check() -> str | None:
        # Four times the input should take four times as long. Most bodies are too quick to tell.
        if seconds(4_000) > 0.003 and seconds(32_000) > max(9 * seconds(8_000), 0.2):
            return f"time grows too fast with {unit[:20]!r}"
        return None

    return f"{markup} repeated", json.dumps([before, unit, after]).encode(), check


def damaged_file(chance: random.Random, samples: list[Path], scratch: Path) -> Trial:
    sample = chance.choice(samples)
    content = sample.read_bytes()
    for _ in range(chance.randint(1, 3)):
        try:
            content = json.dumps(with_wrong_value(chance, json.loads(content))).encode()
        except ValueError:
            content = with_wrong_bytes(chance, content)
    if chance.random() < 0.2:
        content = with_wrong_bytes(chance, chance.choice([gzip.compress, zipped, bytes])(content))

    def check() -> None:
        (file := scratch / sample.name).write_bytes(content)
        try:
            for item in read_path(file):
                # The store needs text that can be written as UTF-8.
                item.model_dump_json()
                if isinstance(item, Thread):
                    item.sentences()
        except WhysoError:
            pass

    return "readers", content, check


def with_wrong_value(chance: random.Random, value: Any) -> Any:
    if not value or not isinstance(value, dict | list) or chance.random() < 0.1:
        return chance.choice(WRONG_VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value = value.copy()
    if chance.random() < 0.1:
        del value[key]
    else:
        value[key] = with_wrong_value(chance, value[key])
    return value


def with_wrong_bytes(chance: random.Random, content: bytes) -> bytes:
    start = chance.randint(0, len(content))
    end = start + chance.choice([0, 1, 10, 200, len(content)])
    filling = chance.choice([b"", chance.randbytes(1), content[start:end] * 2, *STRAY_BYTES])
    return content[:start] + filling + content[end:]


def zipped(content: bytes) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("export"), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def fault_of(check: Callable[[], str | None]) -> str | None:
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_CPU_SECONDS)
    try:
        return check()
    except (Exception, Stuck) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if frame.filename.startswith(str(ROOT / "whyso"))]
        last = (ours or frames)[-1]
        return f"{type(error).__name__} in {Path(last.filename).name}, {last.name}: {error}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("minutes", type=float)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--samples", type=Path, nargs="*", default=[])
    parser.add_argument("--keep", type=Path, default=Path(tempfile.gettempdir()) / "whyso-fuzz")
    options = parser.parse_args()
    options.keep.mkdir(parents=True, exist_ok=True)
    paths = [each for path in options.samples for each in (path, *sorted(path.rglob("*")))]
    samples = [path for path in paths if path.is_file() and path.stat().st_size <= LARGEST_SAMPLE]
    samples += sorted((ROOT / "whyso/evals/sample/corpora").iterdir())

    def interrupt(*_: object) -> None:
        raise Stuck

    signal.signal(signal.SIGVTALRM, interrupt)
    chance, tried = random.Random(options.seed), Counter[str]()
    smallest: dict[str, int] = {}
    deadline = time.monotonic() + 60 * options.minutes
    with tempfile.TemporaryDirectory() as scratch:
        files = partial(damaged_file, samples=samples, scratch=Path(scratch))
        while time.monotonic() < deadline:
            make = chance.choices([noisy_body, files, repeating_body], weights=[100, 50, 4])[0]
            target, content, check = make(chance)
            tried[target] += 1
            if fault := fault_of(check):
                kind = re.sub(r"\W+", "-", f"{target} {fault.partition(': ')[0]}")
                if kind not in smallest:
                    print(f"{target}: {fault[:200]}", flush=True)
                if len(content) < smallest.get(kind, sys.maxsize):
                    smallest[kind] = len(content)
                    (options.keep / kind).write_bytes(content)
    print(f"{tried.total():,} inputs in {time.process_time():.0f} CPU seconds: {dict(tried)}")
    print(f"{len(smallest)} kinds of fault, kept in {options.keep}")
    return bool(smallest)


if __name__ == "__main__":
    sys.exit(main())
