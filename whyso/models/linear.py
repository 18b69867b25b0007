"""The smallest kind of model: a weight for each named feature."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

Features = Mapping[str, float]


def weigh(weights: Features, features: Features) -> float:
    return sum(weight * features[name] for name, weight in weights.items())


def softmax(logits: ArrayLike) -> NDArray[np.float64]:
    """Chances that add up to 1, from log odds."""
    own = np.asarray(logits, dtype=float)
    return np.asarray(np.exp(own - np.logaddexp.reduce(own)))


def sigmoid(logits: ArrayLike) -> NDArray[np.float64]:
    """A chance for each, from log odds. scipy has this too, but is slow to import."""
    return np.asarray(np.exp(-np.logaddexp(0, -np.asarray(logits, dtype=float))))
