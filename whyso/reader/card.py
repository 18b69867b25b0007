"""A trained reader's folder: a file for each of its two networks, and a card for all the rest."""

from math import log
from pathlib import Path

from pydantic import BaseModel

from whyso.models.linear import Features
from whyso.models.perceptron import Perceptron
from whyso.records import Outcome

SHIPPED = Path(__file__).parent / "weights"
CARD = "reader.json"
WEIGHTS = "reader.safetensors"
LOOK_WEIGHTS = "second_look.safetensors"

_MANY_THREADS = 500  # about as many as the smallest corpus that the reader learnt from


class Recipe(BaseModel, frozen=True):
    base: str = "deepset/tinyroberta-squad2"
    rank: int = 32
    layers: int = 4  # the top ones, which are tuned
    windows: int = 16  # that are read for a question
    look_base: str = "mixedbread-ai/mxbai-rerank-xsmall-v1"
    look_rank: int = 16
    look_layers: int = 9
    look_passes: int = 2
    looks: int = 20  # sentences that get a second look
    seed: int = 0


class Thresholds(BaseModel, frozen=True):
    """The chances from which something is said. Training chooses them on the dev split."""

    recorded: float = 0.0  # below it, nothing is on record
    recorded_alone: float = 0.0  # the same, where there is only one thread to read
    sure: float = 1.0
    more: float = 1.0  # a second or third reason is shown
    choice: float = 1.0
    against: float = 1.0
    outcome: float = 1.0

    def recorded_among(self, threads: int) -> float:
        """The fewer threads there are, the less likely it is that one seems to answer by chance."""
        share = min(log(threads, _MANY_THREADS), 1)
        return share * self.recorded + (1 - share) * self.recorded_alone


class Wording(BaseModel, frozen=True):
    """Each mapping has weights for common words and pairs of words."""

    reason: Features = {}  # whether a sentence gives a reason
    objection: Features = {}  # whether a reason speaks against something, and not for it
    refusal: Features = {}  # whether a question is about something that was turned down


class Card(BaseModel, frozen=True):
    """Each mapping has a weight for the feature of the same name."""

    recipe: Recipe = Recipe()
    thresholds: Thresholds = Thresholds()
    wording: Wording = Wording()
    hunches: Perceptron = Perceptron()  # which sentence is the reason, before any is read
    sentences: Features = {}  # which sentence is the reason
    recorded: Features = {}  # whether the question has an answer on record
    right: Features = {}  # whether a sentence that is put forward really is a reason
    leaning: Features = {}  # whether a sentence needs the one before it
    orders: Features = {}  # whether a sentence gives orders to a language model
    outcomes: dict[Outcome, Features] = {}

    def save(self, folder: Path) -> None:
        (folder / CARD).write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")


def read_card(folder: Path) -> Card:
    return Card.model_validate_json((folder / CARD).read_bytes())
