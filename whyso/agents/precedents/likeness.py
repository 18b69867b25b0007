"""How alike an idea and a thread are, word by word, and how far a thread stands out from the rest.

Two texts on one topic are near as wholes. What tells them apart is a rare word of one that has no
counterpart in the other.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from whyso.agents.precedents.idea import Idea, idea_of
from whyso.agents.precedents.shortlist import Listed
from whyso.models.encoders import Vectors
from whyso.models.linear import Features
from whyso.retrieval import keywords
from whyso.retrieval.search import Search
from whyso.text.words import STOP_WORDS, stems

_FIRST_SENTENCES = 3
# The threads at these places show how near the mere topic comes.
_CROWD = slice(4, 20)
# A small store has no crowd. It is then taken to be as thin as for a lonely idea in a large one.
_THINNEST_CROWD = {"near": 0.7, "title_cosine": 0.2, "opening_cosine": 0.28}
# A strong rival counts against a thread only up to these values, which one training idea in five
# reaches. Otherwise one exact match would hide the other attempts.
_STRONGEST_RIVAL = {
    "near": 1.8,
    "title_cosine": 0.73,
    "opening_cosine": 0.72,
    "title_met": 0.75,
    "rare_cosine": 0.74,
}

Rarity = Callable[[str], float]


class _Title(NamedTuple):
    """Unit vectors of a title: for each word that is no stop word, and two for the whole."""

    words: Vectors
    rarities: Vectors
    whole: Vectors
    by_rarity: Vectors


def compared(search: Search, idea: Idea, listed: dict[int, Listed]) -> dict[int, Listed]:
    """The shortlist with these features added."""
    if not listed:
        return {}
    rarity = _rarity_in(search)
    titles = [idea.title, *(each.thread.title for each in listed.values())]
    own, *others = (_title(said, rarity) for said in search.embedder.embed_words(titles))
    rows = [
        each.features | _aligned(own, other) | _shared(idea, idea_of(each.thread), rarity)
        for each, other in zip(listed.values(), others, strict=True)
    ]
    described = {"described": float(bool(idea.description))}
    return {
        id: each._replace(features=row | described | _among(rows, row))
        for (id, each), row in zip(listed.items(), rows, strict=True)
    }


def _among(rows: Sequence[Features], own: Features) -> dict[str, float]:
    """How near the other threads come, and how far this one is ahead of the best of them."""
    features, others = {}, [row for row in rows if row is not own] or [own]
    for name, thinnest in _THINNEST_CROWD.items():
        values = sorted((row[name] for row in rows), reverse=True)
        features[f"crowd_{name}"] = max(fmean(values[_CROWD] or [0]), thinnest)
        features[f"best_{name}"] = min(values[0], _STRONGEST_RIVAL[name])
    for name in ("near", "title_met", "rare_cosine"):
        rival = min(max(row[name] for row in others), _STRONGEST_RIVAL[name])
        features[f"lead_{name}"] = own[name] - rival
    return features


def _rarity_in(search: Search) -> Rarity:
    """From 0 for a word of every thread that is searched, to 1 for a word of none."""
    total = search.searched().threads

    @cache
    def rarity(word: str) -> float:
        holders = keywords.threads_with(search.store.db, word)
        count = len(holders & search.scope.threads if search.scope else holders)
        return keywords.rarity(count, total) / keywords.rarity(0, total)

    return rarity


def _title(said: list[tuple[str, Vectors]], rarity: Rarity) -> _Title:
    telling = [each for each in said if each[0].isalnum() and each[0] not in STOP_WORDS] or said
    vectors = np.array([vector for _, vector in telling])
    rarities = np.array([rarity(word) for word, _ in telling], dtype=np.float32)
    whole = np.mean([vector for _, vector in said], axis=0)
    return _Title(_unit(vectors), rarities, _unit(whole), _unit(rarities**2 @ vectors))


def _aligned(idea: _Title, title: _Title) -> dict[str, float]:
    """Each word is paired with the nearest in meaning on the other side."""
    cosines = idea.words @ title.words.T
    features = {
        "title_cosine": idea.whole @ title.whole,
        "rare_cosine": idea.by_rarity @ title.by_rarity,
    }
    for name, own, met in (("idea", idea, cosines.max(1)), ("title", title, cosines.max(0))):
        features[f"{name}_met"] = np.average(met, weights=own.rarities)
        features[f"{name}_first_met"] = met[0]
        features[f"{name}_worst_miss"] = ((1 - met) * own.rarities).max()
    return {name: float(value) for name, value in features.items()}


def _shared(idea: Idea, other: Idea, rarity: Rarity) -> dict[str, float]:
    """How much of each title is said, in the same words, in parts of the other side."""
    places = {
        "idea_in_title": (idea, [other.title]),
        "idea_in_start": (idea, [other.title, *other.description[:_FIRST_SENTENCES]]),
        "idea_in_opening": (idea, [other.title, *other.description]),
        "title_in_title": (other, [idea.title]),
        "title_in_idea": (other, [idea.title, *idea.description]),
    }
    features = {}
    for name, (own, texts) in places.items():
        terms = keywords.query_terms(own.title)
        held = list(map(rarity, _held(terms, texts)))
        features[name] = sum(held) / (sum(map(rarity, terms)) or 1)
        features[f"{name}_rarest"] = max(held, default=0)
    return features


def _held(terms: Iterable[str], texts: Iterable[str]) -> list[str]:
    said = stems(" ".join(texts))
    return [term for term in terms if (own := stems(term)) and own <= said]


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
