"""Fit a few named weights so that the right candidates win."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from whyso.retrieval.ranking import Features

# Each candidate's features, and whether it is a right one.
Choice = Sequence[tuple[Features, bool]]

_PENALTY = 1.0


def fit_choices(choices: Sequence[Choice], names: Sequence[str]) -> dict[str, float]:
    """Maximises the chance of drawing a right candidate, where scores are log odds."""
    tables = [
        (np.array([[features[n] for n in names] for features, _ in c]), np.array([r for _, r in c]))
        for c in choices
        if any(right for _, right in c)
    ]
    spread = np.concatenate([table for table, _ in tables]).std(axis=0) + 1e-6

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = (
            _PENALTY * ((weights * spread) ** 2).sum(),
            2 * _PENALTY * weights * spread**2,
        )
        for table, right in tables:
            scores = table @ weights
            total += logsumexp(scores) - logsumexp(scores[right])
            slope += softmax(scores) @ table - softmax(scores[right]) @ table[right]
        return total, slope

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 3) for name, weight in zip(names, best, strict=True)}


def fit_yes_or_no(examples: Sequence[tuple[Features, bool]]) -> dict[str, float]:
    """Logistic regression: each example competes with a candidate that has no features."""
    names = list(examples[0][0])
    nothing = dict.fromkeys(names, 0.0)
    return fit_choices([[(features, yes), (nothing, not yes)] for features, yes in examples], names)
