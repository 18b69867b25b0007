"""Runs the second look: a tuned reranker, which reads the likeliest sentences one at a time."""

from collections.abc import Sequence
from math import erf, sqrt

import numpy as np

from whyso.models.checkpoints import Array
from whyso.reader.closeups import Closeup, closeup_tokens
from whyso.reader.tuned import TunedNetwork

# A look is a row of log odds: that the sentence answers the question, that its thread does, and
# that it needs the sentence before it.
COLUMNS = 3
ANSWERS, ON_TOPIC, LEANS = range(COLUMNS)


class SecondLook(TunedNetwork):
    def look(self, question: str, closeups: Sequence[Closeup]) -> list[Array]:
        tokenizer, head = self._loaded
        tokens = closeup_tokens(tokenizer, question, closeups)

        def through(layer: str, row: Array) -> Array:
            # einsum, because a matrix product would start BLAS's threads beside the encoder's.
            product = np.einsum("oi,i->o", head[f"head.{layer}.weight"], row)
            return np.asarray(product + head[f"head.{layer}.bias"])

        def columns(index: int, states: Array) -> Array:
            own = states[slice(*tokens[index].sentence)].mean(0)
            return through("columns", np.hstack([_gelu(through("pooler", states[0])), own]))

        return self._encoder.read([own.ids for own in tokens], columns)


def _gelu(row: Array) -> Array:
    """`models.layers` has one too, but it needs scipy, which is slow to import."""
    return np.array([value * (1 + erf(value / sqrt(2))) / 2 for value in row.tolist()], np.float32)
