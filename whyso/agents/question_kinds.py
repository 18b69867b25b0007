"""Tells a follow-up, such as "who objected?", from a question with a subject of its own, and
"has anyone tried this?" from "why is this so?".

A logistic regression reads the question's meaning, its phrases, and how much of it is new: a word
that no follow-up in the training data uses is likely to name a subject. `whyso train` fits it.
"""

from collections.abc import Container, Sequence
from itertools import pairwise, takewhile
from math import log1p
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from pydantic import BaseModel

from whyso.models.linear import softmax
from whyso.text.words import content_words, words

SHIPPED = Path(__file__).parent / "weights"
WEIGHTS = "follow_ups.json"

Kind = Literal[
    "own",  # Why do we use Go?
    "detail",  # And why is it 30 seconds?
    "tried",  # Has anyone tried Go?
    "project",  # What are the main design decisions?
    "reason",  # Why did they choose it?
    "objections",  # Who objected?
    "rival",  # Why not the other one?
    "alternatives",  # What else was considered?
    "outcome",  # What happened in the end?
    "proposal",  # Who proposed it?
]
KINDS: tuple[Kind, ...] = get_args(Kind)
WITH_A_SUBJECT: tuple[Kind, ...] = KINDS[:4]
STANDING_ALONE: tuple[Kind, ...] = ("own", "tried", "project")  # These need no earlier question.

# A question that is wrongly taken for a follow-up gets another question's reasons, which is worse
# than a follow-up that is searched for afresh. So this chance of a subject is enough for one.
_ENOUGH_FOR_A_SUBJECT = 0.15
# A question that is wrongly sent to `tried` loses its reason, so that takes more than even odds.
_ENOUGH_FOR_TRIED = 0.6
_ENOUGH_FOR_THE_PROJECT = 0.5


class Framing(BaseModel, frozen=True):
    """The words that stand around the idea in questions such as "has X been tried?"."""

    around: tuple[str, ...]
    just_before: tuple[str, ...]
    just_after: tuple[str, ...]

    def idea_in(self, question: str) -> str:
        parts = question.split()
        parts = parts[self._length(parts, self.just_before) :]
        parts = parts[: len(parts) - self._length(parts[::-1], self.just_after)]
        return " ".join(parts).rstrip("?.,")

    def _length(self, parts: Sequence[str], innermost: Sequence[str]) -> int:
        """How many of the first parts belong to the frame."""
        known = takewhile(set(self.around).issuperset, map(words, parts))
        return max((n for n, said in enumerate(known, 1) if set(said) & {*innermost}), default=0)


class Classifier(BaseModel, frozen=True):
    """Each list of numbers holds a weight for each of `KINDS`."""

    familiar: tuple[str, ...]  # the phrases of the follow-ups that name no subject
    meaning: list[list[float]]  # for each dimension of the embedder's vector
    features: dict[str, list[float]]
    framing: Framing

    def chances(self, question: str, vector: np.ndarray) -> np.ndarray:
        scores = np.einsum("d,dk->k", vector, np.array(self.meaning))
        for name, value in features_of(question, set(self.familiar)).items():
            scores += value * np.array(self.features.get(name, 0.0))
        return softmax(scores)

    def kind_of(self, question: str, vector: np.ndarray) -> Kind:
        """`vector` is the embedder's vector of the question."""
        own, detail, tried, project, *others = self.chances(question, vector)
        if tried >= _ENOUGH_FOR_TRIED and content_words(self.framing.idea_in(question)):
            return "tried"
        if project >= _ENOUGH_FOR_THE_PROJECT:
            return "project"
        if own + detail + tried + project < _ENOUGH_FOR_A_SUBJECT:
            return KINDS[len(WITH_A_SUBJECT) + int(np.argmax(others))]
        # A detail is only ever looked for in a thread that has its words, so less caution will do.
        return "detail" if detail > 2 * own else "own"


def read_classifier(folder: Path = SHIPPED) -> Classifier:
    return Classifier.model_validate_json((folder / WEIGHTS).read_bytes())


def phrases_of(question: str) -> list[str]:
    """Its words, and its pairs of neighbouring words. `^` and `$` stand for its start and end."""
    said = words(question)
    return list(dict.fromkeys([*said, *_pairs(said)]))


def features_of(question: str, familiar: Container[str]) -> dict[str, float]:
    said = words(question)
    new_words = sum(word not in familiar for word in said)
    new_pairs = [pair not in familiar for pair in _pairs(said)]
    return dict.fromkeys(phrases_of(question), 1.0) | {
        "<bias>": 1.0,
        "<length>": log1p(len(said)),
        "<any new word>": float(new_words > 0),
        "<new words>": log1p(new_words),
        "<new pairs>": log1p(sum(new_pairs)),
        "<new ending>": float(new_pairs[-1]),
        # A capital after the first word marks a name, even one as ordinary as Go or Make.
        "<name>": 2.0 * any(word[0].isupper() and word != "I" for word in question.split()[1:]),
    }


def _pairs(said: Sequence[str]) -> list[str]:
    return [" ".join(pair) for pair in pairwise(["^", *said, "$"])]
