"""How alike two sentences are, as evidence that they state the same rule."""

from collections import Counter
from collections.abc import Sequence
from math import log, log1p, sqrt

import numpy as np

from whyso.models.encoders import Vectors
from whyso.text.words import stems

_UNSEEN = 50  # sentences; what is common among a few says little of what is common in the project


class Likeness:
    """Among one project's rules. Its name and its trade are in most of them, so they count less."""

    def __init__(self, sentences: Sequence[str], vectors: Vectors) -> None:
        own = vectors - vectors.sum(axis=0) / (len(vectors) + _UNSEEN)
        self._vectors, self._own = vectors, own / np.linalg.norm(own, axis=1, keepdims=True)
        # The direction that they share: a unit vector, but shorter the fewer they are.
        self.usual: Vectors = vectors.sum(axis=0) / np.hypot(
            np.linalg.norm(vectors.sum(axis=0)), _UNSEEN
        )
        self._stems = [stems(sentence) for sentence in sentences]
        uses = Counter(stem for found in self._stems for stem in found)
        self._rarity = {stem: log((len(sentences) + _UNSEEN) / n) for stem, n in uses.items()}
        self._weights = [sum(map(self._rarity.__getitem__, found)) or 1 for found in self._stems]

    def shared(self, one: int, other: int) -> dict[str, float]:
        """The stems that both have, each with its rarity."""
        return {stem: self._rarity[stem] for stem in self._stems[one] & self._stems[other]}

    def features(self, one: int, other: int) -> dict[str, float]:
        shared = sum(self.shared(one, other).values())
        return {
            "bias": 1.0,
            "cosine": float(self._vectors[one] @ self._vectors[other]),
            "own_cosine": float(self._own[one] @ self._own[other]),
            "shared_words": shared / sqrt(self._weights[one] * self._weights[other]),
            "shorter": log1p(min(len(self._stems[one]), len(self._stems[other]))),
        }
