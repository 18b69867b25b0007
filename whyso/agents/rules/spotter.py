"""Says how likely sentences are to state a rule. The network reads only what passes the sieve."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from whyso.agents.rules.card import SHIPPED, WEIGHTS, read_card, version_of
from whyso.agents.rules.sieve import could_be_rule, log_odds
from whyso.models.encoders import Scorer
from whyso.progress import Reporter
from whyso.settings import EMBEDDER
from whyso.text.words import without_urls


class Spotter(Scorer):
    name = EMBEDDER

    def __init__(self, cache: Path, reporter: Reporter, weights: Path = SHIPPED) -> None:
        super().__init__(cache, reporter)
        self._weights, self.recipe = weights, f"rules {version_of(weights)}"

    def chances(self, sentences: Sequence[str]) -> list[float]:
        card, chances = read_card(self._weights), np.zeros(len(sentences))
        sieved = np.array(
            [log_odds(card.sieve, text) if could_be_rule(text) else -np.inf for text in sentences]
        )
        passed = np.flatnonzero(sieved >= card.mesh).tolist()
        if passed:
            read = self._logits([without_urls(sentences[at]) for at in passed], pooler=False)
            chances[passed] = 1 / (1 + np.exp(-(sieved[passed] + read) / 2))
        return list(map(float, chances))

    def _convert(self, base: Path, folder: Path) -> None:
        from whyso.agents.rules.network import Network
        from whyso.models.weights import load_trained

        network = Network(base)
        load_trained(network, self._weights / WEIGHTS)
        self._save(network.encoder.merge_and_unload(), network.head, base, folder)
