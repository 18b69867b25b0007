"""Figures over summed counts, with bootstrap intervals, and the Report that holds them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from whyso.evals.headings import heading

Counts = Counter[str]
Totals = Mapping[str, NDArray[np.float64]]
# A measure is one count divided by another, or any function of the totals.
Measure = tuple[str, str] | Callable[[Totals], NDArray[np.float64]]

FAILED = "Failed: "  # starts each note that says why an item failed

_RESAMPLES = 2000


class Figure(NamedTuple):
    """`value` is None when there was nothing to count. `low` to `high` is a 95% interval."""

    value: float | None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.value is None:
            return "-"
        if self.low is None:
            return f"{self.value:,.10g}"
        return f"{self.value:.3f} ({self.low:.2f} to {self.high:.2f})"


class Report(BaseModel, frozen=True):
    """What one evaluation found: for each system compared, its figures by name."""

    split: str
    items: int
    unit: str
    systems: dict[str, dict[str, Figure]]
    notes: tuple[str, ...] = ()
    run: dict[str, Any] = {}  # the models, settings and commit
    a_row_a_system: bool = False  # the table has a row for each system, not a column

    def with_a_row_a_system(self) -> "Report":
        return self.model_copy(update={"a_row_a_system": True})

    def failures(self) -> list[str]:
        return [note for note in self.notes if note.startswith(FAILED)]

    def rows(self) -> list[list[str]]:
        """As a table, the headings first. A figure that no system has is left out."""
        names = dict.fromkeys(name for system in self.systems.values() for name in system)
        had = {n for s in self.systems.values() for n, own in s.items() if own.value is not None}
        names = {name: None for name in names if name in had}
        rows = [
            [f"{self.split}: {self.items:,} {self.unit}", *map(heading, self.systems)],
            *([heading(n), *(str(s.get(n, "-")) for s in self.systems.values())] for n in names),
        ]
        return list(map(list, zip(*rows, strict=True))) if self.a_row_a_system else rows

    def as_json(self) -> dict[str, Any]:
        """The first system's figures stand at the top level."""
        own, *_ = self.systems.values()
        others = {name: plain(found) for name, found in list(self.systems.items())[1:]}
        return {"split": self.split, self.unit: self.items, **plain(own), "compared": others}


def plain(found: Mapping[str, Figure]) -> dict[str, Any]:
    intervals = {name: [figure.low, figure.high] for name, figure in found.items()}
    return {name: figure.value for name, figure in found.items()} | {"intervals": intervals}


def ratio(items: Sequence[Counts], above: str, below: str) -> float:
    return sum(item[above] for item in items) / max(sum(item[below] for item in items), 1)


def resamples(items: int) -> NDArray[np.int64]:
    """The bootstrap, as rows of indexes: first the items themselves, then seeded draws of them."""
    draws = np.random.default_rng(0).integers(max(items, 1), size=(_RESAMPLES, items))
    return np.vstack([np.arange(items), draws])


def figure_of(values: NDArray[np.float64]) -> Figure:
    """A figure and its interval, from a measure's value on each row of `resamples`."""
    if not np.isfinite(values[0]):
        return Figure(None)
    low, high = np.percentile(values[np.isfinite(values)], [2.5, 97.5])
    return Figure(*(round(float(x), 3) for x in (values[0], low, high)))


def figures(
    items: Sequence[Mapping[str, float]], measures: Mapping[str, Measure]
) -> dict[str, Figure]:
    """Each named measure over all the items, which are resampled whole."""
    draws = resamples(len(items))
    totals: dict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros(len(draws)))
    for key in {key for item in items for key in item}:
        totals[key] = np.array([item.get(key, 0) for item in items], float)[draws].sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            name: figure_of(m(totals) if callable(m) else totals[m[0]] / totals[m[1]])
            for name, m in measures.items()
        }
