"""Choose construction's thresholds on the dev split."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from whyso.evals.figures import Counts, ratio
from whyso.evals.labelled import Case
from whyso.evals.mining.scores import MINER_FIGURES, score_thread
from whyso.miner.card import Thresholds
from whyso.miner.miner import Miner

_NEAR_HALF = (0.3, 0.35, 0.4, 0.45, 0.5, 0.55)
# The values to try for each threshold, by recipe. The paper's range is wider, because its DSPA may
# have learnt from a sample with few unrelated pairs, which raises its probabilities.
_GRIDS: dict[str, dict[str, tuple[float, ...]]] = {
    "default": dict.fromkeys(("same_solution", "design", "solution", "argument"), _NEAR_HALF),
    "paper": dict.fromkeys(("argument", "same_solution"), (*_NEAR_HALF, 0.6, 0.7, 0.8, 0.9)),
}
# The thresholds maximise the sum of these. Design F1 is listed twice to count double.
_F1S = ("design_f1", "design_f1", "rationale_f1", "solution_f1", "argument_f1")
_CONFIDENCE_GRID = [step / 100 for step in range(50, 100)]
# A wrong "against" or "rejected" does more harm than none. So these two thresholds are raised
# until the first share of what is stated is right, unless less than the second is then stated.
_PROMISES = {"stance": (0.94, 0.76), "outcome": (0.86, 0.19)}


class Prediction(NamedTuple):
    """A labelled thread with what DSEA and DSPA made of it, so that only construction is rerun."""

    case: Case
    extraction: Any
    pairing: Any


def calibrate(miner: Miner[Any, Any], predictions: Sequence[Prediction]) -> Thresholds:
    def measure(thresholds: Thresholds, *names: str) -> list[float]:
        counts = score_predictions(miner, predictions, thresholds)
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


def score_predictions(
    miner: Miner[Any, Any], predictions: Sequence[Prediction], thresholds: Thresholds
) -> list[Counts]:
    found = (
        (case, miner.construct(roles, pairs, thresholds)) for case, roles, pairs in predictions
    )
    return [score_thread(case, each.solutions, each.problem) for case, each in found]
