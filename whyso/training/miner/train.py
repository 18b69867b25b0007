"""`whyso train`: fit a miner on the train split, then choose its thresholds on the dev split."""

import random
from pathlib import Path

from whyso.errors import ModelError
from whyso.evals.figures import Report, figures
from whyso.evals.labelled import DataFolder, shortest_with_a_solution
from whyso.evals.mining.scores import MINER_FIGURES
from whyso.miner.card import PaperRecipe, Recipe
from whyso.miner.loading import open_miner
from whyso.progress import Reporter
from whyso.training.miner.calibration import Prediction, calibrate, score_predictions
from whyso.training.miner.default import train_default_miner
from whyso.training.miner.labels import labelled_thread
from whyso.training.miner.paper import train_paper_miner

# The published miner is too slow for the whole dev split.
_DEV_THREADS_OF_PAPER = 20


def train_miner(
    data: DataFolder,
    out: Path,
    recipe: Recipe | PaperRecipe,
    threads: int | None,
    reporter: Reporter,
) -> Report:
    """The figures are on dev, where the thresholds were chosen, so they are a little high."""
    training, dev = [labelled_thread(case) for case in data.cases("train")], data.cases("dev")
    if threads and threads < len(training):
        training = random.Random(recipe.seed).sample(training, threads)
    if not any(each.solutions for each in training):
        raise ModelError("there is nothing to train on: no labelled thread has a solution")
    training = [each for each in training if each.thread.sentences()]
    if isinstance(recipe, PaperRecipe):
        card = train_paper_miner(training, out, recipe, reporter)
        dev = shortest_with_a_solution(dev, _DEV_THREADS_OF_PAPER)
    else:
        card = train_default_miner(training, out, recipe, reporter)
    miner, predictions = open_miner(out, reporter), []
    for done, case in enumerate(dev, 1):
        extraction = miner.extract(case.thread)
        predictions.append(Prediction(case, extraction, miner.pair(extraction)))
        reporter.step("Mining the dev split", done, len(dev))
    thresholds = calibrate(miner, predictions)
    card.model_copy(update={"thresholds": thresholds}).save(out)
    found = figures(score_predictions(miner, predictions, thresholds), MINER_FIGURES)
    return Report(split="dev", items=len(dev), unit="threads", systems={"whyso": found})
