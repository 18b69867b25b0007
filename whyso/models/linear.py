"""The smallest kind of model: a weight for each named feature."""

from collections.abc import Mapping

Features = Mapping[str, float]


def weigh(weights: Features, features: Features) -> float:
    return sum(weight * features[name] for name, weight in weights.items())
