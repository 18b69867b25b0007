"""What every trained miner does: a Thread in, its Rationale out, in three steps.

The steps keep their names from the DRMiner paper. DSEA (design sentence extraction) finds the
sentences that are about design. DSPA (design sentence pairing) says how two of them bear on each
other. Construction turns both into Solutions and their arguments.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Generic, Protocol, TypeVar

from whyso.miner.card import Card, Thresholds
from whyso.miner.discussion import Discussion
from whyso.records import Quote, Rationale, Thread


class ClassifiedSentences(Protocol):
    @property
    def discussion(self) -> Discussion: ...

    @property
    def design(self) -> Iterable[float]:
        """For each sentence, how likely it is about design."""


Sentences = TypeVar("Sentences", bound=ClassifiedSentences)
Pairs = TypeVar("Pairs")


class Miner(ABC, Generic[Sentences, Pairs]):
    card: Card

    @abstractmethod
    def extract(self, thread: Thread) -> Sentences:
        """DSEA: which sentences are about design."""

    @abstractmethod
    def pair(self, extraction: Sentences) -> Pairs:
        """DSPA: how the design sentences bear on each other."""

    @abstractmethod
    def construct(self, extraction: Sentences, pairing: Pairs, limits: Thresholds) -> Rationale:
        """Solutions and their arguments."""

    def design_chances(self, thread: Thread) -> dict[Quote, float]:
        found = self.extract(thread)
        quotes = (sentence.quote for sentence in found.discussion.sentences)
        return dict(zip(quotes, map(float, found.design), strict=True))

    def mine(self, thread: Thread) -> Rationale:
        extraction = self.extract(thread)
        return self.construct(extraction, self.pair(extraction), self.card.thresholds)
