"""The signs that two questions are one: their meaning, their words, and what search finds."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import hypot

import numpy as np

from whyso.models.encoders import Embedder, Vectors
from whyso.retrieval import keywords
from whyso.retrieval.search import Search
from whyso.text.words import identifiers, stems

_PASSAGES = 50
_PROFILES_KEPT = 4096
# In a smaller store, any two questions find much the same passages.
_FEWEST_THREADS = 300
# What follows one of these is the thing that was not done.
_DENIAL = re.compile(
    r"n['\u2019]t\b|\b(?:not|no|never|cannot|without|instead of|rather than|over|vs|versus|against"
    r"|(?:is|are|was|does|do|did|ca|wo)nt|lacks?|missing"
    r"|(?:avoid|drop|remov|reject|refus|disabl|forbid|abandon|skip)\w{0,4})\b",
    re.IGNORECASE,
)
_DENIED_AFTERWARDS = re.compile(r"(?:ed|den|missing)\W{0,9}$")
_NUMBERED = re.compile(r"\b[A-Za-z]{0,30}\d+\b")

Weighted = Mapping[int, float]


@dataclass(frozen=True)
class Profile:
    """What is compared of one question."""

    vector: Vectors
    stems: list[str]  # of each of its terms
    rarity: Vectors  # each term's share, by how few threads use it
    meanings: Vectors  # a row for each term
    denied: frozenset[str]  # the stems of what it says was not done
    names: frozenset[str]  # from code, or with a number
    # What search finds, as unit vectors over ids. They are empty if that would tell nothing.
    near: Weighted
    passages: Weighted
    threads: Weighted
    nearness: float  # the mean cosine of its nearest passages


@dataclass(frozen=True)
class Grounds:
    """What a correction gives as the answer. A rewording fits that as well as the question did."""

    text: str  # the marked sentence, or the note
    title: str = ""  # of the sentence's thread
    thread: int | None = None


class Likeness:
    """`tuned` is the embedder as it was tuned on questions. `fillers` are the words that a
    rewording seldom keeps, such as "reason" and "use".
    """

    def __init__(self, search: Search, tuned: Embedder, fillers: Collection[str]) -> None:
        self._search, self._store, self._fillers = search, search.store, frozenset(fillers)
        self._count = self._store.db.value("SELECT count(*) FROM threads")
        self.searches = self._count >= _FEWEST_THREADS and not search.index.is_partial()
        self.profile = lru_cache(_PROFILES_KEPT)(self._profile)
        self.tuned = lru_cache(_PROFILES_KEPT)(lambda text: tuned.embed([text])[0])

    def of_questions(self, question: str, corrected: str) -> dict[str, float]:
        new, old = self.profile(question), self.profile(corrected)
        found = _of_words(new, old) | (_of_search(new, old) if self.searches else {})
        return found | {"tuned_cosine": float(self.tuned(question) @ self.tuned(corrected))}

    def of_grounds(self, question: str, corrected: str, grounds: Grounds) -> dict[str, float]:
        """Each is the difference between the two questions, so it is 0 for the very same one."""
        new, old, found = self.profile(question), self.profile(corrected), {}
        shift = self.tuned(question) - self.tuned(corrected)
        texts = {"said": grounds.text} | ({"title": grounds.title} if grounds.thread else {})
        for name, text in texts.items():
            further = stems(text) - set(old.stems)
            found[f"{name}_cosine"] = float(shift @ self.tuned(text))
            found[f"{name}_words"] = float(new.rarity @ [stem in further for stem in new.stems])
        if grounds.thread and self.searches:
            own, theirs = (each.threads.get(grounds.thread, 0) for each in (new, old))
            found |= {"search_thread": own - theirs, "search_misses": float(theirs > own == 0)}
        return found

    def _profile(self, question: str) -> Profile:
        db, asked = self._store.db, keywords.query_terms(question) or [question]
        terms = [term for term in asked if term not in self._fillers] or asked
        vectors = self._search.embedder.embed([question, *terms])
        holders = (len(keywords.threads_with(db, term)) for term in terms)
        rarity = np.array([max(keywords.rarity(count, self._count), 0.05) for count in holders])
        cosines = self._search.index.nearest(vectors[0], _PASSAGES) if self.searches else {}
        by_words = keywords.best_passages(db, asked, _PASSAGES) if self.searches else {}
        near, passages = _by_rank(cosines), _by_rank(cosines, by_words)
        threads: dict[int, float] = defaultdict(float)
        for id, (thread, _) in keywords.read_passages(db, passages).items():
            threads[thread] += passages[id]
        return Profile(
            vector=vectors[0],
            stems=[min(stems(term), default=term) for term in terms],
            rarity=rarity / rarity.sum(),
            meanings=vectors[1:],
            denied=_denied(question),
            names=frozenset(
                name.lower() for name in identifiers(question) + _NUMBERED.findall(question)
            ),
            near=near,
            passages=passages,
            threads=_unit(threads),
            nearness=sum(list(cosines.values())[:10]) / 10,
        )


def _of_words(one: Profile, other: Profile) -> dict[str, float]:
    """None of them depends on which of the two was asked first."""
    short, long = sorted((one, other), key=lambda each: (len(each.stems), each.stems))
    same = np.array([[own == theirs for theirs in long.stems] for own in short.stems])
    alike = np.maximum(np.einsum("sd,ld->sl", short.meanings, long.meanings), same)
    shared, like = same.max(axis=1) @ short.rarity, alike.max(axis=1) @ short.rarity
    like_long, cosine = alike.max(axis=0) @ long.rarity, float(one.vector @ other.vector)
    turned = short.denied ^ long.denied
    flipped = (same.max(axis=1) * [stem in turned for stem in short.stems]) @ short.rarity
    # Questions in nearly the same words differ by a "not", or by the one word that is not shared.
    close = max(min(like, like_long) - 0.6, 0) / 0.4
    return {
        "bias": 1,
        "cosine": cosine,
        "high_cosine": max(cosine - 0.7, 0),
        "shared": shared,
        "shared_long": same.max(axis=0) @ long.rarity,
        "alike": like,
        "alike_long": like_long,
        "least_alike": alike.max(axis=1).min(),
        "least_alike_long": alike.max(axis=0).min(),
        "close": close,
        "flipped": flipped,
        "mostly_flipped": max(flipped - 0.7, 0) / 0.3,
        "close_but_flipped": close * flipped,
        "close_but_denied": close * (bool(short.denied) != bool(long.denied)),
        "close_but_unlike": close * (1 - alike.max(axis=1).min()),
        "both_deny": float(bool(short.denied and long.denied)),
        "other_name": float(bool(short.names - long.names and long.names - short.names)),
    }


def _of_search(one: Profile, other: Profile) -> dict[str, float]:
    return {
        "search_near": _overlap(one.near, other.near),
        "search_passages": _overlap(one.passages, other.passages),
        "search_threads": _overlap(one.threads, other.threads),
        "search_nearness": one.nearness + other.nearness,
    }


def _denied(question: str) -> frozenset[str]:
    """Each denial turns the sense of what follows it. "Why was X removed?" denies X too."""
    pieces = _DENIAL.split(question)
    if len(pieces) > 1 and not stems(pieces[-1]) and _DENIED_AFTERWARDS.search(question):
        pieces = ["", *pieces]
    return frozenset(stem for piece in pieces[1::2] for stem in stems(piece))


def _by_rank(*lists: Weighted) -> Weighted:
    scores: dict[int, float] = defaultdict(float)
    for ids in lists:
        for place, id in enumerate(ids):
            scores[id] += 1 / (3 + place)
    return _unit(scores)


def _unit(scores: Weighted) -> Weighted:
    length = hypot(*scores.values())
    return {id: score / length for id, score in scores.items()}


def _overlap(one: Weighted, other: Weighted) -> float:
    return sum(score * other.get(id, 0) for id, score in one.items())
