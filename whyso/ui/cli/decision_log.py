"""Writes decisions into a folder as numbered records with an index.

Each file ends in a mark that names its thread and holds a digest of its text. So a later run finds
the record of a thread again, and tells its own files from those that a person wrote or edited.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from whyso.errors import WhysoError
from whyso.records import Decision, Thread
from whyso.ui.render.markdown.adr import date_of, decision_record, status_of
from whyso.ui.render.markdown.inline import keyed, literal

_INDEX_NAMES = ("README.md", "whyso-index.md")
_INDEX = "index"
_MARK = re.compile(r"\n<!-- Written by whyso: (\w+) (\w+) -->\n")
_NUMBERED = re.compile(r"(\d{1,5})(?!\d|-\d\d-\d\d)")  # A date at the start of a name is no number.
_INDEX_ROW = re.compile(r"^\| \[\d+\]\(([^)\n]+)\).*$", re.MULTILINE)
_LONGEST_SLUG = 60


@dataclass(frozen=True)
class Log:
    written: list[Path]
    edited: list[Path]  # records that someone has changed, and that were left as they are
    index: Path


class _OwnFile(NamedTuple):
    path: Path
    is_edited: bool


def write_log(folder: Path, decisions: Sequence[Decision]) -> Log:
    """A thread keeps its number. New ones follow the highest in the folder, in the order given."""
    folder.mkdir(parents=True, exist_ok=True)
    own, index = _own_files(folder), _index_path(folder)
    numbers = (_NUMBERED.match(path.name) for path in folder.iterdir())
    last = max((int(number[1]) for number in numbers if number), default=0)
    paths = {subject: file.path for subject, file in own.items()}
    for thread in (found.thread for found in decisions):
        if _subject(thread) not in paths:
            last += 1
            paths[_subject(thread)] = folder / f"{last:04}-{_slug(thread.title)}.md"
    log, rows = Log([], [], index), _rows_of(index)
    for found in decisions:
        thread, subject = found.thread, _subject(found.thread)
        path, reversals = paths[subject], thread.decision.reversals if thread.decision else ()
        newer = paths.get(_subject(reversals[0].thread)) if reversals else None
        successor = newer.name if newer else ""
        rows[path.name] = _row(path, thread, successor)
        if subject in own and own[subject].is_edited:
            log.edited.append(path)
        else:
            _write(path, subject, decision_record(found, successor), is_new=subject not in own)
            log.written.append(path)
    heading = "# Decisions\n\n| Record | Title | Status | Date | From |\n|---|---|---|---|---|"
    listed = [rows[name] for name in sorted(rows) if (folder / name).exists()]
    _write(index, _INDEX, "\n".join([heading, *listed]), is_new=not index.exists())
    return log


def _index_path(folder: Path) -> Path:
    for path in (folder / name for name in _INDEX_NAMES):
        if not path.is_symlink() and (not path.exists() or _mark_of(path) == (_INDEX, False)):
            return path
    raise WhysoError(
        f"{folder} already has a {' and a '.join(_INDEX_NAMES)} that whyso may not overwrite; "
        "move one away, or name another folder"
    )


def _own_files(folder: Path) -> dict[str, _OwnFile]:
    """By its subject, each file that whyso once wrote."""
    files: dict[str, _OwnFile] = {}
    for path in sorted(folder.glob("*.md")):
        if mark := _mark_of(path):
            files.setdefault(mark[0], _OwnFile(path, mark[1]))
    return files


def _mark_of(path: Path) -> tuple[str, bool] | None:
    """The subject that a file's mark names, and whether the file has been edited since."""
    if path.is_symlink() or not path.is_file():
        return None
    text = path.read_text(encoding="utf-8", errors="replace")
    mark = _MARK.search(text)
    return (mark[1], mark[2] != _digest(_MARK.sub("", text))) if mark else None


def _write(path: Path, subject: str, text: str, *, is_new: bool) -> None:
    text += "\n"
    with path.open("x" if is_new else "w", encoding="utf-8", newline="\n") as file:
        file.write(f"{text}\n<!-- Written by whyso: {subject} {_digest(text)} -->\n")


def _rows_of(index: Path) -> dict[str, str]:
    """By file name, the rows of an earlier index, since that run may have written other records."""
    text = index.read_text(encoding="utf-8") if index.exists() else ""
    return {row[1]: row[0] for row in _INDEX_ROW.finditer(text)}


def _row(path: Path, thread: Thread, successor: str) -> str:
    number = _NUMBERED.match(path.name)
    cells = [
        f"[{number[1] if number else 0}]({path.name})",
        literal(thread.title),
        literal(status_of(thread, successor)),
        date_of(thread),
        keyed(thread),
    ]
    # A bar ends a cell even within a code span.
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _slug(title: str) -> str:
    slug = "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:_LONGEST_SLUG].strip("-")
    return slug if slug[:1].isalpha() else f"decision-{slug}".strip("-")


def _subject(thread: Thread) -> str:
    return _digest(f"{thread.tracker}\0{thread.key}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
