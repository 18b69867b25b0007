"""What DSEA and DSPA hand on to construction."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whyso.miner.discussion import Discussion
from whyso.miner.heads import Role
from whyso.miner.pairs import Pairs

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Extraction:
    """DSEA's reading of a thread, a row a sentence."""

    discussion: Discussion
    roles: Floats  # the probability of each Role
    outcomes: Floats  # the probability of each of OUTCOMES, if the sentence states a solution
    states: list[Floats]  # for DSPA, from each of the heads

    @property
    def design(self) -> Floats:
        return self.roles[:, Role.DESIGN]


@dataclass(frozen=True)
class Pairing:
    """DSPA's reading of the pairs of design sentences."""

    pairs: Pairs
    logits: Floats  # a row a pair, a column a Relation
