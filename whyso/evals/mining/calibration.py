"""Choose construction's thresholds on the dev split."""

from collections.abc import Sequence
from typing import Any

from whyso.evals.figures import Counts, ratio
from whyso.evals.labelled import Case
from whyso.evals.mining.scores import MINER_FIGURES, score_thread
from whyso.miner.card import Thresholds
from whyso.miner.steps import Steps

Reading = tuple[Case, Any, Any]  # with what DSEA and DSPA made of it

_NEAR_HALF = (0.3, 0.35, 0.4, 0.45, 0.5, 0.55)
# By recipe. The paper's DSPA may have learnt from a sample, which moves its probabilities.
_GRIDS: dict[str, dict[str, tuple[float, ...]]] = {
    "default": dict.fromkeys(("same_solution", "design", "solution", "argument"), _NEAR_HALF),
    "paper": dict.fromkeys(("argument", "same_solution"), (*_NEAR_HALF, 0.6, 0.7, 0.8, 0.9)),
}
_F1S = ("design_f1", "design_f1", "rationale_f1", "solution_f1", "argument_f1")
_CONFIDENCE_GRID = [step / 100 for step in range(50, 100)]
# A wrong "against" or "rejected" does more harm than none: how often a stated one must be right,
# and the share below which stating fewer is no longer worth it.
_PROMISES = {"stance": (0.94, 0.76), "outcome": (0.86, 0.19)}


def calibrate(miner: Steps[Any, Any], readings: Sequence[Reading]) -> Thresholds:
    def measure(thresholds: Thresholds, *names: str) -> list[float]:
        counts = score_readings(miner, readings, thresholds)
        return [ratio(counts, *MINER_FIGURES[name]) for name in names]

    best = miner.card.thresholds
    for name, grid in _GRIDS[miner.card.recipe.name].items():
        tries = (best.model_copy(update={name: value}) for value in grid)
        best = max(tries, key=lambda thresholds: sum(measure(thresholds, *_F1S)))
    for name, (right_enough, fewest) in _PROMISES.items():
        for value in _CONFIDENCE_GRID:
            stricter = best.model_copy(update={name: value})
            stated, right = measure(stricter, f"{name}_stated", f"{name}_right")
            if stated < fewest:
                break
            best = stricter
            if right >= right_enough:
                break
    return best


def score_readings(
    miner: Steps[Any, Any], readings: Sequence[Reading], thresholds: Thresholds
) -> list[Counts]:
    found = ((case, miner.construct(roles, pairs, thresholds)) for case, roles, pairs in readings)
    return [score_thread(case, each.solutions, each.problem) for case, each in found]
