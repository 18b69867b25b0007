"""The three steps of any miner, and the miner that a trained folder holds."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from whyso.miner.card import Card, PaperRecipe, Thresholds, read_card
from whyso.miner.discussion import Discussion
from whyso.progress import Reporter
from whyso.records import Quote, Rationale, Thread


class Classified(Protocol):
    @property
    def discussion(self) -> Discussion: ...

    @property
    def design(self) -> Iterable[float]:
        """For each sentence, how likely it is about design."""


Sentences = TypeVar("Sentences", bound=Classified)
Pairs = TypeVar("Pairs")


class Steps(ABC, Generic[Sentences, Pairs]):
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


def open_miner(folder: Path, reporter: Reporter) -> Steps[Any, Any]:
    if isinstance(read_card(folder).recipe, PaperRecipe):
        from whyso.miner.paper.miner import PaperMiner

        return PaperMiner(folder, reporter)
    from whyso.miner.miner import Miner

    return Miner(folder, reporter)
