"""Ratios of summed counts, with bootstrap intervals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

Counts = Counter[str]

_RESAMPLES = 2000


class Figure(NamedTuple):
    """`value` is None when there was nothing to count. `low` to `high` is a 95% interval."""

    value: float | None
    low: float | None
    high: float | None

    def __str__(self) -> str:
        return (
            "-" if self.value is None else f"{self.value:.3f} ({self.low:.2f} to {self.high:.2f})"
        )


class Report(NamedTuple):
    """The figures of whyso, and of what it is compared with, by name."""

    split: str
    items: int
    unit: str
    systems: dict[str, dict[str, Figure]]

    def as_json(self) -> dict[str, Any]:
        def plain(found: dict[str, Figure]) -> dict[str, Any]:
            intervals = {name: [figure.low, figure.high] for name, figure in found.items()}
            return {name: figure.value for name, figure in found.items()} | {"intervals": intervals}

        others = {name: plain(found) for name, found in self.systems.items() if name != "whyso"}
        own = plain(self.systems["whyso"])
        return {"split": self.split, self.unit: self.items, **own, "compared": others}


def ratio(items: Sequence[Counts], above: str, below: str) -> float:
    return sum(item[above] for item in items) / max(sum(item[below] for item in items), 1)


def figures(items: Sequence[Counts], ratios: Mapping[str, tuple[str, str]]) -> dict[str, Figure]:
    """Each named ratio over all the items. Items are resampled whole, with a fixed seed."""
    draws = np.random.default_rng(0).integers(max(len(items), 1), size=(_RESAMPLES, len(items)))
    found = {}
    for name, keys in ratios.items():
        above, below = (np.array([item[key] for item in items]) for key in keys)
        if not below.sum():
            found[name] = Figure(None, None, None)
            continue
        tops, bottoms = above[draws].sum(axis=1), below[draws].sum(axis=1)
        low, high = np.percentile(tops[bottoms > 0] / bottoms[bottoms > 0], [2.5, 97.5])
        found[name] = Figure(*(round(float(x), 3) for x in (above.sum() / below.sum(), low, high)))
    return found
