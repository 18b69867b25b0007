"""People as the judge: a CSV sheet of points goes out, and comes back with their labels."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from whyso.errors import SourceError
from whyso.evals.rationale.points import points_of, reference_points
from whyso.evals.rationale.problems import Problem
from whyso.evals.rationale.scores import IHUM, Label, Tally, tally_of
from whyso.evals.results import digest
from whyso.evals.sheets import read_sheet, write_sheet

_COLUMNS = ("id", "problem", "decision", "expert_points", "point", "label", "matches", "labeller")
_LABELS: dict[str, Label] = {name: label for label in IHUM for name in (label, label[0])}


def point_id(problem: Problem, point: str) -> str:
    # The letter keeps a spreadsheet from reading the id as a number.
    return "p" + digest([problem.id, problem.expert_rationale, point])[:12]


def export_sheet(path: Path, outputs: Iterable[tuple[Problem, str]]) -> int:
    """A problem's points stand in the order of their ids, so nothing shows who wrote which."""
    points = {
        (problem.id, point_id(problem, p)): (problem, p)
        for problem, text in outputs
        for p in points_of(text)
    }
    rows = []
    for (_, id), (problem, point) in sorted(points.items()):
        expert = enumerate(reference_points(problem.expert_rationale), 1)
        numbered = "\n".join(f"{number}. {text}" for number, text in expert)
        rows.append([id, problem.problem, problem.decision, numbered, point, "", "", ""])
    write_sheet(path, _COLUMNS, rows)
    return len(points)


class Sheet:
    """Only `id`, `label` and `matches` are needed, so a sheet can be kept without its texts."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._labels: dict[str, tuple[Label, set[int]]] = {}
        self._labellers: set[str] = set()
        for row in read_sheet(path):
            self._read(row)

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
