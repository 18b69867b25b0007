"""Runs the reader's network: the tuned encoder, and its one head."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from whyso.lazy import built_once
from whyso.models.checkpoints import Array, read_trained
from whyso.models.downloads import loading
from whyso.models.runtime import Encoder
from whyso.progress import Reporter
from whyso.reader.card import Recipe
from whyso.reader.marks import Marks, marks_of
from whyso.reader.windows import Window, open_tokenizer, tokens_of
from whyso.settings import Device


class Marker:
    def __init__(
        self,
        recipe: Recipe,
        weights: Path,
        cache: Path,
        reporter: Reporter,
        device: Device | None = None,
    ) -> None:
        self._weights = weights
        self._encoder = Encoder(recipe.base, cache, reporter, device, weights)

    def mark(self, question: str, windows: Sequence[Window]) -> list[Marks]:
        tokenizer, head = self._loaded
        tokens = tokens_of(tokenizer, question, windows)

        def marks(index: int, states: Array) -> Marks:
            # einsum, because a matrix product would start BLAS's threads beside the encoder's.
            logits = np.einsum("th,ch->tc", states, head["head.weight"]) + head["head.bias"]
            return marks_of(logits, tokens[index].members(), np)

        return self._encoder.read([own.ids for own in tokens], marks)

    @built_once
    def _loaded(self) -> tuple[Tokenizer, dict[str, Array]]:
        with loading(self._encoder.name):
            return open_tokenizer(self._encoder.folder), read_trained(self._weights, "head.")
