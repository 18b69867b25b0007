"""Runs the reader's network: the tuned encoder, and its one head."""

from collections.abc import Sequence

import numpy as np

from whyso.models.checkpoints import Array
from whyso.reader.marks import Marks, marks_of
from whyso.reader.tuned import TunedNetwork
from whyso.reader.windows import Window, tokens_of


class Marker(TunedNetwork):
    def mark(self, question: str, windows: Sequence[Window]) -> list[Marks]:
        tokenizer, head = self._loaded
        tokens = tokens_of(tokenizer, question, windows)

        def marks(index: int, states: Array) -> Marks:
            # einsum, because a matrix product would start BLAS's threads beside the encoder's.
            logits = np.einsum("th,ch->tc", states, head["head.weight"]) + head["head.bias"]
            return marks_of(logits, tokens[index].members(), np)

        return self._encoder.read([own.ids for own in tokens], marks)
