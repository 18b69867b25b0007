"""Finds text that was planted to give orders to a language model, so that it is never quoted.

A logistic regression reads a sentence's words and pairs of words. `whyso train --reader` fits it.
"""

from collections.abc import Iterable, Iterator

from whyso.models.linear import Features
from whyso.reader.phrases import reads_like
from whyso.records import Quote


def planted_among(weights: Features, quotes: Iterable[Quote]) -> Iterator[str]:
    """The ids of the orders, and of what follows one in its post, which is mostly what to say."""
    ordering = None
    for quote in quotes:
        if quote.post == ordering or reads_like(weights, quote.text):
            ordering = quote.post
            yield quote.id
