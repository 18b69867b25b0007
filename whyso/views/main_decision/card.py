"""The fitted weights that choose a decision's sentences, and the chances from which it is told."""

import hashlib
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from whyso.models.linear import Features
from whyso.reader import card as reader_card
from whyso.records import Outcome

CARD = "decision.json"
SHIPPED = Path(__file__).parent / "weights" / CARD

# Raise it when the code decides differently with the same weights, so that stores decide again.
_CODE_VERSION = 1


class Thresholds(BaseModel, frozen=True):
    """The least chance at which each thing is said."""

    choice: float = 0.15
    beside_title: float = 0.3  # the choice, where the title already states the option
    reason: float = 0.15
    more: float = 0.22  # a second or third reason
    against: float = 0.45
    outcome: float = 0.75
    alternative: float = 0.25


class Card(BaseModel, frozen=True):
    """Each mapping has a weight for the feature of the same name."""

    thresholds: Thresholds = Thresholds()
    choice: Features = {}  # which sentence states the option
    outcomes: dict[Outcome, Features] = {}
    reason: Features = {}  # which sentence says why it ended so
    against: Features = {}  # which sentence weighs the other way
    alternative: Features = {}  # whether one of the miner's options competed with it


@cache
def shipped_card() -> Card:
    return Card.model_validate_json(SHIPPED.read_bytes())


@cache
def decider_version() -> str:
    """Changes whenever the reader or these weights do. It loads no model."""
    digest = hashlib.sha256(str(_CODE_VERSION).encode())
    reader = (reader_card.SHIPPED / name for name in (reader_card.CARD, reader_card.WEIGHTS))
    for path in (SHIPPED, *reader):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
