"""Reads a thread in windows with the tuned encoder, and gives each sentence a vector."""

from pathlib import Path

import numpy as np

from whyso.miner.discussion import Discussion
from whyso.miner.windows import open_tokenizer, windows_of
from whyso.models.checkpoints import Array
from whyso.models.runtime import Encoder
from whyso.progress import Reporter
from whyso.settings import Settings

POOLED_LAYERS = 3


class SentenceEncoder:
    def __init__(self, base: str, weights: Path, settings: Settings, reporter: Reporter) -> None:
        self._encoder = Encoder(base, settings.cache, reporter, settings.device, weights)
        self._tokenizer = open_tokenizer(self._encoder.folder)

    def vectors(self, discussion: Discussion) -> Array:
        """One row a sentence: its mean token at a third, two thirds and the top of the model."""
        windows = windows_of(discussion, self._tokenizer)

        def pooled(index: int, *layers: Array) -> Array:
            states, spans = np.stack(layers, axis=1), windows[index].sentences
            means = np.stack([states[a:b].sum(0) / max(b - a, 1) for a, b in spans])
            spread = np.sqrt(means.var(2, keepdims=True) + 1e-5)
            normed: Array = (means - means.mean(2, keepdims=True)) / spread
            return normed.reshape(len(spans), -1)

        ids, thirds = [window.tokens for window in windows], pooled_layers(self._encoder.depth)
        return np.concatenate(self._encoder.read(ids, pooled, layers=thirds))


def pooled_layers(depth: int) -> list[int]:
    return [depth * part // POOLED_LAYERS for part in range(1, POOLED_LAYERS + 1)]
