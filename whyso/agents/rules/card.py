"""A folder of weights: `rules.safetensors` is the network, and `rules.json` all the rest."""

import hashlib
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from whyso.models.linear import Features

SHIPPED = Path(__file__).parent / "weights"
CARD = "rules.json"
WEIGHTS = "rules.safetensors"


class Card(BaseModel, frozen=True):
    """Each mapping has a weight for the feature of the same name."""

    sieve: Features  # whether a sentence is worded like a rule
    mesh: float  # the sieve's log odds from which the network reads a sentence
    same: Features  # whether two sentences state the same rule


@cache
def read_card(folder: Path = SHIPPED) -> Card:
    return Card.model_validate_json((folder / CARD).read_bytes())


@cache
def version_of(folder: Path = SHIPPED) -> str:
    """Changes whenever the weights do."""
    weights = b"".join((folder / name).read_bytes() for name in (CARD, WEIGHTS))
    return hashlib.sha256(weights).hexdigest()[:12]
