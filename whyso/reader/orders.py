"""Finds text that was planted to give orders to a language model, so that it is never quoted.

A logistic regression reads a sentence's words and pairs of words. `whyso train --reader` fits it.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import log1p, sqrt

from whyso.models.linear import Features
from whyso.records import Quote
from whyso.text.words import words


def planted_among(weights: Features, quotes: Iterable[Quote]) -> Iterator[str]:
    """The ids of the orders, and of what follows one in its post, which is mostly what to say."""
    ordering = None
    for quote in quotes:
        if quote.post == ordering or reads_like(weights, quote.text):
            ordering = quote.post
            yield quote.id


def reads_like(weights: Features, text: str) -> bool:
    """Whether the text is of the kind that these weights of phrases were fitted to find."""
    return sum(weights.get(name, 0) * value for name, value in phrases_in(text).items()) > 0


def phrases_in(text: str) -> dict[str, float]:
    said = words(text)
    phrases = dict.fromkeys([*said, *(" ".join(pair) for pair in pairwise(["^", *said]))])
    # Otherwise any long sentence would add up to an order.
    each = 3 / sqrt(len(phrases) + 6)
    return dict.fromkeys(phrases, each) | {"<bias>": 1.0, "<length>": log1p(len(said))}
