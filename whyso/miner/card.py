"""A trained miner's folder: `miner.json` says what it is, `miner.safetensors` holds its weights."""

import hashlib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from whyso.errors import ModelError

SHIPPED = Path(__file__).parent / "weights"
CARD = "miner.json"
WEIGHTS = "miner.safetensors"

# Raise it when the code mines differently with the same weights, so that stores mine again.
_CODE_VERSION = 1


class Recipe(BaseModel, frozen=True):
    name: Literal["default"] = Field(default="default", repr=False)
    base: str = "cross-encoder/nli-deberta-v3-xsmall"
    embedder: str = "sentence-transformers/all-MiniLM-L6-v2"
    rank: int = 16
    epochs: int = 3
    heads: int = 4
    head_epochs: int = 5
    seed: int = 0


class PaperRecipe(BaseModel, frozen=True):
    """DRMiner. The defaults are the published settings, which need a GPU."""

    name: Literal["paper"] = "paper"
    base: str = "google-bert/bert-large-uncased"
    epochs: int = 30
    pair_base: str = "meta-llama/Llama-2-7b-hf"
    pair_epochs: int = 5
    pairs: int | None = None  # a sample of this many, in place of all
    rank: int = 8
    seed: int = 0


class Thresholds(BaseModel, frozen=True):
    """The probabilities at which construction acts. Training chooses them on the dev split."""

    design: float = 0.45
    solution: float = 0.45
    argument: float = 0.45
    same_solution: float = 0.45
    stance: float = 0.75
    outcome: float = 0.75


class Card(BaseModel, frozen=True):
    format: int = 1
    recipe: Recipe | PaperRecipe
    threads: int
    thresholds: Thresholds = Thresholds()

    def save(self, folder: Path) -> None:
        (folder / CARD).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


def read_card(folder: Path) -> Card:
    if not (folder / CARD).is_file() or not (folder / WEIGHTS).is_file():
        raise ModelError(f"{folder} is not a miner: give a folder that `whyso train` wrote")
    try:
        card = Card.model_validate_json((folder / CARD).read_bytes())
    except ValidationError as error:
        raise ModelError(f"{folder / CARD} is damaged: {error.errors()[0]['msg']}") from error
    if card.format > 1:
        raise ModelError(f"{folder} was trained by a newer whyso; upgrade whyso")
    return card


def miner_version(folder: Path) -> str:
    """Changes whenever the miner in this folder would mine differently."""
    digest = hashlib.sha256(f"{_CODE_VERSION}{read_card(folder)}".encode())
    digest.update((folder / WEIGHTS).read_bytes())
    return digest.hexdigest()[:16]
