"""What the default miner's models predict of a thread, which construction turns into Solutions."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whyso.miner.discussion import Discussion
from whyso.miner.heads import Role
from whyso.miner.pairs import Pairs

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Extraction:
    """What DSEA predicts of a thread, with one row for each sentence."""

    discussion: Discussion
    roles: Floats  # the probability of each Role
    outcomes: Floats  # the probability of each of OUTCOMES, if the sentence states a solution
    states: list[Floats]  # for DSPA, from each of the heads

    @property
    def design(self) -> Floats:
        return self.roles[:, Role.DESIGN]


@dataclass(frozen=True)
class Pairing:
    """What DSPA predicts of the pairs of design sentences."""

    pairs: Pairs
    logits: Floats  # one row for each pair, and one column for each Relation
