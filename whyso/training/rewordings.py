"""`whyso train --rewordings`: the weights by which a question is matched to a corrected one.

The short and long forms of a labelled question share few words on purpose, so alone they would
teach that shared words speak against a match. `labels/written_rewordings.json` adds model-written
rewordings that stay close, and questions that differ from them by a word.
"""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, permutations, product
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from whyso.agents.rewordings.likeness import Grounds, Likeness
from whyso.agents.rewordings.matcher import WEIGHTS, Card, Scale, scale_name
from whyso.errors import WhysoError
from whyso.evals.corpora import Corpus
from whyso.evals.corrections import Form, forms_of
from whyso.evals.labelled import DataFolder
from whyso.evals.questions import QuestionedThread
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.retrieval.keywords import query_terms
from whyso.retrieval.search import Search
from whyso.retrieval.store import Store
from whyso.settings import Settings
from whyso.text.words import stems
from whyso.training.linear import fit_yes_or_no

_WRITTEN = Path(__file__).with_name("labels") / "written_rewordings.json"
_RIVALS = 5  # the nearest other questions that each is compared with
# The share of askers that may get another question's correction, however many are corrected; and
# that may be pointed to another question, if all are. The first comes to about 0.02 on dev.
_LEAKED, _MISDIRECTED = 0.01, 0.2
_CORRECTED = (25, 50, 100, 200, 400, 800)
_LEAST_USES, _KEPT_IF_A_FILLER = 10, 0.1
_WRITTEN_WORTH = 5  # in labelled pairs
_KINDS = (None, Grounds("note"), Grounds("quote", thread=1))

# By corpus: groups of questions that are the `same`, each with `others` that only look so.
Written = dict[str, list[dict[str, list[str]]]]


class Pair(NamedTuple):
    features: dict[str, dict[str, float]]  # by the kind of correction
    is_same: bool
    asker: Hashable = None  # None unless the pair counts towards the thresholds


def train_rewordings(data: DataFolder, out: Path, settings: Settings, reporter: Reporter) -> None:
    """It learns from the train split's corpora for which rewordings were written."""
    written, embedder = json.loads(_WRITTEN.read_bytes()), Embedder(settings.cache, reporter)
    rows, pairs, sizes = data.questioned("train"), list[Pair](), []
    fillers = fillers_of(rows, written)
    for name, groups in written.items():
        if forms := forms_of([row for row in rows if row.corpus == name]):
            search = Search(Store(Corpus(data, name, settings, reporter).settings.home), embedder)
            sizes.append(sum(form.length == "short" for form in forms))
            likeness = Likeness(search, fillers)
            pairs += [*labelled_pairs(forms, search, likeness, reporter)]
            pairs += [*written_pairs(groups, likeness)] * _WRITTEN_WORTH
    if not pairs:
        raise WhysoError(f"{data.path} has no train questions about {', '.join(written)}")
    out.mkdir(parents=True, exist_ok=True)
    card = Card(scales=fit(pairs, mean(sizes)), fillers=fillers)
    (out / WEIGHTS).write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")


def fillers_of(rows: Sequence[QuestionedThread], written: Written) -> tuple[str, ...]:
    """The words of the written questions that hardly any rewording keeps."""
    close = [group["same"] for groups in written.values() for group in groups]
    kept = defaultdict(list)
    for group in (*close, *([q.short, q.long] for row in rows for q in row.questions)):
        for one, other in permutations(group, 2):
            for term in query_terms(one):
                kept[term].append(stems(term) <= stems(other))
    terms = {term for group in close for question in group for term in query_terms(question)}
    common = (term for term in terms if len(kept[term]) >= _LEAST_USES)
    return tuple(sorted(term for term in common if np.mean(kept[term]) < _KEPT_IF_A_FILLER))


def labelled_pairs(
    forms: Sequence[Form], search: Search, likeness: Likeness, reporter: Reporter
) -> Iterator[Pair]:
    vectors = np.array([likeness.profile(form.text).vector for form in forms])
    for done, (asked, cosines) in enumerate(zip(forms, vectors @ vectors.T, strict=True), 1):
        ranked = [forms[place] for place in np.argsort(-cosines) if forms[place] is not asked]
        for length in ("short", "long"):
            corrected = [form for form in ranked if form.length == length]
            siblings = [form for form in corrected if form.row is asked.row]
            for other in dict.fromkeys([*corrected[:_RIVALS], *siblings]):
                assert other.label
                [thread, *_] = search.store.find(other.row.thread) or [1]
                reason = other.row.sentences[other.label.reasons[0]].text
                kinds = (
                    None,
                    Grounds(other.label.answer),
                    Grounds(reason, other.row.title, thread),
                )
                features = {
                    scale_name(each, searches=False): likeness.features(
                        asked.text, other.text, each
                    )
                    for each in kinds
                }
                asker = (asked, length) if asked.length != length else None
                yield Pair(features, other.label is asked.label, asker)
        reporter.step("Comparing questions", done, len(forms))


def written_pairs(groups: list[dict[str, list[str]]], likeness: Likeness) -> Iterator[Pair]:
    """They have no answers, so the features of a correction's grounds count as 0."""
    for group in groups:
        same = [(*two, True) for two in combinations(group["same"], 2)]
        others = [(*two, False) for two in product(group["same"], group["others"])]
        for one, other, is_same in (*same, *others):
            features = likeness.features(one, other, None)
            yield Pair({scale_name(each, searches=False): features for each in _KINDS}, is_same)


def fit(pairs: Sequence[Pair], corrected: float) -> dict[str, Scale]:
    """`corrected` is how many questions a corpus of the pairs has."""
    scales = {}
    for grounds, searches in product(_KINDS, (False, True)):
        rows = [pair.features[scale_name(grounds, searches=False)] for pair in pairs]
        names = [name for name in rows[0] if searches or not name.startswith("search")]
        weights = fit_yes_or_no(zip(rows, (pair.is_same for pair in pairs), strict=True), names)
        worst: dict[Hashable, float] = defaultdict(lambda: -np.inf)
        for pair, row in zip(pairs, rows, strict=True):
            if pair.asker and not pair.is_same:
                odds = sum(weight * row[name] for name, weight in weights.items())
                worst[pair.asker] = max(worst[pair.asker], odds)
        odds_of_worst = list(worst.values())
        # Leaks grow with the number corrected. But a match must always be likelier than not.
        leaked = (min(_LEAKED * corrected / count, 1) for count in _CORRECTED)
        same = np.quantile(odds_of_worst, [1 - share for share in leaked]).clip(min=0).round(2)
        scale = Scale(
            weights=weights,
            same=dict(zip(_CORRECTED, same, strict=True)),
            similar=np.quantile(odds_of_worst, 1 - _MISDIRECTED).round(2),
        )
        scales[scale_name(grounds, searches=searches)] = scale
    return scales
