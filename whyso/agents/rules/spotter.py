"""Says how likely sentences are to state a rule. The network reads only what passes the sieve."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from whyso.agents.rules.card import SHIPPED, WEIGHTS, read_card
from whyso.agents.rules.sieve import could_be_rule, log_odds
from whyso.lazy import built_once
from whyso.models.checkpoints import Array, read_trained
from whyso.models.encoders import TextEncoder
from whyso.progress import Reporter
from whyso.settings import EMBEDDER, Device
from whyso.text.words import without_urls


class Spotter(TextEncoder):
    name = EMBEDDER

    def __init__(
        self, cache: Path, reporter: Reporter, weights: Path = SHIPPED, device: Device | None = None
    ) -> None:
        super().__init__(cache, reporter, device, weights / WEIGHTS)
        self._weights = weights

    def chances(self, sentences: Sequence[str]) -> list[float]:
        card, chances = read_card(self._weights), np.zeros(len(sentences))
        sieved = np.array(
            [log_odds(card.sieve, text) if could_be_rule(text) else -np.inf for text in sentences]
        )
        passed = np.flatnonzero(sieved >= card.mesh).tolist()
        if passed:
            means = self._means([without_urls(sentences[at]) for at in passed])
            read = (means * self._head["head.weight"]).sum(1) + self._head["head.bias"]
            chances[passed] = 1 / (1 + np.exp(-(sieved[passed] + read) / 2))
        return list(map(float, chances))

    @built_once
    def _head(self) -> dict[str, Array]:
        return read_trained(self._weights / WEIGHTS, "head.")
