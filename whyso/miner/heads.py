"""The trained parts above the encoder: DSEA's head for a sentence, DSPA's for a pair."""

from enum import IntEnum

import torch
from torch import Tensor, nn

from whyso.miner.features import SENTENCE_FEATURES
from whyso.miner.pairs import PAIR_FEATURES
from whyso.records import Outcome

OUTCOMES: tuple[Outcome, ...] = ("adopted", "rejected", "open")

_WIDTH = 192
_PAIR_WIDTH = 128
_TOPIC_WIDTH = 64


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


class Heads(nn.Module):
    """A sentence's vector is the encoder's, then its meaning, which heads may do without."""

    def __init__(self, encoded: int, meaning: int = 0) -> None:
        super().__init__()
        self._encoded, self._meaning, width = encoded, meaning, encoded + meaning
        self.likeness = nn.Linear(4, _PAIR_WIDTH) if meaning else None
        self.dropout = nn.Dropout(0.2)
        self.words = nn.Linear(width, _WIDTH)
        self.features = nn.Linear(SENTENCE_FEATURES, _WIDTH)
        self.context = nn.GRU(_WIDTH, _WIDTH // 2, bidirectional=True)
        self.sentence = nn.Linear(2 * _WIDTH, len(Role) + len(OUTCOMES))
        self.topic = nn.Linear(width, _TOPIC_WIDTH)
        self.sides = nn.Linear(2 * _WIDTH, 2 * _PAIR_WIDTH + 2 * _TOPIC_WIDTH)
        self.between = nn.Linear(PAIR_FEATURES + 2 * _TOPIC_WIDTH + 1, _PAIR_WIDTH)
        self.pair = nn.Sequential(
            nn.GELU(),
            nn.Linear(_PAIR_WIDTH, _PAIR_WIDTH // 2),
            nn.GELU(),
            nn.Linear(_PAIR_WIDTH // 2, len(Relation)),
        )

    def read_sentences(self, vectors: Tensor, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of each sentence's roles and of its outcome, and its state for pairing."""
        meanings = vectors[:, self._encoded :][:, : self._meaning]
        vectors = self.dropout(vectors[:, : self._encoded + self._meaning])
        alone = nn.functional.gelu(self.words(vectors) + self.features(features))
        in_context, _ = self.context(self.dropout(alone))
        both = self.dropout(torch.cat([alone, in_context], dim=1))
        roles, outcome = self.sentence(both).split([len(Role), len(OUTCOMES)], dim=1)
        topic = self.topic(vectors - vectors.mean(0))
        return roles, outcome, torch.cat([self.sides(both), topic, meanings], dim=1)

    def read_pairs(self, states: Tensor, first: Tensor, second: Tensor, features: Tensor) -> Tensor:
        """Logits of each pair's relations."""
        widths = [_PAIR_WIDTH] * 2 + [_TOPIC_WIDTH] * 3 + [self._meaning]
        left, right, asks, offers, topic, meanings = states.split(widths, 1)
        topic = nn.functional.normalize(topic, dim=1)
        shared = topic.index_select(0, first) * topic.index_select(0, second)
        matched = asks.index_select(0, first) * offers.index_select(0, second)
        between = torch.cat([features, matched, 8 * shared, 3 * shared.sum(1, keepdim=True)], 1)
        hidden = left.index_select(0, first) + right.index_select(0, second) + self.between(between)
        if self.likeness:
            hidden = hidden + self.likeness(4 * _cosines(meanings, first, second))
        logits: Tensor = self.pair(hidden)
        return logits


def _cosines(meanings: Tensor, first: Tensor, second: Tensor) -> Tensor:
    """Of each pair: as it is, less what the whole thread is about, and with each's neighbours."""
    plain = nn.functional.normalize(meanings, dim=1)
    own = nn.functional.normalize(plain - plain.mean(0), dim=1)
    wide = nn.functional.normalize(own + (own.roll(1, 0) + own.roll(-1, 0)) / 2, dim=1)
    sides = ((plain, plain), (own, own), (wide, own), (own, wide))
    return torch.stack([(one[first] * other[second]).sum(1) for one, other in sides], dim=1)
