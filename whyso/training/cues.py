"""Fits the model that says what a sentence does, from every labelled sentence of the train split.

The labelled mail seldom ends in a plain verdict, as a list that takes patches does. So it also
learns from the model-written sentences in `labels/written_verdicts.json`.
"""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter
from scipy.sparse import csr_array, hstack

from whyso.evals.labelled import Case, DataFolder
from whyso.evals.questions import QuestionedThread
from whyso.models.encoders import Embedder
from whyso.text.words import without_urls
from whyso.training.linear import fit_sparse, sparse_table
from whyso.training.miner.labels import labelled_thread
from whyso.views.main_decision.cues import CUES, Cue, Cues, phrases_of

_WRITTEN = Path(__file__).with_name("labels") / "written_verdicts.json"

_PENALTY = 1.0
_MEANING_SCALE = 2.0  # spares the embedder's small numbers some of the penalty
_LEAST_USES = 8  # of a phrase that gets weights of its own
_WRITTEN_WORTH = 6.0
_PADDINGS = ((0, 6), (0, 14), (4, 4), (6, 12))  # words before and after a written sentence
_LEAST_WEIGHT = 0.12  # that is worth keeping
_LONGEST = 400  # characters
# The share that is kept of the commonest kinds of sentence.
_KEPT: dict[Cue, float] = {"other": 0.3, "option": 0.4, "pro": 0.6, "con": 0.7}
_PLAIN_MAIL_SENTENCES = 4  # of a thread


class Example(NamedTuple):
    text: str
    cue: Cue
    worth: float = 1.0


def cue_examples(data: DataFolder, without: Collection[str]) -> list[Example]:
    """`without` has the keys of the threads that other weights will be fitted on."""
    draw, examples = random.Random(0), list[Example]()
    for case in data.cases("train"):
        if case.thread.key not in without:
            examples += [e for e in _of_case(case) if draw.random() < _KEPT.get(e.cue, 1)]
    for row in data.questioned("train"):
        # The labels group mail by subject, and whyso names a thread by its first mail.
        if not {row.thread, *(sentence.post for sentence in row.sentences)} & {*without}:
            examples += _of_questions(row, draw)
    written = TypeAdapter(dict[Cue, list[str]]).validate_json(_WRITTEN.read_bytes())
    return examples + list(_written_examples(written, examples, draw))


def fit_cues(examples: Sequence[Example], embedder: Embedder) -> Cues:
    texts = [without_urls(example.text)[:_LONGEST] for example in examples]
    rows, uses = [phrases_of(text) for text in texts], Counter[str]()
    for row, example in zip(rows, examples, strict=True):
        uses.update(dict.fromkeys(row, int(example.worth)))
    names = sorted(name for name, count in uses.items() if count >= _LEAST_USES)
    meanings = csr_array(embedder.embed(texts) * _MEANING_SCALE)
    weights = fit_sparse(
        hstack([sparse_table(rows, names), meanings], format="csr"),
        np.eye(len(CUES))[[CUES.index(example.cue) for example in examples]],
        np.array([example.worth for example in examples]),
        _PENALTY,
    )
    phrases = zip(names, weights[: len(names)].round(2), strict=True)
    return Cues(
        phrases={name: row.tolist() for name, row in phrases if abs(row).max() >= _LEAST_WEIGHT},
        meaning=(weights[len(names) :] * _MEANING_SCALE).round(2).tolist(),
    )


def _written_examples(
    written: dict[Cue, list[str]], real: Sequence[Example], draw: random.Random
) -> Iterator[Example]:
    """Each is also seen among real words, or any long sentence would speak against a verdict."""
    filler = [example.text.split() for example in real if example.cue == "other"] or [[]]
    for cue, texts in written.items():
        for text in texts:
            yield Example(text, cue, _WRITTEN_WORTH)
            for before, after in _PADDINGS:
                padded = [*draw.choice(filler)[:before], text[:-1], *draw.choice(filler)[:after]]
                yield Example(" ".join(padded) + text[-1], cue, _WRITTEN_WORTH / 2)


def _of_case(case: Case) -> Iterator[Example]:
    labelled = labelled_thread(case)
    cues: dict[str, Cue] = {}
    for solution in labelled.solutions:
        for argument in solution.arguments:
            cues.update(
                dict.fromkeys(argument.sentences, "pro" if argument.stance == "pro" else "con")
            )
        for id in solution.sentences:
            cues.setdefault(id, "rival" if solution.outcome == "rejected" else "option")
        if solution.outcome != "open":
            cues |= dict.fromkeys(solution.outcome_sentences, solution.outcome)
    for quote in labelled.thread.sentences():
        rest: Cue = "problem" if quote.id in labelled.problem else "other"
        yield Example(quote.text, cues.get(quote.id, rest))


def _of_questions(row: QuestionedThread, draw: random.Random) -> Iterator[Example]:
    for asked in row.questions:
        lost = asked.outcome == "rejected"
        cues: tuple[Cue, ...] = ("con", "pro", "rival") if lost else ("pro", "con", "option")
        marked = (asked.reasons[:2], asked.against[:1], asked.choice[:1])
        for cue, indexes in zip(cues, marked, strict=True):
            yield from (Example(row.sentences[index].text, cue) for index in indexes)
    # Only a few of a thread's sentences are labelled, so a random one is mostly none of these.
    if row.corpus.startswith("mail"):
        plain = draw.sample(row.sentences, min(_PLAIN_MAIL_SENTENCES, len(row.sentences)))
        yield from (Example(sentence.text, "other") for sentence in plain)
