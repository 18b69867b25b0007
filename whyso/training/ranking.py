"""`whyso train --ranking`: the weights by which search ranks threads."""

import json
from collections.abc import Sequence
from pathlib import Path

from whyso.evals.labelled import DataFolder
from whyso.progress import Reporter
from whyso.retrieval.search import SHIPPED_WEIGHTS
from whyso.settings import Settings
from whyso.training.linear import fit_choices
from whyso.training.questions import Asked, open_corpora, questions_of, sample_to_search


def train_ranking(
    data: DataFolder, out: Path, settings: Settings, seed: int, reporter: Reporter
) -> None:
    corpus = open_corpora(data, settings, reporter)
    questions = questions_of(data, "train", corpus)
    if not questions:  # The folder has only the questions that go with the miner's threads.
        for row in data.questions("train"):
            if row.thread and (thread := corpus(row.corpus).thread_of(row.thread)):
                questions.append(Asked(corpus(row.corpus), "short", (row.question,), [thread]))
    fit_search(sample_to_search(questions, seed), out, reporter)


def fit_search(questions: Sequence[Asked], out: Path, reporter: Reporter) -> dict[str, float]:
    """Fits the weights, and writes them into the folder `out`."""
    choices = []
    for done, asked in enumerate(questions, 1):
        search = asked.corpus.search
        right = {id for thread in asked.threads for id in search.store.find(thread.key)}
        hits = search.shortlist(asked.question)
        choices.append([(hit.features, hit.thread in right) for hit in hits])
        reporter.step("Fitting search", done, len(questions))
    weights = fit_choices(choices)
    out.mkdir(parents=True, exist_ok=True)
    (out / SHIPPED_WEIGHTS.name).write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
    return weights
