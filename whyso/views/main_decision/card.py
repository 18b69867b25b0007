"""The fitted weights that choose a decision's sentences, and the chances from which it is told."""

import hashlib
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from whyso.models.linear import Features
from whyso.reader import card as reader_card
from whyso.records import Outcome
from whyso.views.main_decision.cues import Cues

CARD = "decision.json"
CUES_FILE = "cues.json"
SHIPPED = Path(__file__).parent / "weights"

# Raise it when the code decides differently with the same weights, so that stores decide again.
_CODE_VERSION = 2


class Thresholds(BaseModel, frozen=True):
    """The least chance at which each thing is said. Training chooses them on the dev threads."""

    choice: float = 0.5
    beside_title: float = 0.5  # the choice, where the title already states the option
    titled: float = 0.5  # that an issue's title states it, where no sentence surely does
    outcome: float = 0.5
    reason: float = 0.5
    more: float = 0.5  # a second or third reason
    against: float = 0.5
    alternative: float = 0.5


class Card(BaseModel, frozen=True):
    """Each mapping has a weight for the feature of the same name."""

    thresholds: Thresholds = Thresholds()
    choice: Features = {}  # whether a sentence states the option
    pro: Features = {}  # whether it speaks for the option
    con: Features = {}
    rival: Features = {}  # whether it states an option that competed
    titled: Features = {}
    outcomes: dict[Outcome, Features] = {}


@cache
def shipped_card() -> Card:
    return Card.model_validate_json((SHIPPED / CARD).read_bytes())


@cache
def shipped_cues() -> Cues:
    return Cues.model_validate_json((SHIPPED / CUES_FILE).read_bytes())


@cache
def decider_version() -> str:
    """Changes whenever the reader or these weights do. It loads no model."""
    digest = hashlib.sha256(str(_CODE_VERSION).encode())
    reader = (reader_card.SHIPPED / name for name in (reader_card.CARD, reader_card.WEIGHTS))
    for path in (SHIPPED / CARD, SHIPPED / CUES_FILE, *reader):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
