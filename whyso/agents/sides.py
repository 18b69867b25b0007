"""Tells which sentences give a gain of a decision, and which a cost.

Sides are relative to the decision as it was taken. So for an option that was turned down, the
reasons to turn it down are the gains, and what it had going for it is the cost. Fitted weights
combine the reader's marks with the other signs in `side_signs`. `whyso train --reader` fits them.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from pydantic import BaseModel

from whyso.agents.options import leading_reasons
from whyso.agents.side_signs import Signs, own_signs, signs_in_thread
from whyso.models.linear import Features, weigh
from whyso.reader import card as reader_card
from whyso.reader.orders import planted_among
from whyso.reader.phrases import reads_like
from whyso.reader.sentences import latecomers
from whyso.reader.windows import Window, windows_of
from whyso.records import Answer, Post, Quote, Side, Thread

if TYPE_CHECKING:
    from whyso.agents.extractor import Extractor

SHIPPED = Path(__file__).parent / "weights"
WEIGHTS = "sides.json"

SIDES: tuple[Side, ...] = ("gain", "cost")

TAKEN_BACK = "its author seems to take it back"

_MOST_WINDOWS = 20  # of a thread, so that a very long one takes no more reading than a short one


class Weighed(NamedTuple):
    quote: Quote
    side: Side
    chance: float
    struck: str | None = None  # why it must not be shown, in a few words


class Scale(BaseModel, frozen=True):
    """Weighs the two sides against each other, and against a sentence's being neither."""

    weights: dict[Side, Features]
    least: dict[Side, float] = {"gain": 1.0, "cost": 1.0}  # the chance from which it is shown

    def likelier(self, signs: Signs) -> tuple[Side, float]:
        scores = [weigh(self.weights[side], signs) for side in SIDES]
        chance = np.exp(max(scores) - np.logaddexp.reduce([*scores, 0]))
        return SIDES[int(np.argmax(scores))], float(chance)

    def is_sure(self, side: Side, chance: float) -> bool:
        return chance > self.least[side]


class SidesCard(BaseModel, frozen=True):
    in_thread: Scale
    alone: Scale  # for a sentence that has no thread around it
    retraction: Features  # for the phrases of a sentence such as "never mind, I was wrong"
    downside: Features  # and of one such as "the catch is a slower start"


def may_be(side: Side, text: str, downside: Features) -> bool:
    """The reader often takes a downside for a reason, so none is ever shown as a gain."""
    return side == "cost" or not reads_like(downside, text)


def read_sides_card(folder: Path = SHIPPED) -> SidesCard:
    return SidesCard.model_validate_json((folder / WEIGHTS).read_bytes())


class Sides:
    def __init__(self, extractor: "Extractor", card: SidesCard | None = None) -> None:
        self._reader, self._card = extractor.reader, card or read_sides_card()
        self._orders = reader_card.read_card(reader_card.SHIPPED).orders

    def weigh(self, question: str, answer: Answer, thread_id: int | None) -> list[Weighed]:
        """The gains and costs that are sure enough to show, and the struck ones, the best first.

        An unsure answer gets none, because its threads may well be about another decision.
        """
        if thread_id is None or not answer.sure:
            return []
        # A thread that the question names comes first even if the reasons are in another.
        keys = {answer.threads[0].key, *(quote.thread for quote in leading_reasons(answer))}
        threads = (thread for thread in answer.threads if thread.key in keys)
        found = [each for thread in threads for each in self._in_thread(question, answer, thread)]
        return sorted(found, key=lambda each: -each.chance)

    def weigh_texts(self, question: str, texts: Sequence[str]) -> list[tuple[Side | None, float]]:
        """For each sentence its side, or None if that is unsure, and the likelier side's chance."""
        if not texts:
            return []
        posts = (
            Post(id=str(n), author="", date=None, url=None, text=text, sentences=((0, len(text)),))
            for n, text in enumerate(texts)
        )
        thread = Thread(key="", title="", posts=tuple(posts))
        quotes, scale = thread.sentences(), self._card.alone
        marks = self._reader.mark(question, list(windows_of(thread)))
        planted = set(planted_among(self._orders, quotes))
        found = _weighed(quotes, own_signs(quotes, marks), scale)
        return [
            (
                each.side if self._shows(each, scale) and each.quote.id not in planted else None,
                each.chance,
            )
            for each in found
        ]

    def _in_thread(self, question: str, answer: Answer, thread: Thread) -> Iterator[Weighed]:
        windows = _windows_near(answer.quotes(), thread)
        if not windows:
            return
        quotes, scale = [q for window in windows for q in window.quotes], self._card.in_thread
        signs = signs_in_thread(quotes, self._reader.mark(question, windows))
        late, planted = latecomers(thread), set(planted_among(self._orders, quotes))
        for each in _weighed(quotes, signs, scale):
            quote = each.quote
            if self._shows(each, scale) and quote.author not in late and quote.id not in planted:
                is_struck = self._is_taken_back(quote, thread)
                yield each._replace(struck=TAKEN_BACK if is_struck else None)

    def _shows(self, point: Weighed, scale: Scale) -> bool:
        is_sure = scale.is_sure(point.side, point.chance)
        return is_sure and may_be(point.side, point.quote.text, self._card.downside)

    def _is_taken_back(self, quote: Quote, thread: Thread) -> bool:
        """Whether a retraction follows it in its post, or opens its author's next post."""
        own = [post for post in thread.posts if post.author == quote.author]
        post, *later = own[[each.id for each in own].index(quote.post) :]
        after = [post.text[start:end] for start, end in post.sentences if start > quote.start]
        after += [each.text[slice(*span)] for each in later[:1] for span in each.sentences[:2]]
        return any(reads_like(self._card.retraction, text) for text in after)


def _weighed(quotes: Sequence[Quote], signs: Sequence[Signs], scale: Scale) -> list[Weighed]:
    return [Weighed(quote, *scale.likelier(own)) for quote, own in zip(quotes, signs, strict=True)]


def _windows_near(quotes: Sequence[Quote], thread: Thread) -> list[Window]:
    """Those nearest to the thread's opening or to one of the quotes, in the thread's order."""
    windows, ids = list(windows_of(thread)), {quote.id for quote in quotes}
    holders = [0, *(n for n, own in enumerate(windows) if any(q.id in ids for q in own.quotes))]
    nearest = sorted(range(len(windows)), key=lambda n: min(abs(n - other) for other in holders))
    return [windows[n] for n in sorted(nearest[:_MOST_WINDOWS])]
