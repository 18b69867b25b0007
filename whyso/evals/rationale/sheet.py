"""People as the judge: a CSV sheet of points goes out, and comes back with their labels."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from whyso.errors import SourceError
from whyso.evals.rationale.points import reference_points
from whyso.evals.rationale.problems import Problem
from whyso.evals.rationale.scores import IHUM, Label, Tally, tally_of
from whyso.evals.results import digest
from whyso.retrieval.sources.forms import decoded

_COLUMNS = ("id", "problem", "decision", "expert_points", "point", "label", "matches", "labeller")
_LABELS: dict[str, Label] = {name: label for label in IHUM for name in (label, label[0])}


def point_id(problem: Problem, point: str) -> str:
    # The letter keeps a spreadsheet from reading the id as a number.
    return "p" + digest([problem.id, problem.expert_rationale, point])[:12]


def export_sheet(path: Path, outputs: Iterable[tuple[Problem, Sequence[str]]]) -> int:
    """A problem's points stand in the order of their ids, so nothing shows who wrote which."""
    points = {
        (problem.id, point_id(problem, p)): (problem, p) for problem, ps in outputs for p in ps
    }
    with path.open("x", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        for (_, id), (problem, point) in sorted(points.items()):
            expert = enumerate(reference_points(problem.expert_rationale), 1)
            numbered = "\n".join(f"{number}. {text}" for number, text in expert)
            texts = (problem.problem, problem.decision, numbered, point)
            writer.writerow([id, *map(_as_text, texts), "", "", ""])
    return len(points)


class Sheet:
    """Only `id`, `label` and `matches` are needed, so a sheet can be kept without its texts."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._labels: dict[str, tuple[Label, set[int]]] = {}
        self._labellers: set[str] = set()
        text = decoded(path.read_bytes())
        header = re.search(r'(?im)^"?id"?([,;\t])', text)
        if not header:
            raise SourceError(f"{path} is not a sheet that --export wrote: it has no id column")
        rows = io.StringIO(text[header.start() :], newline="")
        for row in csv.DictReader(rows, delimiter=header[1], restval=""):
            self._read({name.strip().lower(): cell.strip() for name, cell in row.items() if name})

    @property
    def note(self) -> str:
        who = ", ".join(sorted(self._labellers)) or "an unnamed labeller"
        return f"Judge: the sheet {self.name}, by {who}. Its agreement with others is not measured."

    def tally(self, problem: Problem, points: Sequence[str]) -> Tally:
        expert = len(reference_points(problem.expert_rationale))
        ids = [point_id(problem, point) for point in points]
        for id in ids:
            if id not in self._labels:
                raise SourceError(f"{self.name} has no label for the point {id}, of {problem.id}")
            if not self._labels[id][1] <= set(range(1, expert + 1)):
                raise SourceError(f"{self.name}, {id}: the expert's points are 1 to {expert}")
        return tally_of(expert, [self._labels[id] for id in ids])

    def _read(self, row: dict[str, str]) -> None:
        id, word = row["id"], row.get("label", "").lower()
        matches = set(map(int, re.findall(r"\d+", row.get("matches", ""))))
        if not word:
            return
        if word not in _LABELS:
            raise SourceError(f"{self.name}, {id}: {word!r} is not one of {', '.join(IHUM)}")
        if (_LABELS[word] == "insightful") != bool(matches):
            raise SourceError(f"{self.name}, {id}: an insightful point, and no other, has matches")
        self._labels[id] = _LABELS[word], matches
        self._labellers.update(filter(None, [row.get("labeller")]))


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that begins like a formula."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
