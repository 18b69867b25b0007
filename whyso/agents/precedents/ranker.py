"""Gives each listed thread its chance of having the idea. `whyso train` fits the weights."""

from collections.abc import Mapping
from functools import cache
from math import tanh
from pathlib import Path

from pydantic import BaseModel

from whyso.agents.precedents.idea import Idea
from whyso.agents.precedents.likeness import compared
from whyso.agents.precedents.shortlist import Listed, shortlist
from whyso.models.linear import Features, weigh
from whyso.retrieval.search import Search

SHIPPED = Path(__file__).parents[1] / "weights"
WEIGHTS = "precedents.json"
MOST_ATTEMPTS = 5

# One precedent tells the user that the idea is not new. Others add less, so they must be surer.
_DEARER = 3  # times the odds


class Ranker(BaseModel, frozen=True):
    """Two logistic regressions. The second also sees what the first made of linked threads."""

    alone: dict[str, float]
    together: dict[str, float]
    enough: float  # the least `worth_showing` of a thread that is shown

    def chances(self, listed: Mapping[int, Listed]) -> dict[int, float]:
        """By thread id, the likeliest first."""
        rows = with_company(self.alone, listed)
        chances = {id: _chance(self.together, row) for id, row in rows.items()}
        return dict(sorted(chances.items(), key=lambda each: -each[1]))

    def same_idea(self, chances: Mapping[int, float]) -> list[int]:
        return [id for id, worth in worth_showing(chances).items() if worth >= self.enough]


def worth_showing(chances: Mapping[int, float]) -> dict[int, float]:
    """The first thread's chance, and the discounted chances of the next four."""
    return {
        id: chance / (chance + _DEARER * (1 - chance)) if place else chance
        for place, (id, chance) in enumerate(list(chances.items())[:MOST_ATTEMPTS])
    }


@cache
def read_ranker(folder: Path = SHIPPED) -> Ranker:
    return Ranker.model_validate_json((folder / WEIGHTS).read_bytes())


def described(search: Search, idea: Idea) -> dict[int, Listed]:
    """The idea's shortlist, with all the features of the first regression."""
    idea = idea.without_boilerplate(search)
    return compared(search, idea, shortlist(search, idea))


def with_company(alone: Features, listed: Mapping[int, Listed]) -> dict[int, dict[str, float]]:
    """The features of the second regression."""
    chances = {id: _chance(alone, each.features) for id, each in listed.items()}

    def best(ids: list[int]) -> float:
        return max((chances.get(id, 0) for id in ids), default=0)

    return {
        id: each.features | {"twin": best(each.twins), "neighbour": best(each.neighbours)}
        for id, each in listed.items()
    }


def _chance(weights: Features, features: Features) -> float:
    return (1 + tanh(weigh(weights, {**features, "bias": 1}) / 2)) / 2
