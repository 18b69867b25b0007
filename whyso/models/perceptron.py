"""A linear model with a hidden layer beside it, by which features can act together."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

Columns = Mapping[str, NDArray[np.float32]]  # for each feature, its value in each row


class Perceptron(BaseModel, frozen=True):
    # For each feature: its own weight in the score, and then one for each hidden unit.
    inputs: dict[str, list[float]] = {}
    biases: list[float] = []
    outputs: list[float] = []

    def scores(self, columns: Columns) -> NDArray[np.float64]:
        table = np.array([columns[name] for name in self.inputs], dtype=float)
        # einsum, because a matrix product would start BLAS's threads beside the encoder's.
        sums = np.einsum("fr,fu->ur", table, np.array(list(self.inputs.values())))
        hidden = np.maximum(sums[1:] + np.array(self.biases)[:, None], 0)
        return np.asarray(sums[0] + np.einsum("ur,u->r", hidden, self.outputs))
