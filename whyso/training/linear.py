"""Fit a few named weights so that the right candidates win."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from whyso.errors import WhysoError
from whyso.models.linear import Features

# Each candidate's features, and whether it is a right one.
Choice = Sequence[tuple[Features, bool]]

_PENALTY = 1.0  # pulls the weights towards 0


def fit_choices(
    choices: Iterable[Choice], names: Sequence[str] = (), penalty: float = _PENALTY
) -> dict[str, float]:
    """Maximises the chance of drawing a right candidate, where scores are log odds.

    Without `names`, every feature gets a weight.
    """
    tables, answers = [], list[bool]()
    for choice in choices:
        if any(right for _, right in choice):
            names = names or list(choice[0][0])
            tables.append(np.array([[own.get(name, 0) for name in names] for own, _ in choice]))
            answers += [right for _, right in choice]
    if not tables:
        raise WhysoError("there are too few labelled questions to fit any weights on")
    table, is_right = np.concatenate(tables), np.array(answers)
    spread = table.std(axis=0)
    spread[spread < 1e-9] = 1
    table = table / spread
    sizes = [len(own) for own in tables]
    starts = np.cumsum([0, *sizes[:-1]])

    def pooled(scores: np.ndarray) -> tuple[float, np.ndarray]:
        """The log-sum-exp of each choice's scores, added up; and its slope."""
        tops = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(tops, sizes))
        sums = np.add.reduceat(odds, starts)
        return (tops + np.log(sums)).sum(), (odds / np.repeat(sums, sizes)) @ table

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = table @ weights
        of_all, all_slope = pooled(scores)
        of_right, right_slope = pooled(np.where(is_right, scores, -np.inf))
        total = of_all - of_right + penalty * weights @ weights
        return total, all_slope - right_slope + 2 * penalty * weights

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / spread
    return {name: round(float(weight), 3) for name, weight in zip(names, best, strict=True)}


def fit_yes_or_no(
    examples: Iterable[tuple[Features, bool]], names: Sequence[str] = ()
) -> dict[str, float]:
    """Logistic regression: each example competes with a candidate that has no features."""
    return fit_choices(([(own, yes), ({}, not yes)] for own, yes in examples), names)


def sparse_table(rows: Sequence[dict[str, float]], names: Sequence[str]) -> csr_array:
    column = {name: place for place, name in enumerate(names)}
    cells = [
        (value, place, column[name])
        for place, row in enumerate(rows)
        for name, value in row.items()
        if name in column
    ]
    values, *places = zip(*cells, strict=True)
    return csr_array((values, tuple(places)), shape=(len(rows), len(names)))


def fit_sparse(
    table: csr_array, truth: np.ndarray, worth: np.ndarray, penalty: float
) -> np.ndarray:
    """Multinomial logistic regression: a weight for each column of the table and each kind."""
    shape = (table.shape[1], truth.shape[1])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        log_chances = log_softmax(table @ flat.reshape(shape), axis=1)
        slope = table.T @ ((np.exp(log_chances) - truth) * worth[:, None])
        total = -worth @ (log_chances * truth).sum(axis=1) + penalty * flat @ flat
        return total, slope.ravel() + 2 * penalty * flat

    best = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", tol=1e-6)
    return np.asarray(best.x.reshape(shape))
