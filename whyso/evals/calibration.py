"""Choose construction's thresholds on the dev split."""

from collections.abc import Sequence

from whyso.evals.figures import Counts, ratio
from whyso.evals.labelled import Case
from whyso.evals.miner_scores import MINER_FIGURES, score_thread
from whyso.miner.card import Thresholds
from whyso.miner.construction import construct
from whyso.miner.readings import Extraction, Pairing

Reading = tuple[Case, Extraction, Pairing]

_F1_GRID = (0.3, 0.35, 0.4, 0.45, 0.5, 0.55)
_F1S = ("design_f1", "design_f1", "rationale_f1", "solution_f1", "argument_f1")
_CONFIDENCE_GRID = [step / 100 for step in range(50, 100)]
# A wrong "against" or "rejected" does more harm than none: how often a stated one must be right,
# and the share below which stating fewer is no longer worth it.
_PROMISES = {"stance": (0.94, 0.76), "outcome": (0.86, 0.19)}


def calibrate(readings: Sequence[Reading]) -> Thresholds:
    def measure(thresholds: Thresholds, *names: str) -> list[float]:
        counts = score_readings(readings, thresholds)
        return [ratio(counts, *MINER_FIGURES[name]) for name in names]

    best = Thresholds()
    for name in ("same_solution", "design", "solution", "argument"):
        tries = (best.model_copy(update={name: value}) for value in _F1_GRID)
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


def score_readings(readings: Sequence[Reading], thresholds: Thresholds) -> list[Counts]:
    found = ((case, construct(roles, pairs, thresholds)) for case, roles, pairs in readings)
    return [score_thread(case, each.solutions, each.problem) for case, each in found]
