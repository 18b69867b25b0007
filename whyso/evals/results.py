"""The folder where evaluations keep their reports, and what each item of a long run gave."""

import hashlib
import json
import os
import subprocess
import uuid
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from whyso.errors import WhysoError
from whyso.evals.figures import Report

Value = TypeVar("Value", bound=BaseModel)

PACKAGE = Path(__file__).parents[1]
# These layers stand above the evaluations, so no change to them can change an output.
_NEVER_RUN_BY_EVALS = ("ui", "training")
SAMPLE_NOTE = "This is the bundled fictional sample, which measures nothing; give --data."


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def save(self, name: str, report: Report, *, of_sample: bool) -> Report:
        today = datetime.now(UTC).date().isoformat()
        made = {"whyso": version("whyso"), "commit": _commit(), "date": today}
        notes = (*report.notes, SAMPLE_NOTE) if of_sample else report.notes
        report = report.model_copy(update={"run": report.run | made, "notes": notes})
        _write(self.folder / f"{name}.json", report)
        return report

    def report(self, name: str) -> Report | None:
        return _read(self.folder / f"{name}.json", Report)

    def cached(self, identity: Any, form: type[Value], make: Callable[[], Value]) -> Value:
        """What `make` gave before, for this identity and this code. A failure is not kept.

        `identity` holds all else that shapes the value, as anything that JSON can hold.
        """
        path = self.folder / "items" / f"{digest([self._code, identity])}.json"
        value = _read(path, form)
        if value is None:
            _write(path, value := make())
        return value

    @cached_property
    def _code(self) -> str:
        # This names what to leave out, so a file that is new or has moved is always included.
        return content_digest(PACKAGE, leave_out=_NEVER_RUN_BY_EVALS)


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def content_digest(path: Path, leave_out: Collection[str] = ()) -> str:
    """A hash of a file, or of all in a folder except those of its own entries that are left out."""
    hashes = {}
    # Links are followed, since a folder of weights or of data may be one.
    within = (
        Path(top, name) for top, _, names in os.walk(path, followlinks=True) for name in names
    )
    for file in within if path.is_dir() else [path]:
        name = file.relative_to(path.parent)
        left_out = any(file.is_relative_to(path / entry) for entry in leave_out)
        if file.is_file() and not left_out and "__pycache__" not in name.parts:
            with file.open("rb") as content:
                hashes[name.as_posix()] = hashlib.file_digest(content, "sha256").hexdigest()
    return digest(hashes)


def _commit() -> str | None:
    if (PACKAGE.parent / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "-C", str(PACKAGE), "describe", "--always", "--dirty"]
            return subprocess.check_output(command, text=True).strip()
    return None


def _read(path: Path, form: type[Value]) -> Value | None:
    try:
        return form.model_validate_json(path.read_bytes()) if path.exists() else None
    except ValidationError as error:
        raise WhysoError(f"{path} is damaged; delete it, and it is made again") from error


def _write(path: Path, value: BaseModel) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Two items that run at once may have the same identity.
    partial = path.with_suffix(f".{uuid.uuid4().hex}.partial")
    partial.write_text(value.model_dump_json(indent=1) + "\n", encoding="utf-8")
    partial.replace(path)
