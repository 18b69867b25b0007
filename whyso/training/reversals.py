"""Fits the classifier that tells a reversal of a decision from a mere mention of it.

It learns from the model-labelled pairs of threads in `labels/reversal_pairs.jsonl`. Few real pairs
are reversals, so it also learns from the model-written ones in `labels/written_reversals.json`.
"""

import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel
from scipy.sparse import csr_array, hstack

from whyso.agents.reversal_clues import (
    THE_OTHER,
    Clue,
    Place,
    clues_of,
    features_of,
    opening_mention,
)
from whyso.agents.reversal_titles import Act, TitleJudge
from whyso.agents.reversals import KINDS, WEIGHTS, Classifier, Kind, described
from whyso.evals.labelled import DataFolder
from whyso.evals.reversals import Pair
from whyso.models.encoders import Embedder, Vectors
from whyso.records import Thread
from whyso.text.words import without_urls, words
from whyso.training.linear import fit_sparse, fit_yes_or_no, sparse_table
from whyso.training.reader.own_labels import Offsets

_LABELS = Path(__file__).with_name("labels")

_PENALTY = 0.1  # pulls the weights towards 0
_MEANING_SCALE = 2.0  # spares the embedder's small numbers some of that pull
_LEAST_USES = 3  # of a feature that gets weights of its own
_SETTINGS = 8  # how many times each written sentence is seen, among other words each time
_WRITTEN_WORTH = 2  # in real examples, for all of those together
_PADDING = (0, 0, 4, 8, 12)  # words
_MOST_CLUES = 4  # of a pair that is no reversal
_LIKENESS = {True: (0.25, 0.95), False: (0.0, 0.9)}  # of two titles, by whether it is a reversal


class LabelledPair(Pair):
    sentence: Offsets | None = None  # what shows the reversal; None if the later title does


class Written(BaseModel):
    """In each text, `#1` stands for the other thread, or for the name that two titles share."""

    sentences: dict[Place, dict[Kind, list[str]]]
    later_titles: dict[Kind, list[str]]
    # Titles that bring a name in, and those that only touch it.
    introducing: list[str]
    touching: list[str]
    title_verbs: dict[Act, list[str]]
    pairs: dict[Kind, list[tuple[str, str, str]]]  # two titles, and the later thread's opening


class Example(NamedTuple):
    features: dict[str, float]
    meaning: Vectors
    kind: Kind
    worth: float = 1


def train_reversals(data: DataFolder, out: Path, embedder: Embedder) -> None:
    """Writes `reversals.json` into the folder `out`. It skips corpora that `data` lacks."""
    held = {path.name.partition(".")[0] for path in (data.path / "corpora").iterdir()}
    examples, real, titled = [], [], []
    for pair in labelled_pairs():
        threads = data.threads(pair.corpus) if pair.corpus in held else {}
        if pair.earlier in threads and pair.later in threads:
            examples += examples_of(pair, threads, embedder)
            earlier, later = threads[pair.earlier], threads[pair.later]
            real.append(later)
            if clue := opening_mention(earlier, later, clues_of(earlier, later)):
                titled.append((earlier.title, later.title, clue.text, pair.kind))
    examples += written_examples(real, embedder)
    out.mkdir(parents=True, exist_ok=True)
    fitted = fit(examples).model_copy(update={"titles": fit_titles(titled, embedder)})
    (out / WEIGHTS).write_text(fitted.model_dump_json() + "\n", encoding="utf-8")


def labelled_pairs() -> list[LabelledPair]:
    lines = (_LABELS / "reversal_pairs.jsonl").read_bytes().splitlines()
    return [LabelledPair.model_validate_json(line) for line in lines]


def examples_of(
    pair: LabelledPair, threads: Mapping[str, Thread], embedder: Embedder
) -> list[Example]:
    earlier, later = threads[pair.earlier], threads[pair.later]
    clues = clues_of(earlier, later)
    if pair.kind != "neither":
        shown = pair.sentence and (pair.sentence.quote_in(later) or pair.sentence.quote_in(earlier))
        clues = [clue for clue in clues if clue.quote == shown]
    found = described(clues[:_MOST_CLUES], earlier, later, embedder) if clues else []
    return [Example(features, meaning, pair.kind) for features, meaning in found]


def written_examples(threads: Sequence[Thread], embedder: Embedder) -> Iterator[Example]:
    """Each written sentence several times, among the words of the given real threads.

    Nearly all real examples are no reversals. Beside bare written ones, they would teach that any
    long sentence, or any word of a real project, speaks against a reversal.
    """
    written, draw = _written(), random.Random(0)
    titles = [*written.later_titles["neither"], *(thread.title for thread in threads)]
    filler = [*titles, *(quote.text for thread in threads for quote in thread.sentences()[:3])]
    clues = [(_padded(clue, filler, draw), kind) for clue, kind in _written_clues(written, draw)]
    texts = list(dict.fromkeys(clue.text for clue, _ in clues))
    meanings = dict(zip(texts, embedder.embed(texts), strict=True))
    for clue, kind in clues:
        # Many a reversal has a title that does not show it.
        title = draw.choice(draw.choice([written.later_titles[kind], titles]))
        features = features_of(clue, title, draw.uniform(*_LIKENESS[kind != "neither"]))
        yield Example(features, meanings[clue.text], kind, _WRITTEN_WORTH / _SETTINGS)


def fit(examples: Sequence[Example]) -> Classifier:
    rows = [example.features for example in examples]
    uses = Counter(name for row in rows for name in row)
    names = sorted(name for name, count in uses.items() if count >= _LEAST_USES)
    meanings = np.array([example.meaning for example in examples]) * _MEANING_SCALE
    weights = fit_sparse(
        hstack([sparse_table(rows, names), csr_array(meanings)], format="csr"),
        np.eye(len(KINDS))[[KINDS.index(example.kind) for example in examples]],
        np.array([example.worth for example in examples]),
        _PENALTY,
    )
    return Classifier(
        features=dict(zip(names, weights[: len(names)].round(2).tolist(), strict=True)),
        meaning=(weights[len(names) :] * _MEANING_SCALE).round(2).tolist(),
    )


def fit_titles(real: Sequence[tuple[str, str, str, Kind]], embedder: Embedder) -> TitleJudge:
    """On the real and the written pairs whose later title could undo something."""
    written = _written()
    judge = TitleJudge(acts={v: act for act, verbs in written.title_verbs.items() for v in verbs})
    made = [
        (earlier, later, next(s for s in opening.split(". ") if THE_OTHER in s), kind)
        for kind, pairs in written.pairs.items()
        for earlier, later, opening in pairs
    ]
    examples = [
        (judge.features(earlier, later, mention, embedder), kind != "neither")
        for earlier, later, mention, kind in [*real, *made]
        if judge.act_of(later)
    ]
    return judge.model_copy(update={"weights": fit_yes_or_no(examples)})


def _written() -> Written:
    return Written.model_validate_json((_LABELS / "written_reversals.json").read_bytes())


def _written_clues(written: Written, draw: random.Random) -> Iterator[tuple[Clue, Kind]]:
    for place, by_kind in written.sentences.items():
        for kind, texts in by_kind.items():
            for text, _ in product(texts, range(_SETTINGS)):
                if place != "in_titles":
                    opening = place == "in_later" and draw.random() < 3 / 4
                    yield Clue(place, text, opening=opening), kind
                    continue
                # To remove a thing undoes the thread that added it, and not one that mended it.
                added, mended = map(draw.choice, (written.introducing, written.touching))
                yield Clue(place, text, earlier_title=added), kind
                yield Clue(place, text, earlier_title=mended), "neither"


def _padded(clue: Clue, filler: Sequence[str], draw: random.Random) -> Clue:
    """The clue with a few real words before it, after it, on both sides or on neither."""
    if clue.place == "in_titles":
        return clue
    before, after = (
        " ".join(words(without_urls(draw.choice(filler)))[: draw.choice(_PADDING)]) for _ in "ab"
    )
    body = clue.text.rstrip(".?")
    text = f"{before}{draw.choice((',', '')) * bool(before)} {body} {after}".strip()
    return replace(clue, text=text + clue.text[len(body) :])
