"""Fits the weights that tell a decision's gains from its costs, for `whyso.agents.sides`.

A question's labelled reasons are its gains, and what weighs against them is its cost. The
retractions and downsides in `side_phrases.json` are model-written, as are their look-alikes.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from whyso.agents.side_signs import Signs, own_signs, signs_in_thread
from whyso.agents.sides import SIDES, WEIGHTS, Scale, SidesCard, may_be
from whyso.evals.labelled import DataFolder
from whyso.evals.questions import QuestionedThread
from whyso.reader.marks import Marks
from whyso.reader.phrases import phrases_in
from whyso.reader.windows import Window, windows_of
from whyso.records import Side
from whyso.training.linear import fit_choices, fit_sparse, sparse_table
from whyso.training.questions import is_held_out
from whyso.training.reader.last_stage import least_chance

WRITTEN = Path(__file__).with_name("side_phrases.json")

# The labels miss some gains and costs, so more than this share of what is shown is right.
_LABELLED_RIGHT = 0.7
_WRONG_SIDE = 0.03  # the most of what is shown that may be labelled as the other side
_COPIES = 20  # of each written sentence
_PENALTY = 0.1
_LEAST_WEIGHT = 0.05

Mark = Callable[[str, Sequence[Window]], list[Marks]]


class Kind(BaseModel):
    yes: list[str]
    no: list[str]


class Written(BaseModel):
    retraction: Kind
    downside: Kind


class Example(NamedTuple):
    in_thread: Signs
    alone: Signs
    side: Side | None
    text: str


def train_sides(data: DataFolder, out: Path, mark: Mark) -> None:
    """Writes `sides.json` into the folder `out`. `mark` runs the reader's network."""
    train = data.questioned("train")
    # The network's marks are too good on the threads that it learnt from. A tiny data folder may
    # have no others, though.
    unseen = [row for row in train if is_held_out(row) and row.questions] or train
    fitted, dev = (list(examples_in(rows, mark)) for rows in (unseen, data.questioned("dev")))
    written = Written.model_validate_json(WRITTEN.read_bytes())
    real = [sentence.text for row in train for sentence in row.sentences]
    # Real downsides are common enough to outweigh the written ones, so fewer sentences are taken.
    downside = fit_phrases(written.downside, real[::20], are_openings=True)
    # What could not be shown as a gain must not move the threshold for gains.
    dev = [each for each in dev if may_be("gain", each.text, downside)]
    card = SidesCard(
        in_thread=fit_scale(*([(e.in_thread, e.side) for e in own] for own in (fitted, dev))),
        alone=fit_scale(*([(e.alone, e.side) for e in own] for own in (fitted, dev))),
        retraction=fit_phrases(written.retraction, real),
        downside=downside,
    )
    out.mkdir(parents=True, exist_ok=True)
    (out / WEIGHTS).write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")


def examples_in(rows: Iterable[QuestionedThread], mark: Mark) -> Iterator[Example]:
    for row in rows:
        thread = row.as_thread()
        quotes, windows = thread.sentences(), list(windows_of(thread))
        for question in row.questions:
            marks = mark(question.short, windows)
            sides: dict[int, Side] = dict.fromkeys(question.against, "cost")
            sides.update(dict.fromkeys(question.reasons, "gain"))
            signs = zip(signs_in_thread(quotes, marks), own_signs(quotes, marks), strict=True)
            for place, own in enumerate(signs):
                yield Example(*own, sides.get(place), quotes[place].text)


def fit_scale(
    train: Sequence[tuple[Signs, Side | None]], dev: Sequence[tuple[Signs, Side | None]]
) -> Scale:
    """The weights come from `train`, and the thresholds from `dev`."""

    def as_side(side: Side, signs: Signs) -> Signs:
        return {f"{side} {name}": value for name, value in signs.items()}

    names = list(train[0][0])
    fitted = fit_choices(
        (
            [*((as_side(side, signs), side == truth) for side in SIDES), ({}, truth is None)]
            for signs, truth in train
        ),
        [f"{side} {name}" for side in SIDES for name in names],
    )
    scale = Scale(weights={side: {n: fitted[f"{side} {n}"] for n in names} for side in SIDES})
    said = [(*scale.likelier(signs), truth) for signs, truth in dev]
    least = {}
    for side in SIDES:
        own = [(chance, truth) for likelier, chance, truth in said if likelier == side]
        right = least_chance([(chance, truth == side) for chance, truth in own], _LABELLED_RIGHT)
        harmless = [(chance, truth in (side, None)) for chance, truth in own if chance >= right]
        least[side] = least_chance(harmless, 1 - _WRONG_SIDE)
    return scale.model_copy(update={"least": least})


def fit_phrases(kind: Kind, real: Sequence[str], *, are_openings: bool = False) -> dict[str, float]:
    """So few `real` sentences are of this kind that all of them are taught as not.

    Written openings are each finished with real sentences. Only the written phrases get a weight,
    so the weights quote no other text.
    """
    written, draw = [*kind.yes, *kind.no], random.Random(0).choice
    names = sorted({name for text in written for name in phrases_in(text)})
    own = [f"{t} {draw(real)}" if are_openings else t for t in written for _ in range(_COPIES)]
    texts = [*own, *real]
    no, yes = fit_sparse(
        sparse_table([phrases_in(text) for text in texts], names),
        np.eye(2)[[int(place < len(kind.yes) * _COPIES) for place in range(len(texts))]],
        np.ones(len(texts)),
        _PENALTY,
    ).T
    weights = zip(names, (yes - no).round(2).tolist(), strict=True)
    return {name: weight for name, weight in weights if abs(weight) >= _LEAST_WEIGHT}
