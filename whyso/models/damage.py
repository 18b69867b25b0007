"""Finds the files of a model that are not as they were written.

A damaged model may load without an error and give nonsense, so files are checked before they are
loaded. Reading gigabytes at every start would be slow. So a large file's checksum is compared only
if the file was changed after it was put in place.
"""

import hashlib
import json
import re
from pathlib import Path

from safetensors import SafetensorError, safe_open

_CHECKSUMS = "checksums.json"
_ALWAYS_COMPARED_UP_TO = 5_000_000  # bytes
_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


def damaged_downloads(folder: Path, *, thorough: bool = False) -> list[str]:
    """The names of the damaged files in a folder of Hugging Face's cache."""
    files = sorted(file for file in folder.iterdir() if file.is_file())
    return [file.name for file in files if not _is_as_downloaded(file, thorough)]


def record_checksums(folder: Path) -> None:
    sums = {file.name: [file.stat().st_size, _sha256(file)] for file in folder.iterdir()}
    (folder / _CHECKSUMS).write_text(json.dumps(sums), encoding="utf-8")


def is_as_recorded(folder: Path) -> bool:
    """Whether a folder is as `record_checksums` found it."""
    record = folder / _CHECKSUMS
    try:
        return all(
            (folder / name).stat().st_size == size
            and (_is_untouched(folder / name, record) or _sha256(folder / name) == checksum)
            for name, (size, checksum) in json.loads(record.read_bytes()).items()
        )
    except (FileNotFoundError, ValueError):
        return False


def _is_as_downloaded(file: Path, thorough: bool) -> bool:
    # Where the system has links, the cache links to a file that is named after its checksum.
    checksum = file.resolve().name
    if _HASH.fullmatch(checksum) and (thorough or not _is_untouched(file, file)):
        return checksum == (_sha256(file) if len(checksum) == 64 else _git_hash(file))
    try:
        if file.suffix == ".json":
            json.loads(file.read_bytes())
        elif file.suffix == ".safetensors":
            safe_open(file, "numpy")  # It reads the header, and checks the length against that.
    except (ValueError, SafetensorError):
        return False
    return True


def _is_untouched(file: Path, written_after_it: Path) -> bool:
    found, later = file.stat(), written_after_it.lstat()
    return found.st_size > _ALWAYS_COMPARED_UP_TO and found.st_mtime_ns < later.st_mtime_ns


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _git_hash(file: Path) -> str:
    content = file.read_bytes()
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
