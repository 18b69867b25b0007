"""A linear model that weighs each closing sentence, and the record alone, for each fate."""

from functools import cache
from math import exp
from pathlib import Path

from pydantic import BaseModel

from whyso.agents.fates.clues import Closing, Features, phrases_of
from whyso.agents.fates.record import ENDED
from whyso.records import Fate

WEIGHTS = "fates.json"


class Classifier(BaseModel, frozen=True):
    features: dict[str, list[float]]  # a weight for each of ENDED

    def odds(self, closing: Closing) -> list[dict[Fate, float]]:
        """For each clue, and last for the record alone, the odds that it shows each fate."""
        scores = list(map(self.scores, rows_of(closing)))
        top = max(score for row in scores for score in row.values())
        return [{fate: exp(score - top) for fate, score in row.items()} for row in scores]

    def scores(self, features: Features) -> dict[Fate, float]:
        known = [(self.features[name], v) for name, v in features.items() if name in self.features]
        return {
            fate: sum(weights[place] * value for weights, value in known)
            for place, fate in enumerate(ENDED)
        }


def rows_of(closing: Closing) -> list[Features]:
    """The features of each clue, and then those of the record taken alone."""
    leanings = by_kind("record", closing.kind, closing.leanings)
    said = [
        leanings
        | {f"place|{name}": value for name, value in clue.place.items()}
        | by_kind("says", closing.kind, phrases_of(clue.text) | clue.naming)
        for clue in closing.clues
    ]
    return [*said, leanings | by_kind("alone", closing.kind, closing.leanings | closing.manner)]


def by_kind(prefix: str, kind: str, features: Features) -> Features:
    """A fix elsewhere means that an issue is done, but that a pull request is superseded."""
    prefixes = (f"{prefix}|", f"{prefix} {'pull' if kind == 'pull' else 'issue'}|")
    return {own + name: value for own in prefixes for name, value in features.items()}


@cache
def shipped() -> Classifier:
    path = Path(__file__).parents[1] / "weights" / WEIGHTS
    return Classifier.model_validate_json(path.read_bytes())
