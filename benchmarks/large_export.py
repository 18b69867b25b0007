"""The memory that it takes to add one large JSON export, without embedding it.

python benchmarks/large_export.py MEGABYTES [array|wrapped|github]      (on Linux)
"""

import json
import random
import resource
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from whyso.api import Whyso
from whyso.settings import load_settings

WORDS = "the cache queue grows because we poll each worker and a lock is held too long".split()  # noqa: SIM905
DATE = "2024-01-01T09:00:00Z"


def prose(seed: str) -> str:
    return " ".join(random.Random(seed).choices(WORDS, k=40)).capitalize() + "."


def person(number: int) -> dict[str, Any]:
    """As in real exports, most of the bytes are in small objects that whyso does not read."""
    links = {f"link{n}": f"https://tracker.example/users/{number}/{n}" for n in range(20)}
    return {"name": f"user{number}", "login": f"user{number}", "links": links}


def jira_issue(number: int) -> dict[str, Any]:
    comments = [
        {"id": n, "author": person(n), "created": DATE, "body": prose(f"{number}.{n}")}
        for n in range(8)
    ]
    fields = {"summary": f"Issue {number}", "created": DATE, "comment": {"comments": comments}}
    return {"key": f"BIG-{number}", "fields": fields}


def github_issue(number: int) -> dict[str, Any]:
    comments = [
        {"id": n, "user": person(n), "created_at": DATE, "body": prose(f"{number}.{n}")}
        for n in range(8)
    ]
    url = f"https://github.com/o/r/issues/{number}"
    return {"html_url": url, "number": number, "title": "T", "state": "open", "comments": comments}


def write_export(path: Path, megabytes: int, form: str) -> None:
    issue = github_issue if form == "github" else jira_issue
    with path.open("w", encoding="utf-8") as file:
        file.write('{"issues": [' if form == "wrapped" else "[")
        number = 1
        while file.tell() < megabytes * 1_000_000:
            file.write(json.dumps(issue(number)) + ",")
            number += 1
        file.write(json.dumps(issue(number)) + ("]}" if form == "wrapped" else "]"))


def main(megabytes: str, form: str = "array") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch) / "export.json"
        write_export(export, int(megabytes), form)
        start = time.process_time()
        added = Whyso(load_settings(home=Path(scratch) / "home")).add(export, embed=False)
        seconds = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(
            f"{megabytes} MB, {form}: {added.added:,} threads, {seconds:.0f} CPU s, {peak:.0f} MB"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
