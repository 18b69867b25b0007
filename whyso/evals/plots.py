"""The report's plots, as SVG."""

import io
from collections.abc import Mapping
from typing import TYPE_CHECKING

from whyso.errors import needing_extra
from whyso.evals.figures import Figure
from whyso.evals.headings import heading
from whyso.evals.rationale.scores import IHUM

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Systems = Mapping[str, Mapping[str, Figure]]

_COLOURS = ("#15803d", "#93c5fd", "#d4d4d8", "#dc2626")


def ihum_bars(systems: Systems) -> str:
    axes, left = _axes(), [0.0] * len(systems)
    names = [heading(name) for name in systems]
    for label, colour in zip(IHUM, _COLOURS, strict=True):
        shares = [own[label].value or 0 for own in systems.values()]
        axes.barh(names, shares, left=left, color=colour, label=heading(label))
        left = [before + share for before, share in zip(left, shares, strict=True)]
    axes.set(xlim=(0, 1), xlabel="share of the points written")
    axes.invert_yaxis()
    axes.legend(ncols=2, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)
    return _svg(axes)


def scatter(systems: Systems, across: str, up: str) -> str:
    """A point for each system, with its intervals."""
    axes = _axes()
    for name, own in systems.items():
        x, y = own[across], own[up]
        if x.value is not None and y.value is not None:
            reach = [
                [[f.value - (f.low or 0)], [(f.high or 0) - f.value]]
                for f in (x, y)
                if f.value is not None
            ]
            axes.errorbar(
                x.value, y.value, xerr=reach[0], yerr=reach[1], fmt="o", label=heading(name)
            )
    axes.set(xlabel=heading(across), ylabel=heading(up), xlim=(0, None), ylim=(0, None))
    if axes.containers:
        axes.legend(frameon=False)
    return _svg(axes)


def _axes() -> "Axes":
    with needing_extra("plots"):
        from matplotlib.figure import Figure as Canvas
    axes = Canvas(figsize=(4.6, 3.2), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: "Axes") -> str:
    text, canvas = io.StringIO(), axes.get_figure(root=True)
    assert canvas
    canvas.savefig(
        text, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type", "Format"))
    )
    return "<svg" + text.getvalue().partition("<svg")[2]
