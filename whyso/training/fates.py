"""Fits the model that reads how a closed thread ended.

It learns from the model-labelled threads in `labels/fates.jsonl`. Projects word a closing in more
ways than those few show, so it also learns from the model-written `labels/written_fates.json`.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter
from scipy.optimize import minimize
from scipy.sparse import csr_array

from whyso.agents.fates.clues import OTHER_THREAD, OWN_THREAD, Closing, Clue, closing_of
from whyso.agents.fates.model import WEIGHTS, Classifier, rows_of
from whyso.agents.fates.record import ENDED
from whyso.evals.fates import Label, corpus_store
from whyso.evals.labelled import DataFolder
from whyso.progress import Reporter
from whyso.records import Fate
from whyso.retrieval.store import Store
from whyso.settings import Settings
from whyso.training.linear import sparse_table
from whyso.training.reader.own_labels import Offsets

_LABELS = Path(__file__).with_name("labels")

_PENALTY = 0.3  # pulls the weights towards 0
_LEAST_WEIGHT = 0.08  # that is worth keeping
_LEAST_USES = 2  # in different examples, of a feature that gets weights of its own
_SETTINGS = 3  # how many times each written sentence is seen, in another thread each time
_WRITTEN_WORTH = 1.0  # in real examples, for all of those together
_OTHER_CLUES = 2.5  # in log odds: a sentence that was not labelled may show the fate too
# These go with any fate, and must not be taken to show one.
_OPENINGS = ("Closing this, ", "Closing for now, as ", "Thanks, ", "OK, ", "I think ", "@you ")
_ENDINGS = (", so I'm closing this.", ", closing.", ", feel free to reopen.", ", thanks!")

# By the kind of thread, or "any", and then by the fate that they show.
Written = dict[str, dict[Fate, list[str]]]


class LabelledThread(Label):
    sentences: list[Offsets] = []  # those that show the fate


class Example(NamedTuple):
    closing: Closing
    fate: Fate
    showing: Sequence[int]  # the places of the clues that show it; if none, any may
    worth: float = 1


def train_fates(data: DataFolder, out: Path, settings: Settings, reporter: Reporter) -> None:
    """Writes `fates.json` into the folder `out`. It skips corpora that `data` lacks."""
    held = {path.name.partition(".")[0] for path in (data.path / "corpora").iterdir()}

    @cache
    def store_of(corpus: str) -> Store | None:
        return corpus_store(data, corpus, settings, reporter) if corpus in held else None

    if not (real := list(labelled_examples(store_of))):
        reporter.say(
            f"{data.path} has none of the corpora whose fates are labelled; skipping those."
        )
        return
    classifier = fit([*real, *written_examples(real)])
    out.mkdir(parents=True, exist_ok=True)
    (out / WEIGHTS).write_text(classifier.model_dump_json() + "\n", encoding="utf-8")


def labelled_examples(store_of: Callable[[str], Store | None]) -> Iterator[Example]:
    lines = (_LABELS / "fates.jsonl").read_bytes().splitlines()
    for label in map(LabelledThread.model_validate_json, lines):
        if (store := store_of(label.corpus)) and (ids := store.find(label.thread)):
            thread = store.thread(ids[0])
            closing = closing_of(store, thread)
            quotes = [quote for each in label.sentences if (quote := each.quote_in(thread))]
            showing = [n for n, clue in enumerate(closing.clues) if clue.quote in quotes]
            yield Example(closing, label.fate, showing)


def written_examples(real: Sequence[Example]) -> Iterator[Example]:
    """Each written sentence in the place of a real one, among sentences that show nothing."""
    written = TypeAdapter(Written).validate_json((_LABELS / "written_fates.json").read_bytes())
    draw = random.Random(0)
    shown = [example for example in real if example.showing]
    idle = [example.closing.clues for example in real if example.fate == "closed"]
    for kinds, by_fate in written.items():
        for fate, texts in by_fate.items():
            fitting = [e for e in shown if kinds in ("any", e.closing.kind)]
            alike = [example for example in fitting if example.fate == fate] or fitting
            for text in texts * _SETTINGS * bool(fitting):
                base = draw.choice(draw.choice([alike, fitting]))
                place = base.closing.clues[base.showing[0]].place
                place = {name: 1.0 for name in place if not name.startswith("post ")}
                naming = _naming(text, draw)
                clue = Clue(
                    None,
                    _framed(text, draw),
                    place | {f"post {name}": 1 for name in naming},
                    naming,
                )
                others = draw.choice(idle or [[]])
                closing = base.closing._replace(clues=[clue, *others])
                yield Example(closing, fate, [0], _WRITTEN_WORTH / _SETTINGS)


def fit(examples: Sequence[Example]) -> Classifier:
    """Maximises the chance of drawing the right fate together with a clue that shows it."""
    grouped = [rows_of(example.closing) for example in examples]
    uses = Counter(name for rows in grouped for name in set().union(*rows))
    names = sorted(name for name, count in uses.items() if count >= _LEAST_USES)
    table = sparse_table([row for rows in grouped for row in rows], names)
    kept = zip(names, _fitted(table, examples).round(2).tolist(), strict=True)
    return Classifier(features={n: row for n, row in kept if max(map(abs, row)) >= _LEAST_WEIGHT})


def _fitted(table: csr_array, examples: Sequence[Example]) -> np.ndarray:
    """A row of weights for each column of `table`."""
    right = np.concatenate(list(map(_right_cells, examples)))
    sizes = [len(example.closing.clues) + 1 for example in examples]
    starts, worth = np.cumsum([0, *sizes[:-1]]), np.array([example.worth for example in examples])
    # One more column of weights counts for every fate but `closed`: some words show any ending.
    spread = np.vstack([np.eye(len(ENDED)), [fate != "closed" for fate in ENDED]])
    shape = (table.shape[1], len(spread))

    def pooled(scores: np.ndarray) -> tuple[float, np.ndarray]:
        sums = np.logaddexp.reduceat(np.logaddexp.reduce(scores, axis=1), starts)
        shares = np.exp(scores - np.repeat(sums, sizes)[:, None])
        return worth @ sums, shares * np.repeat(worth, sizes)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ (flat.reshape(shape) @ spread)
        (of_all, all_shares), (of_right, shares) = map(pooled, (scores, scores + right))
        slope = table.T @ (all_shares - shares)
        total = of_all - of_right + _PENALTY * flat @ flat
        return total, (slope @ spread.T).ravel() + 2 * _PENALTY * flat

    best = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", tol=1e-4)
    return np.asarray(best.x.reshape(shape) @ spread)


def _right_cells(example: Example) -> np.ndarray:
    """0 for each clue and fate that are right together, and minus infinity for the others."""
    cells = np.full((len(example.closing.clues) + 1, len(ENDED)), -np.inf)
    column = cells[:, ENDED.index(example.fate)]
    column[:] = 0 if example.fate == "closed" or not example.showing else -_OTHER_CLUES
    column[list(example.showing)] = 0
    return cells


def _framed(text: str, draw: random.Random) -> str:
    if "clos" in text.lower():
        return text
    opened = draw.choice(_OPENINGS) + text[0].lower() + text[1:]
    return draw.choice([text, opened, text.rstrip(".!") + draw.choice(_ENDINGS)])


def _naming(text: str, draw: random.Random) -> dict[str, float]:
    if OTHER_THREAD in text:
        return {"names:other": 1}
    own = ("pull True", "pull True", "pull False", "issue False", "absent")
    return {f"names:{draw.choice(own)}": 1} if OWN_THREAD in text else {}
