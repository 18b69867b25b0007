"""What a sentence does, judged by its own words: it agrees, refuses, argues for or against, ….

The miner gives a side only where it has tied a sentence to an option, and neither it nor the
reader says that a sentence settles the matter. A mail thread has nothing else to show its ending.
"""

from itertools import pairwise
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from whyso.text.words import words

# A `rival` states an option that lost, and `adopted` and `rejected` give a verdict.
Cue = Literal["option", "rival", "pro", "con", "problem", "adopted", "rejected", "other"]
CUES: tuple[Cue, ...] = get_args(Cue)

_MOST_WORDS = 60


class Cues(BaseModel, frozen=True):
    """Each row of weights has one for each of CUES."""

    phrases: dict[str, list[float]] = {}
    meaning: list[list[float]] = []  # a row for each number of the embedder's vector

    def of(self, texts: list[str], vectors: NDArray[np.float32]) -> list[dict[Cue, float]]:
        """For each sentence, the logarithm of each cue's chance."""
        scores = np.zeros((len(texts), len(CUES)))
        if self.meaning:
            scores += np.einsum("sh,hc->sc", vectors, np.array(self.meaning))
        for row, text in zip(scores, texts, strict=True):
            for phrase, value in phrases_of(text).items():
                row += value * np.array(self.phrases.get(phrase, 0.0))
        scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
        return [dict(zip(CUES, row, strict=True)) for row in scores.tolist()]


def phrases_of(text: str) -> dict[str, float]:
    """Its words and pairs of words. In a long sentence each counts for less."""
    said = ["^", *words(text)[:_MOST_WORDS], "?" if text.endswith("?") else "$"]
    phrases = dict.fromkeys([*said, *map(" ".join, pairwise(said))], 2 * len(said) ** -0.5)
    return phrases | {"<bias>": 1.0}
