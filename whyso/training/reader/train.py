"""`whyso train --reader`: from the labelled questions to a folder that holds a whole reader.

The first network is tuned in four rounds. Two teach it to find the reason within the right thread.
The third sets that against the windows that search brings from other threads, and the fourth
against graded mistakes. The second look is tuned next. Neither sees the held-out questions, on
which the last stage is fitted. The dev split serves only to set the thresholds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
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
from whyso.reader.card import LOOK_WEIGHTS, WEIGHTS, Card, Recipe
from whyso.reader.marker import Marker
from whyso.reader.network import Network
from whyso.reader.second_look import SecondLook
from whyso.reader.selection import best_prospects, prospects_in
from whyso.reader.windows import open_tokenizer
from whyso.records import Candidate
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
from whyso.training.reader.first_stage import fit_hunches, puzzle_of
from whyso.training.reader.last_stage import Attempt, attempt_at, choose_thresholds, fit_last_stage
from whyso.training.reader.lessons import Example
from whyso.training.reader.look_tuning import tune_second_look
from whyso.training.reader.orders import fit_orders
from whyso.training.reader.own_labels import apply_grades, own_question_rows, own_questions
from whyso.training.reader.tuning import tune
from whyso.training.reader.within_threads import examples_within_threads, rows_from_miner_labels
from whyso.training.reader.wording import WordingLessons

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
    rows, elsewhere = data.questioned("train"), off_topic(train)
    names = {row.corpus for row in rows}
    own, taught = list(own_questions(names, corpus)), [a for a in train if not a.held_out]
    search_weights = fit_search(sample_to_search(train, recipe.seed), out, reporter)
    apply_grades([*train, *own, *dev])

    def candidates(asked: Asked) -> list[Candidate]:
        asked.corpus.search.weights = search_weights
        return asked.corpus.candidates(asked.question)

    lessons = WordingLessons(rows, (row for row in own_question_rows() if row.corpus in names))
    wording, unseen = lessons.fit(), {corpus(name): lessons.fit(without=name) for name in names}
    puzzles = (
        puzzle_of(asked, prospects_in(candidates(asked)), unseen.get(asked.corpus, wording))
        for asked in counted("Fitting the first stage", [a for a in taught if a.reasons])
    )
    hunches = fit_hunches([puzzle for puzzle in puzzles if puzzle], recipe.seed)
    card = Card(recipe=recipe, wording=wording, hunches=hunches, orders=fit_orders(rows))
    for asked in counted("Searching", [*train, *own, *elsewhere, *dev]):
        as_unseen = card.model_copy(update={"wording": unseen.get(asked.corpus, wording)})
        asked.brought = best_prospects(asked.question, candidates(asked), as_unseen)

    rounds = [
        list(examples_within_threads([row for row in each if not is_held_out(row)], recipe.seed))
        for each in (rows, rows_from_miner_labels(data))
    ]
    rounds.append([example_across_threads(replace(asked, mistakes=[])) for asked in taught])
    graded = [asked for asked in taught if asked.kind == "blind" and asked.mistakes]
    rounds.append([example_across_threads(asked) for asked in [*graded, *graded, *own]])
    _tune_network(rounds, recipe, out, reporter)
    tune_second_look([*taught, *own], recipe, out, reporter)

    marker = Marker(recipe.base, out / WEIGHTS, settings.cache, reporter)
    second_look = SecondLook(recipe.look_base, out / LOOK_WEIGHTS, settings.cache, reporter)

    def attempts(task: str, questions: Sequence[Asked]) -> list[Attempt]:
        # Some other thread may answer an unexplained question, so its label is not known.
        known = [asked for asked in questions if asked.kind != "unexplained"]
        tried = (attempt_at(asked, card, marker, second_look) for asked in counted(task, known))
        return [attempt for attempt in tried if attempt.found]

    unlearnt = attempts("Reading the held-out questions", held_out + elsewhere)
    card = fit_last_stage(card, unlearnt)
    thresholds = choose_thresholds(card, attempts("Reading the dev questions", dev), unlearnt)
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
