"""`whyso train --reader`: from the labelled questions to a folder that holds a whole reader.

The network is tuned in four rounds. Two teach it to find the reason within the right thread. The
third sets that against the windows that search brings from other threads, and the fourth against
its own graded mistakes. It never sees the held-out questions, on which the last stage is fitted.
The dev split sets only the thresholds.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import torch

from whyso.errors import SourceError
from whyso.evals.labelled import DataFolder
from whyso.evals.results import digest
from whyso.models.downloads import loading, model_folder
from whyso.models.weights import trained_weights
from whyso.progress import Reporter
from whyso.reader.card import WEIGHTS, Card, Recipe
from whyso.reader.marker import Marker
from whyso.reader.network import Network
from whyso.reader.selection import Prospect, best_prospects, prospects_in
from whyso.reader.windows import open_tokenizer
from whyso.settings import Settings
from whyso.training.fitting import save_tensors
from whyso.training.questions import (
    Asked,
    is_held_out,
    off_topic,
    open_corpora,
    questions_of,
    sample_to_search,
)
from whyso.training.ranking import fit_search
from whyso.training.reader.across_threads import example_across_threads
from whyso.training.reader.first_stage import fit_windows, reason_words
from whyso.training.reader.last_stage import Attempt, attempt_at, choose_thresholds, fit_last_stage
from whyso.training.reader.lessons import Example
from whyso.training.reader.orders import fit_orders
from whyso.training.reader.own_labels import apply_grades, own_questions
from whyso.training.reader.tuning import tune
from whyso.training.reader.within_threads import examples_within_threads, rows_from_miner_labels

Item = TypeVar("Item")

_RATES = (6e-4, 4e-4, 5e-4, 4e-4)  # for each round


def train_reader(
    data: DataFolder, out: Path, recipe: Recipe, settings: Settings, reporter: Reporter
) -> None:
    """Run again with the same `out`, it goes on from its checkpoints."""

    def counted(task: str, items: Sequence[Item]) -> Iterator[Item]:
        for done, item in enumerate(items, 1):
            yield item
            reporter.step(task, done, len(items))

    corpus = open_corpora(data, settings, reporter)
    train, dev = questions_of(data, "train", corpus), questions_of(data, "dev", corpus)
    held_out = [asked for asked in train if asked.held_out]
    if not any(asked.outcome for asked in held_out) or not dev:
        raise SourceError(
            f"{data.path} has too few questions in labelled/questions/train.jsonl and dev.jsonl"
        )
    rows = data.questioned("train")
    elsewhere = off_topic(train)
    own = list(own_questions({row.corpus for row in rows}, corpus))

    sample = sample_to_search(train, recipe.seed)
    search_weights, words = fit_search(sample, out, reporter), reason_words(rows)

    def prospects(asked: Asked) -> list[Prospect]:
        asked.corpus.search.weights = search_weights
        return prospects_in(asked.question, asked.corpus.candidates(asked.question), words)

    windows = fit_windows((a, prospects(a)) for a in counted("Fitting the first stage", sample))
    card = Card(recipe=recipe, windows=windows, reason_words=words, orders=fit_orders(rows))
    for asked in counted("Searching", [*train, *own, *elsewhere, *dev]):
        asked.brought = best_prospects(prospects(asked), windows, recipe.windows)

    taught = [asked for asked in train if not asked.held_out]
    rounds = [
        list(examples_within_threads([row for row in each if not is_held_out(row)], recipe.seed))
        for each in (rows, rows_from_miner_labels(data))
    ]
    rounds.append([example_across_threads(asked) for asked in taught])
    apply_grades([*train, *dev])
    graded = [asked for asked in taught if asked.mistakes]
    rounds.append([example_across_threads(asked) for asked in [*graded, *graded, *own]])
    _tune_network(rounds, recipe, out, reporter)

    marker = Marker(recipe, out / WEIGHTS, settings.cache, reporter)

    def attempts(task: str, questions: Sequence[Asked]) -> list[Attempt]:
        # Some other thread may answer an unexplained question, so its label is not known.
        known = [asked for asked in questions if asked.kind != "unexplained"]
        tried = (attempt_at(asked, card, marker) for asked in counted(task, known))
        return [attempt for attempt in tried if attempt.found]

    card = fit_last_stage(card, attempts("Reading the held-out questions", held_out + elsewhere))
    thresholds = choose_thresholds(card, attempts("Reading the dev questions", dev))
    card.model_copy(update={"thresholds": thresholds}).save(out)


def _tune_network(
    rounds: Sequence[Sequence[Example]], recipe: Recipe, out: Path, reporter: Reporter
) -> None:
    base = model_folder(recipe.base, reporter)
    torch.manual_seed(recipe.seed)
    with loading(recipe.base):
        network, tokenizer = Network(base, recipe.rank, recipe.layers), open_tokenizer(base)
    # A checkpoint of another recipe, or of other labels, must not be resumed.
    run = digest(
        [recipe.model_dump(), [[e.forms, e.reasons, e.leans] for each in rounds for e in each]]
    )
    for number, (examples, rate) in enumerate(zip(rounds, _RATES, strict=True)):
        tune(
            network,
            tokenizer,
            examples,
            rate=rate,
            seed=recipe.seed + number,
            checkpoint=out / "checkpoints" / f"{run}-{number}.safetensors",
            on_step=partial(reporter.step, f"Tuning the reader, round {number + 1}"),
        )
    save_tensors({name: t.half() for name, t in trained_weights(network).items()}, out / WEIGHTS)
