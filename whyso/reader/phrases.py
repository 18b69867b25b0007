"""Scores a text by its words and pairs of words, whose weights `whyso train --reader` fits."""

from itertools import pairwise
from math import log1p, sqrt

from whyso.models.linear import Features
from whyso.text.words import words


def phrases_in(text: str) -> dict[str, float]:
    said = words(text)
    phrases = dict.fromkeys([*said, *map(" ".join, pairwise(["^", *said]))])
    # Otherwise any long sentence would add up to a high score.
    each = 3 / sqrt(len(phrases) + 6)
    return dict.fromkeys(phrases, each) | {"<bias>": 1.0, "<length>": log1p(len(said))}


def weigh_phrases(weights: Features, phrases: Features) -> float:
    """The log odds that a text is of the kind that these weights were fitted to find."""
    return sum(weights[name] * value for name, value in phrases.items() if name in weights)


def reads_like(weights: Features, text: str) -> bool:
    return weigh_phrases(weights, phrases_in(text)) > 0
