"""Fits the classifier that tells follow-ups from questions with a subject of their own.

It learns from the model-written questions in `follow_up_questions.json` and
`labels/question_frames.json`, and from the data folder's labelled questions, which all ask why.
"""

import random
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.sparse import csr_array, hstack

from whyso.agents.question_kinds import (
    KINDS,
    WEIGHTS,
    WITH_A_SUBJECT,
    Classifier,
    Framing,
    Kind,
    features_of,
    phrases_of,
)
from whyso.evals.labelled import DataFolder, Split
from whyso.models.encoders import Embedder
from whyso.text.words import words
from whyso.training.linear import fit_sparse, sparse_table

WRITTEN = Path(__file__).parent / "follow_up_questions.json"
_FRAMES = Path(__file__).parent / "labels" / "question_frames.json"

_PENALTY = 0.1  # pulls the weights towards 0
_MEANING_SCALE = 4.0  # spares the embedder's small numbers most of that pull
_LEAST_USES = 2  # of a phrase that gets weights of its own
# The labelled questions are many and easy, so together they count as this many written ones.
_LABELLED_WORTH = 750
_SUBJECTS_A_FRAME = 4
_SLOT = re.compile(r"\{\w+\}")


class Written(BaseModel):
    train: dict[Kind, list[str]]
    held_out: dict[Kind, list[str]]


class Example(NamedTuple):
    question: str
    kind: Kind


class Frames(BaseModel):
    """Questions with a slot, such as `{doing}`. All kinds share the subjects that fill it."""

    frames: dict[Kind, list[str]]
    subjects: list[dict[str, str]]

    def examples(self) -> list[Example]:
        draw = random.Random(0)
        return [
            Example(frame.format_map(subject), kind)
            for frame, kind in examples_in(self.frames)
            for subject in draw.sample(self.subjects, _SUBJECTS_A_FRAME)
        ]

    def framing(self) -> Framing:
        sides = [tuple(map(words, _SLOT.split(frame))) for frame in self.frames["tried"]]
        return Framing(
            around=tuple(sorted({word for before, after in sides for word in before + after})),
            just_before=tuple(sorted({before[-1] for before, _ in sides if before})),
            just_after=tuple(sorted({after[0] for _, after in sides if after})),
        )


def train_follow_ups(data: DataFolder, out: Path, embedder: Embedder) -> dict[str, float]:
    """Writes `follow_ups.json` into the folder `out`, and scores it on questions not trained on."""
    written = Written.model_validate_json(WRITTEN.read_bytes())
    classifier = fit(examples_in(written.train), _labelled(data, "train"), embedder)
    out.mkdir(parents=True, exist_ok=True)
    (out / WEIGHTS).write_text(classifier.model_dump_json() + "\n", encoding="utf-8")
    held_out = examples_in(written.held_out)
    groups = {
        "follow_ups": [e for e in held_out if e.kind not in ("own", "tried", "project")],
        "tried": [example for example in held_out if example.kind == "tried"],
        "project": [example for example in held_out if example.kind == "project"],
        "hard_subjects": [example for example in held_out if example.kind == "own"],
        "dev_subjects": _labelled(data, "dev"),
    }
    return {name: share_right(classifier, own, embedder) for name, own in groups.items() if own}


def examples_in(by_kind: dict[Kind, list[str]]) -> list[Example]:
    return [Example(question, kind) for kind, own in by_kind.items() for question in own]


def share_right(classifier: Classifier, examples: Sequence[Example], embedder: Embedder) -> float:
    pairs = zip(examples, _vectors(examples, embedder), strict=True)
    right = sum(classifier.kind_of(question, vector) == kind for (question, kind), vector in pairs)
    return right / len(examples)


def fit(written: Sequence[Example], labelled: Sequence[Example], embedder: Embedder) -> Classifier:
    """Only the phrases of the `written` questions are kept, so the weights quote no other text."""
    frames = Frames.model_validate_json(_FRAMES.read_bytes())
    written = [*written, *frames.examples()]
    examples = [*written, *labelled]
    familiar = Counter(
        phrase
        for question, kind in written
        if kind not in WITH_A_SUBJECT
        for phrase in phrases_of(question)
    )
    rows = [_features_if_unseen(example, familiar) for example in examples]
    uses = Counter(name for row in rows[: len(written)] for name in row)
    names = sorted(name for name, count in uses.items() if count >= _LEAST_USES)
    meanings = _vectors(examples, embedder) * _MEANING_SCALE
    worth = np.ones(len(examples))
    worth[len(written) :] = min(1, _LABELLED_WORTH / max(len(labelled), 1))
    weights = fit_sparse(
        hstack([sparse_table(rows, names), csr_array(meanings)], format="csr"),
        np.eye(len(KINDS))[[KINDS.index(example.kind) for example in examples]],
        worth,
        _PENALTY,
    )
    return Classifier(
        familiar=tuple(sorted(familiar)),
        meaning=(weights[len(names) :] * _MEANING_SCALE).round(2).tolist(),
        features=dict(zip(names, weights[: len(names)].round(2).tolist(), strict=True)),
        framing=frames.framing(),
    )


def _labelled(data: DataFolder, split: Split) -> list[Example]:
    questions = [blind.question for blind in data.blind_questions(split)]
    for thread in data.questioned(split):
        questions += [answered.short for answered in thread.questions]
        # A long form that says "why" is never mistaken for another kind, and would teach nothing.
        questions += [a.long for a in thread.questions if "why" not in words(a.long)]
        questions += [unanswered.question for unanswered in thread.unanswered]
    return [Example(question, "own") for question in questions]


def _features_if_unseen(example: Example, familiar: Counter[str]) -> dict[str, float]:
    """A user's follow-up is not in the training data, so none makes its own phrases familiar."""
    own_use = example.kind not in WITH_A_SUBJECT
    known = {phrase for phrase in phrases_of(example.question) if familiar[phrase] > own_use}
    return features_of(example.question, known)


def _vectors(examples: Sequence[Example], embedder: Embedder) -> np.ndarray:
    return embedder.embed([example.question for example in examples])
