"""`whyso train --rewordings`: the weights by which a question is matched to a corrected one.

The short and long forms of a labelled question share few words on purpose, so alone they would
teach that shared words speak against a match. `labels/written_rewordings.json` adds model-written
rewordings that stay close, and questions that differ from them by a word.

The embedder is tuned first, on other questions than those that the weights are fitted on.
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
from whyso.agents.rewordings.matcher import (
    CARD,
    TUNING,
    Card,
    Scale,
    question_embedder,
    scale_name,
)
from whyso.errors import WhysoError
from whyso.evals.corpora import Corpus
from whyso.evals.corrections import Form, forms_of
from whyso.evals.labelled import DataFolder
from whyso.evals.questions import QuestionedThread
from whyso.models.encoders import Embedder
from whyso.models.linear import weigh
from whyso.progress import Reporter
from whyso.retrieval.keywords import query_terms
from whyso.retrieval.search import Search
from whyso.retrieval.store import Store
from whyso.settings import Settings
from whyso.text.words import stems
from whyso.training.linear import fit_yes_or_no
from whyso.training.question_embedder import batches_of, tune_embedder

_WRITTEN = Path(__file__).with_name("labels") / "written_rewordings.json"
_RIVALS = 5  # the nearest other questions that each is compared with
# The share of askers that may get another question's correction, however many are corrected; and
# that may be shown another's as similar, if all are. The first is about doubled on dev.
_LEAKED, _MISDIRECTED = 0.01, 0.2
_CORRECTED = (50, 100, 200, 400, 800, 1600)
_LEAST_USES, _KEPT_IF_A_FILLER = 10, 0.1
_WRITTEN_WORTH = 5  # in labelled pairs
_KINDS = (None, Grounds("note"), Grounds("quote", thread=1))

# By corpus: groups of questions that are the `same`, each with `others` that only look so.
Written = dict[str, list[dict[str, list[str]]]]


class Pair(NamedTuple):
    features: dict[str, dict[str, float]]  # by the kind of correction; a written pair has one
    is_same: bool
    asker: Hashable = None  # None unless the pair counts towards the thresholds


def train_rewordings(data: DataFolder, out: Path, settings: Settings, reporter: Reporter) -> None:
    """It learns from the train split's corpora for which rewordings were written."""
    written, embedder = json.loads(_WRITTEN.read_bytes()), Embedder(settings.cache, reporter)
    rows, pairs, sizes = data.questioned("train"), list[Pair](), []
    if not any(row.corpus in written for row in rows):
        raise WhysoError(f"{data.path} has no train questions about {', '.join(written)}")
    tune_embedder(batches_of(rows, held_out=written), out / TUNING, reporter)
    fillers, tuned = fillers_of(rows, written), question_embedder(settings.cache, reporter, out)
    for name, groups in written.items():
        if forms := forms_of([row for row in rows if row.corpus == name]):
            search = Search(Store(Corpus(data, name, settings, reporter).settings.home), embedder)
            sizes.append(sum(form.length == "short" for form in forms))
            likeness = Likeness(search, tuned, fillers)
            pairs += [*labelled_pairs(forms, search, likeness, reporter)]
            pairs += [*written_pairs(groups, likeness)] * _WRITTEN_WORTH
    card = Card(scales=fit(pairs, mean(sizes)), fillers=fillers)
    (out / CARD).write_text(card.model_dump_json(indent=1) + "\n", encoding="utf-8")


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
    """Each form is asked once with all the short forms corrected, and once with the long ones."""
    vectors = np.array([likeness.tuned(form.text) for form in forms])
    grounds = {form: _grounds_of(form, search) for form in forms if form.label}
    for done, (asked, cosines) in enumerate(zip(forms, vectors @ vectors.T, strict=True), 1):
        ranked = [forms[place] for place in np.argsort(-cosines) if forms[place] is not asked]
        for length in ("short", "long"):
            corrected = [form for form in ranked if form.length == length]
            siblings = [form for form in corrected if form.row is asked.row]
            for other in dict.fromkeys([*corrected[:_RIVALS], *siblings]):
                shared = likeness.of_questions(asked.text, other.text)
                features = {"question": shared} | {
                    kind: shared | likeness.of_grounds(asked.text, other.text, own)
                    for kind, own in grounds[other].items()
                }
                yield Pair(features, other.label is asked.label, (asked, length))
        reporter.step("Comparing questions", done, len(forms))


def written_pairs(groups: list[dict[str, list[str]]], likeness: Likeness) -> Iterator[Pair]:
    for group in groups:
        same = [(*two, True) for two in combinations(group["same"], 2)]
        others = [(*two, False) for two in product(group["same"], group["others"])]
        for one, other, is_same in (*same, *others):
            yield Pair({"question": likeness.of_questions(one, other)}, is_same)


def _grounds_of(form: Form, search: Search) -> dict[str, Grounds]:
    assert form.label
    [thread, *_] = search.store.find(form.row.thread) or [1]
    reason = form.row.sentences[form.label.reasons[0]].text
    return {"note": Grounds(form.label.answer), "quote": Grounds(reason, form.row.title, thread)}


def fit(pairs: Sequence[Pair], corrected: float) -> dict[str, Scale]:
    """`corrected` is how many questions a corpus of the pairs has."""
    return {
        scale_name(grounds, searches=searches): _scale(pairs, grounds, searches, corrected)
        for grounds, searches in product(_KINDS, (False, True))
    }


def _scale(
    pairs: Sequence[Pair], grounds: Grounds | None, searches: bool, corrected: float
) -> Scale:
    kind = scale_name(grounds, searches=False)
    names = [name for name in pairs[0].features[kind] if searches or not name.startswith("search")]
    # A written pair has no answer, so the features of a correction's grounds count as 0.
    rows = [(pair.features.get(kind) or pair.features["question"], pair) for pair in pairs]
    weights = fit_yes_or_no(((row, pair.is_same) for row, pair in rows), names)
    wrong: dict[Hashable, list[float]] = defaultdict(list)
    for row, pair in rows:
        if pair.asker and not pair.is_same:
            wrong[pair.asker].append(weigh(weights, row))
    highest = sorted((odds for own in wrong.values() for odds in own), reverse=True)
    # Each wrong pair counts as a leak, if its question is among those that are corrected.
    same = {
        count: round(highest[int(_LEAKED * len(wrong) * corrected / count)], 2)
        for count in _CORRECTED
    }
    similar = np.quantile([max(own) for own in wrong.values()], 1 - _MISDIRECTED).round(2)
    return Scale(weights=weights, same=same, similar=similar)
