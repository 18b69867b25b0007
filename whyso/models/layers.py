"""A few of torch's layers in numpy, to run small trained heads without importing torch."""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit, ndtr

from whyso.models.checkpoints import Array


def gelu(values: Array) -> Array:
    return np.asarray(values * ndtr(values))


def linear(weights: Mapping[str, Array], name: str, rows: Array) -> Array:
    return rows @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def two_way_gru(weights: Mapping[str, Array], name: str, rows: Array) -> Array:
    def both(part: str) -> Array:
        return np.stack([weights[f"{name}.{part}_l0{way}"] for way in ("", "_reverse")])

    given = np.stack([rows, rows[::-1]]) @ both("weight_ih").mT + both("bias_ih")[:, None]
    recurrent, bias = both("weight_hh"), both("bias_hh")
    width = recurrent.shape[2]
    state, states = np.zeros((2, width), np.float32), np.empty((len(rows), 2, width), np.float32)
    for at, own in enumerate(given.swapaxes(0, 1)):
        kept = (recurrent @ state[..., None])[..., 0] + bias
        reset, update = (expit(own[:, g] + kept[:, g]) for g in np.s_[:width, width:-width])
        new = np.tanh(own[:, -width:] + reset * kept[:, -width:])
        states[at] = state = new + update * (state - new)
    return np.hstack([states[:, 0], states[::-1, 1]])
