"""The folder where evaluations keep their reports, and what each item of a long run gave."""

import hashlib
import json
import subprocess
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from whyso.errors import WhysoError
from whyso.evals.figures import Report

Value = TypeVar("Value", bound=BaseModel)

PACKAGE = Path(__file__).parents[1]
SAMPLE_NOTE = "This is the bundled fictional sample, which measures nothing; give --data."


class Results:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def save(self, name: str, report: Report, data: Path | None) -> Report:
        """`data` is the folder that was scored; None for the bundled sample."""
        today = datetime.now(UTC).date().isoformat()
        made = {"whyso": version("whyso"), "commit": _commit(), "date": today}
        notes = report.notes if data else (*report.notes, SAMPLE_NOTE)
        report = report.model_copy(update={"run": report.run | made, "notes": notes})
        _write(self.folder / f"{name}.json", report)
        return report

    def report(self, name: str) -> Report | None:
        return _read(self.folder / f"{name}.json", Report)

    def cached(self, identity: Any, form: type[Value], make: Callable[[], Value]) -> Value:
        """What `make` gave for this identity before, or gives now. A failure is not kept."""
        path = self.folder / "items" / f"{digest(identity)}.json"
        value = _read(path, form)
        if value is None:
            _write(path, value := make())
        return value


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def code_digest(*patterns: str) -> str:
    """Changes with these files of the package, so that a changed prompt is run afresh."""
    files = sorted(file for pattern in patterns for file in PACKAGE.glob(pattern))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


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
    partial = path.with_suffix(".partial")
    partial.write_text(value.model_dump_json(indent=1) + "\n", encoding="utf-8")
    partial.replace(path)
