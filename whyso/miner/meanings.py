"""What each sentence is about, from a frozen sentence embedder.

The tuned encoder tells well what a sentence does, but poorly whether two are about one thing.
"""

from whyso.miner.discussion import Discussion
from whyso.models.encoders import Embedder, Vectors
from whyso.progress import Reporter
from whyso.settings import Settings
from whyso.text.words import without_urls


class Meanings(Embedder):
    tokens = 64

    def __init__(self, name: str, settings: Settings, reporter: Reporter) -> None:
        self.name = name
        super().__init__(settings.cache, reporter, settings.device)

    def vectors(self, discussion: Discussion) -> Vectors:
        """One row a sentence, on the scale of the encoder's."""
        units = self.embed([without_urls(sentence.quote.text) for sentence in discussion.sentences])
        scaled: Vectors = units * units.shape[1] ** 0.5
        return scaled
