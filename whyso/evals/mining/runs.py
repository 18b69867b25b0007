"""`whyso train` and `whyso eval miner`."""

import random
import threading
from collections import defaultdict
from pathlib import Path

from whyso.evals.figures import Counts, Report, figures
from whyso.evals.labelled import DataFolder, Split, shortest_with_a_solution
from whyso.evals.mining.calibration import calibrate, score_readings
from whyso.evals.mining.scores import MINER_FIGURES, score_thread
from whyso.miner.card import SHIPPED, PaperRecipe, Recipe, miner_version
from whyso.miner.paper.training import train_paper_miner
from whyso.miner.steps import open_miner
from whyso.miner.training import train_miner
from whyso.progress import Reporter
from whyso.settings import Settings

_DEV_THREADS_OF_PAPER = 20


def train_and_calibrate(
    data: DataFolder,
    out: Path,
    recipe: Recipe | PaperRecipe,
    threads: int | None,
    reporter: Reporter,
) -> Report:
    """The figures are on dev, where the thresholds were chosen, so they are a little high."""
    training, dev = [case.for_training() for case in data.cases("train")], data.cases("dev")
    if threads and threads < len(training):
        training = random.Random(recipe.seed).sample(training, threads)
    if isinstance(recipe, PaperRecipe):
        card = train_paper_miner(training, out, recipe, reporter)
        dev = shortest_with_a_solution(dev, _DEV_THREADS_OF_PAPER)
    else:
        card = train_miner(training, out, recipe, reporter)
    miner, readings = open_miner(out, reporter), []
    for done, case in enumerate(dev, 1):
        extraction = miner.extract(case.thread)
        readings.append((case, extraction, miner.pair(extraction)))
        reporter.step("Mining the dev split", done, len(dev))
    thresholds = calibrate(miner, readings)
    card.model_copy(update={"thresholds": thresholds}).save(out)
    found = figures(score_readings(miner, readings, thresholds), MINER_FIGURES)
    return Report(split="dev", items=len(dev), unit="threads", systems={"whyso": found})


def evaluate(
    data: DataFolder, split: Split, limit: int | None, settings: Settings, reporter: Reporter
) -> Report:
    cases = data.cases(split)[:limit]
    miner, chat = open_miner(settings.miner or SHIPPED, reporter), None
    if settings.check:
        from whyso.models.chat.chat import Chat
        from whyso.models.chat.providers import load_chat_model

        chat = Chat(load_chat_model(settings, reporter), threading.Event())
    counts: dict[str, list[Counts]] = defaultdict(list)
    for done, case in enumerate(cases, 1):
        thread = case.thread.with_rationale(miner.mine(case.thread))
        counts["whyso"].append(score_thread(case, thread.solutions, thread.problem))
        if chat:
            from whyso.agents.checking import check_solutions

            thread = check_solutions(chat, thread, [solution.id for solution in thread.solutions])
            counts["checked"].append(score_thread(case, thread.solutions, thread.problem))
        reporter.step(f"Mining the {split} split", done, len(cases))
    systems = {name: figures(counts[name], MINER_FIGURES) for name in ["whyso", *counts]}
    run = {"miner": miner_version(settings.miner or SHIPPED), "model": chat and settings.model}
    return Report(split=split, items=len(cases), unit="threads", systems=systems, run=run)
