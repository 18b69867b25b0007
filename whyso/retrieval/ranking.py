"""The few fitted weights that turn scores into a ranking and a confidence."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

SHIPPED_RANKING = Path(__file__).parent / "weights" / "ranking.json"
RERANKER_ADAPTER = SHIPPED_RANKING.with_name("reranker.safetensors")

Features = Mapping[str, float]


class Ranking(BaseModel, frozen=True):
    """Each mapping weighs the features of the same names. `whyso train --ranking` fits them."""

    shortlist: Features
    threads: Features
    reasons: Features
    confidence: Features
    threshold: float  # a question is answered from this confidence on


def shipped_ranking() -> Ranking:
    return Ranking.model_validate_json(SHIPPED_RANKING.read_bytes())


def weigh(weights: Features, features: Features) -> float:
    return sum(weight * features[name] for name, weight in weights.items())
