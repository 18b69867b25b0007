"""Weighs the few corrections whose questions are nearest to a new one. `whyso train` fits it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from whyso.agents.rewordings.likeness import Grounds, Likeness
from whyso.errors import StoreError
from whyso.lazy import built_once
from whyso.models.encoders import Embedder, Vectors
from whyso.models.linear import Features, weigh
from whyso.progress import Reporter
from whyso.records import Correction
from whyso.retrieval import lineage
from whyso.retrieval.search import Search
from whyso.settings import Device
from whyso.text.words import words

SHIPPED = Path(__file__).parents[1] / "weights"
CARD, TUNING = "rewordings.json", "rewordings.safetensors"

_WEIGHED = 10  # corrections, however many there are
_LEAST_COSINE = 0.2
_THREAD_SHARE = 0.5  # of search's score for a correction's thread, beside the cosine


class Scale(BaseModel, frozen=True):
    """A logistic regression, and the log odds from which two questions are the same or similar."""

    weights: dict[str, float]
    # By the number of corrected questions. The more there are, the more a question may pass for.
    same: dict[int, float]
    similar: float

    def needed(self, features: Features, corrected: int) -> float:
        """Where one may be the other's opposite, a match must be likelier than not."""
        odds = float(np.interp(corrected, list(self.same), list(self.same.values())))
        return max(odds, 0) if features["close"] or features["mostly_flipped"] else odds


class Card(BaseModel, frozen=True):
    scales: dict[str, Scale]  # by `scale_name`
    fillers: tuple[str, ...]


class Weighed(NamedTuple):
    correction: Correction
    margin: float  # log odds above those at which it is taken for the same question
    is_similar: bool

    @property
    def is_same(self) -> bool:
        return self.margin >= 0


class _Index(NamedTuple):
    edition: str
    ids: list[str]
    vectors: Vectors
    by_wording: dict[str, list[str]]
    places_by_key: dict[str, list[int]]


def scale_name(grounds: Grounds | None, *, searches: bool) -> str:
    kind = "question" if grounds is None else "quote" if grounds.thread else "note"
    return f"{kind} and search" if searches else kind


def question_embedder(
    cache: Path, reporter: Reporter, weights: Path = SHIPPED, device: Device | None = None
) -> Embedder:
    return Embedder(cache, reporter, device, weights / TUNING)


class Matcher:
    def __init__(self, search: Search, tuned: Embedder) -> None:
        self._tuned = tuned
        self._search, self._store, self._rows = search, search.store, search.store.corrections
        self._index: _Index | None = None
        self._likeness: tuple[object, Likeness] | None = None

    def nearest(self, question: str) -> list[Weighed]:
        """Corrections that apply and may be of this question, the newest first."""
        if not (index := self._current_index()):
            return []
        likeness = self._current_likeness()
        exact = index.by_wording.get(_wording(question), [])
        rows = self._rows.named({*exact, *self._shortlist(question, index, likeness)})
        named, found = set(lineage.named_in(self._store, question)), []
        for each in map(self._rows.correction, reversed(rows)):
            # Two keys are nearly the same words, but not the same question.
            theirs = set(lineage.named_in(self._store, each.question))
            if each.applies and each.id in exact:
                found.append(Weighed(each, np.inf, True))
            elif each.applies and not (named and theirs and named != theirs):
                found.append(self._weighed(question, each, likeness, len(index.by_wording)))
        return _by_question(found)

    def _weighed(
        self, question: str, correction: Correction, likeness: Likeness, among: int
    ) -> Weighed:
        grounds = Grounds(correction.text) if correction.kind == "note" else None
        if correction.quote:
            thread = correction.threads[0]
            id = lineage.id_of(self._store, thread)
            grounds = Grounds(correction.quote.text, thread.title, id)
        scale = self._card.scales[scale_name(grounds, searches=likeness.searches)]
        features = likeness.of_questions(question, correction.question)
        if grounds:
            features = features | likeness.of_grounds(question, correction.question, grounds)
        odds = weigh(scale.weights, features)
        return Weighed(correction, odds - scale.needed(features, among), odds >= scale.similar)

    def _shortlist(self, question: str, index: _Index, likeness: Likeness) -> list[str]:
        profile = likeness.profile(question)
        scores = np.einsum("cd,d->c", index.vectors, profile.vector)
        for id, key in self._store.keys_of(profile.threads).items():
            scores[index.places_by_key.get(key, [])] += _THREAD_SHARE * profile.threads[id]
        best = np.argsort(-scores, kind="stable")[:_WEIGHED]
        return [index.ids[place] for place in best if scores[place] >= _LEAST_COSINE]

    def _current_index(self) -> _Index | None:
        """Another process may have added or undone a correction since the last question."""
        if not (edition := self._rows.edition()):
            return None
        if not self._index or self._index.edition != edition:
            self._index = self._built_index(edition)
        return self._index

    def _built_index(self, edition: str) -> _Index | None:
        embedder = self._search.embedder
        if not (rows := self._rows.questions(embedder.name)):
            return None
        missing = {id: question for id, question, _, vector in rows if vector is None}
        made = {}
        if missing:
            vectors = embedder.embed(list(missing.values())).astype("<f2")
            made = {id: vector.tobytes() for id, vector in zip(missing, vectors, strict=True)}
            with suppress(StoreError):  # A read-only store makes them anew each time.
                self._rows.keep_vectors(embedder.name, made)
        with self._store.db.decoding("a correction's vector"):
            table = [np.frombuffer(vector or made[id], "<f2") for id, _, _, vector in rows]
            index = _Index(edition, [row[0] for row in rows], np.array(table, np.float32), {}, {})
        for place, (id, question, key, _) in enumerate(rows):
            index.by_wording.setdefault(_wording(question), []).append(id)
            index.places_by_key.setdefault(key, []).append(place)
        return index

    def _current_likeness(self) -> Likeness:
        """It remembers what search found, which holds only until the passages change."""
        edition = self._store.db.rows(
            "SELECT (SELECT max(id) FROM passages), (SELECT max(rowid) FROM vectors),"
            " (SELECT count(*) FROM threads)"
        )
        if not self._likeness or self._likeness[0] != edition:
            self._likeness = edition, Likeness(self._search, self._tuned, self._card.fillers)
        return self._likeness[1]

    @built_once
    def _card(self) -> Card:
        return Card.model_validate_json((SHIPPED / CARD).read_bytes())


def _by_question(found: list[Weighed]) -> list[Weighed]:
    """One question's corrections match together or not at all, as one may overrule another."""
    best = {_wording(w.correction.question): w for w in sorted(found, key=lambda w: w.margin)}
    return [
        best[_wording(each.correction.question)]._replace(correction=each.correction)
        for each in found
    ]


def _wording(question: str) -> str:
    """Signs count within a word, as in C++ and C#, but not around the question."""
    return " ".join(question.casefold().split()).strip("?!. ") if words(question) else ""
