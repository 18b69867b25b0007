"""Fits the ranker that tells a thread with the same idea from one that only shares the topic.

It learns from the threads that people closed as duplicates, and from the model-labelled ideas and
threads in `labels/precedents.jsonl`. Each lists what is the same among its nearest threads.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel

from whyso.agents.precedents.idea import Idea, idea_in, idea_of
from whyso.agents.precedents.ranker import WEIGHTS, Ranker, described, with_company, worth_showing
from whyso.agents.precedents.shortlist import Listed
from whyso.evals.corpora import corpus_settings
from whyso.evals.duplicates import duplicates_in
from whyso.evals.labelled import DataFolder
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.retrieval.scope import scope_of
from whyso.retrieval.search import Search
from whyso.retrieval.store import Store
from whyso.settings import Settings
from whyso.training.linear import fit_choices

LABELS = Path(__file__).with_name("labels") / "precedents.jsonl"

_PENALTY = 5.0  # pulls the weights towards 0
_PRECISION = 0.72  # of the attempts that are shown for typed ideas; the threshold is set by it


class Label(BaseModel):
    """An idea as a newcomer would type it, or the key of a thread that is taken for one."""

    corpus: str
    split: Literal["train", "dev"] = "train"  # a dev corpus only helps to set the threshold
    idea: str = ""
    thread: str = ""
    same: list[str] = []
    partly: list[str] = []  # these teach nothing, and count as half right


class Example(NamedTuple):
    label: Label
    listed: dict[int, Listed]

    def credit(self, id: int) -> float:
        key = self.listed[id].thread.key
        return 1 if key in self.label.same else 0.5 if key in self.label.partly else 0


def train_precedents(data: DataFolder, out: Path, settings: Settings, reporter: Reporter) -> None:
    """Writes `precedents.json` into the folder `out`."""
    labels = [Label.model_validate_json(line) for line in LABELS.read_bytes().splitlines()]
    embedder, examples = Embedder(settings.cache, reporter), list[Example]()
    for corpus in dict.fromkeys(label.corpus for label in labels):
        search = Search(Store(corpus_settings(data, corpus, settings, reporter).home), embedder)
        own = with_duplicates(search.store, [each for each in labels if each.corpus == corpus])
        for done, label in enumerate(own, 1):
            examples += examples_of(search, label)
            reporter.step(f"Searching {corpus}", done, len(own))
    out.mkdir(parents=True, exist_ok=True)
    (out / WEIGHTS).write_text(fit(examples).model_dump_json(indent=1) + "\n", encoding="utf-8")


def with_duplicates(store: Store, labels: list[Label]) -> list[Label]:
    """One corpus's labels, and its people's too. Those of a dev corpus are kept for scoring."""
    if labels[0].split == "dev":
        return labels
    by_name = {label.idea or label.thread: label for label in labels}
    for id, earlier in duplicates_in(store, reversed_too=True).items():
        key, *named = (store.heading(each).key for each in (id, *earlier))
        label = by_name.get(key) or Label(corpus=labels[0].corpus, thread=key)
        by_name[key] = label.model_copy(update={"same": [*label.same, *named]})
    return list(by_name.values())


def examples_of(search: Search, label: Label) -> list[Example]:
    """A thread is asked about as of its own date: by its title alone, and as a whole."""
    ideas = [idea_in(label.idea)]
    if label.thread:
        thread = search.store.thread(search.store.find_one(label.thread))
        search = search.narrowed(scope_of(search.store, before=thread.created))
        ideas = list(dict.fromkeys([Idea(thread.title), idea_of(thread)]))
    return [Example(label, described(search, idea)) for idea in ideas]


def fit(examples: Sequence[Example]) -> Ranker:
    train = [example for example in examples if example.label.split == "train"]
    alone = _weights((e, id, each.features) for e in train for id, each in e.listed.items())
    together = _weights(
        (e, id, row) for e in train for id, row in with_company(alone, e.listed).items()
    )
    ranker = Ranker(alone=alone, together=together, enough=0)
    typed = [example for example in examples if example.label.idea]
    chances, credits = np.array(sorted(_first_five(ranker, typed), reverse=True)).T
    precise = np.cumsum(credits) >= _PRECISION * np.arange(1, len(credits) + 1)
    enough = chances[precise].min(initial=chances[0])
    return ranker.model_copy(update={"enough": round(float(enough), 2)})


def _weights(rows: Iterable[tuple[Example, int, dict[str, float]]]) -> dict[str, float]:
    """The features are centred first, so that the pull on the weights does not move the odds."""
    known = [(row, e.credit(id) == 1) for e, id, row in rows if e.credit(id) != 0.5]
    means = {name: float(np.mean([row[name] for row, _ in known])) for name in known[0][0]}
    centred = (({n: row[n] - mean for n, mean in means.items()}, same) for row, same in known)
    choices = ([(row | {"bias": 1}, same), ({}, not same)] for row, same in centred)
    weights = fit_choices(choices, penalty=_PENALTY)
    shift = sum(weights[name] * mean for name, mean in means.items())
    return weights | {"bias": round(weights["bias"] - shift, 3)}


def _first_five(ranker: Ranker, examples: Iterable[Example]) -> Iterator[tuple[float, float]]:
    for example in examples:
        for id, chance in worth_showing(ranker.chances(example.listed)).items():
            yield chance, example.credit(id)
