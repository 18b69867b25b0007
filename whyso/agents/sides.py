"""Tells which sentences give a gain of a decision, and which a cost.

Sides are relative to the decision as it was taken. So for an option that was turned down, the
reasons to turn it down are the gains, and what it had going for it is the cost.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from whyso.agents.extractor import Extractor
from whyso.reader.windows import windows_of
from whyso.records import Answer, Post, Quote, Thread

Side = Literal["gain", "cost"]

_MOST_WINDOWS = 24
_SURE = 0.6


class Weighed(NamedTuple):
    quote: Quote
    side: Side
    chance: float
    struck: str | None = None  # why it must not be shown, in a few words


class Sides:
    def __init__(self, extractor: Extractor) -> None:
        self._reader = extractor.reader

    def weigh(self, question: str, answer: Answer, thread_id: int | None) -> list[Weighed]:
        """The gains and costs that are sure enough to show, the best first."""
        if thread_id is None:
            return []
        found = self._likeliest(question, answer.threads[0])
        return sorted((w for w in found if w.chance >= _SURE), key=lambda w: -w.chance)

    def weigh_texts(self, question: str, texts: Sequence[str]) -> list[tuple[Side | None, float]]:
        """For each sentence its side, or None if that is unsure, and the chance of that side."""
        posts = tuple(
            Post(id=str(n), author="", date=None, url=None, text=text, sentences=((0, len(text)),))
            for n, text in enumerate(texts)
        )
        found = self._likeliest(question, Thread(key="", title="", posts=posts), len(posts))
        return [(w.side if w.chance >= _SURE else None, w.chance) for w in found]

    def _likeliest(self, question: str, thread: Thread, most: int = _MOST_WINDOWS) -> list[Weighed]:
        windows = list(windows_of(thread))[:most]
        found = []
        for window, marks in zip(windows, self._reader.mark(question, windows), strict=True):
            for quote, gain, cost in zip(window.quotes, marks.reason, marks.against, strict=True):
                chance = float(np.exp(max(gain, cost) - np.logaddexp.reduce([gain, cost, 0])))
                found.append(Weighed(quote, "gain" if gain > cost else "cost", chance))
        return found
