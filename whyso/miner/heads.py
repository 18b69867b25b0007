"""The trained parts above the encoder: DSEA's head for a sentence, DSPA's for a pair."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import IntEnum
from itertools import accumulate, pairwise
from typing import Any, Generic, TypeVar

import numpy as np

from whyso.models import layers
from whyso.models.checkpoints import Array
from whyso.records import Outcome

OUTCOMES: tuple[Outcome, ...] = ("adopted", "rejected", "open")

WIDTH = 192
PAIR_WIDTH = 128
TOPIC_WIDTH = 64

Rows = TypeVar("Rows", bound=Any)


class Role(IntEnum):
    """What a sentence does. It may do several: "use a ring buffer, since it never allocates"."""

    DESIGN = 0
    SOLUTION = 1
    ARGUMENT = 2
    PROBLEM = 3
    VERDICT = 4  # shows a solution's outcome
    LEAD = 5  # first states its solution


class Relation(IntEnum):
    """How the first sentence of a pair bears on the second."""

    SAME_SOLUTION = 0  # complementary
    SAME_ARGUMENT = 1  # complementary
    SAME_RATIONALE = 2  # anything but unrelated
    SUPPORTS = 3  # argues for or against it: scored against the other solution sentences
    AGAINST = 4
    SETTLES = 5  # shows its outcome: scored against the other solution sentences
    REJECTS = 6


class Heads(ABC, Generic[Rows]):
    """The computation, written once for numpy, which mines, and for torch, which trains.

    A sentence's vector is the encoder's, then its meaning, which heads may do without.
    """

    xp: Any  # numpy or torch
    encoded: int
    meaning: int

    @abstractmethod
    def linear(self, name: str, rows: Rows) -> Rows: ...

    @abstractmethod
    def in_context(self, rows: Rows) -> Rows: ...

    @abstractmethod
    def gelu(self, values: Rows) -> Rows: ...

    def dropped(self, values: Rows) -> Rows:
        return values

    def rows(self, table: Rows, indexes: Any) -> Any:
        return table[indexes]

    def read_sentences(self, vectors: Rows, features: Rows) -> tuple[Rows, Rows, Rows]:
        """Logits of each sentence's roles and of its outcome, and its state for pairing."""
        meanings = vectors[:, self.encoded :][:, : self.meaning]
        vectors = self.dropped(vectors[:, : self.encoded + self.meaning])
        alone = self.gelu(self.linear("words", vectors) + self.linear("features", features))
        both = self.dropped(self.xp.hstack([alone, self.in_context(self.dropped(alone))]))
        roles, outcome = _columns(self.linear("sentence", both), [len(Role), len(OUTCOMES)])
        topic = self.linear("topic", vectors - vectors.mean(0))
        return roles, outcome, self.xp.hstack([self.linear("sides", both), topic, meanings])

    def read_pairs(self, states: Rows, first: Any, second: Any, features: Rows) -> Rows:
        """Logits of each pair's relations."""
        widths = [PAIR_WIDTH] * 2 + [TOPIC_WIDTH] * 3 + [self.meaning]
        left, right, asks, offers, topic, meanings = _columns(states, widths)
        topic = self._unit(topic)
        shared = self.rows(topic, first) * self.rows(topic, second)
        matched = self.rows(asks, first) * self.rows(offers, second)
        between = self.xp.hstack([features, matched, 8 * shared, 3 * shared.sum(1)[:, None]])
        hidden = self.rows(left, first) + self.rows(right, second) + self.linear("between", between)
        if self.meaning:
            hidden = hidden + self.linear("likeness", 4 * self._cosines(meanings, first, second))
        return self.linear("pair.3", self.gelu(self.linear("pair.1", self.gelu(hidden))))

    def _cosines(self, meanings: Rows, first: Any, second: Any) -> Any:
        """Of each pair: as it is, less what the thread is about, and with each's neighbours."""
        plain = self._unit(meanings)
        own = self._unit(plain - plain.mean(0))
        wide = self._unit(own + (self.xp.roll(own, 1, 0) + self.xp.roll(own, -1, 0)) / 2)
        sides = ((plain, plain), (own, own), (wide, own), (own, wide))
        return self.xp.stack([self.xp.linalg.vecdot(a[first], b[second]) for a, b in sides], 1)

    def _unit(self, rows: Rows) -> Any:
        return rows / self.xp.linalg.norm(rows, None, 1, True).clip(1e-12)


class TrainedHeads(Heads[Array]):
    xp = np

    def __init__(self, weights: Mapping[str, Array], number: int) -> None:
        self._weights, self._prefix = weights, f"heads.{number}"
        # The first heads see nothing but the encoder.
        self.encoded = weights["heads.0.words.weight"].shape[1]
        self.meaning = weights[f"{self._prefix}.words.weight"].shape[1] - self.encoded

    def linear(self, name: str, rows: Array) -> Array:
        return layers.linear(self._weights, f"{self._prefix}.{name}", rows)

    def in_context(self, rows: Array) -> Array:
        return layers.two_way_gru(self._weights, f"{self._prefix}.context", rows)

    def gelu(self, values: Array) -> Array:
        return layers.gelu(values)


def _columns(rows: Rows, widths: list[int]) -> list[Rows]:
    return [rows[:, start:end] for start, end in pairwise(accumulate(widths, initial=0))]
