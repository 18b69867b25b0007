"""From the tally of each output to precision, recall, F1 and the IHUM shares.

IHUM is the four labels that a written point can get: Insightful, Helpful, Uncertain or Misleading.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from whyso.evals.figures import Figure, Measure, Totals, figures, plain

Label = Literal["insightful", "helpful", "uncertain", "misleading"]
IHUM: tuple[Label, ...] = get_args(Label)


class Tally(BaseModel, frozen=True):
    """What a judge made of one output. A judge that gives chances counts in fractions."""

    expert: float
    points: int = 0
    recalled: float = 0
    insightful: float = 0
    helpful: float = 0
    uncertain: float = 0
    misleading: float = 0
    failed: int = 0


def tally_of(expert: int, labelled: Sequence[tuple[Label, set[int]]]) -> Tally:
    """From each point's label and the expert's points that it matches. A repeat is only helpful."""
    counts: Counter[str] = Counter()
    recalled: set[int] = set()
    for label, matches in labelled:
        counts["helpful" if matches and matches <= recalled else label] += 1
        recalled |= matches
    return Tally(expert=expert, points=len(labelled), recalled=len(recalled), **counts)


def score(tallies: Iterable[tuple[str, Tally]], *, ihum: bool) -> dict[str, Figure]:
    """Each tally comes with its problem's id: a problem's outputs are resampled together."""
    by_problem: dict[str, Counter[str]] = defaultdict(Counter)
    for problem, tally in tallies:
        by_problem[problem].update(tally.model_dump())
    measures: dict[str, Measure] = {
        "precision": ("insightful", "points"),
        "recall": ("recalled", "expert"),
        "f1": _f1,
        **{label: (label, "points") for label in IHUM if ihum},
    }
    items = list(by_problem.values())
    totals = {name: Figure(sum(item[name] for item in items)) for name in ("points", "failed")}
    return figures(items, measures) | totals


def by_strategy(systems: Mapping[str, Mapping[str, Figure]]) -> dict[str, Any]:
    """For JSON. `ihum` is null where the judge cannot give those shares."""
    found = {name: plain(own) for name, own in systems.items()}
    for own in found.values():
        own["ihum"] = {label: own.pop(label) for label in IHUM if label in own} or None
    return found


def _f1(totals: Totals) -> NDArray[np.float64]:
    precision = np.nan_to_num(totals["insightful"] / totals["points"])
    recall = totals["recalled"] / totals["expert"]
    return np.where(precision + recall == 0, 0, 2 * precision * recall / (precision + recall))
