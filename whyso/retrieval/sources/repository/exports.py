"""Tells a project's clone from one that only keeps exports, such as a backup of a tracker."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from whyso.errors import SourceError
from whyso.records import Thread
from whyso.retrieval.git import GitFolder
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.sources.repository.choosing import markup_by_name

_MAY_BE_EXPORT = re.compile(
    r"\.(?:jsonl?|ndjson|xml|csv|tsv|mbox|eml|txt|gz|tgz|bz2|xz|zip|tar)$|(?:^|/)(?:cur|new)/[^/]+$",
    re.IGNORECASE,
)
_PASSED_OVER = re.compile(r"(?:^|/)(?:\.|(?:tests?|testdata|fixtures|samples?|examples?)/)")
_SAMPLE = 10


def is_folder_of_exports(top: Path) -> bool:
    """Whether it has no more code than exports. Those need not be committed, and may be ignored."""
    try:
        with GitFolder(top).running("ls-files", "-z", "-co", "--exclude-standard") as output:
            listed = os.fsdecode(output.read()).split("\0")
    except SourceError:
        # Exports can be read without git. If there are none, reading the clone says what is wrong.
        listed = [str(path.relative_to(top)) for path in top.glob("*/*")]
    names = {*listed, *(path.name for path in top.iterdir())}
    names = {name for name in names if name and not _PASSED_OVER.search(name)}
    data = sorted(filter(_MAY_BE_EXPORT.search, names))
    code = (name for name in names.difference(data) if markup_by_name(name) == "comment")
    if next(islice(code, len(data), None), None):
        return False
    return any(_holds_threads(top / name) for name in data[:: len(data) // _SAMPLE + 1])


def exports_at_top(top: Path) -> Iterator[Path]:
    files = (path for path in sorted(top.iterdir()) if _MAY_BE_EXPORT.search(path.name))
    return filter(_holds_threads, islice(files, _SAMPLE))


def _holds_threads(file: Path) -> bool:
    with suppress(SourceError):
        return any(isinstance(each, Thread) and each.kind != "record" for each in read_path(file))
    return False
