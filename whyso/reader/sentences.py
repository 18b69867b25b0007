"""The sentences that were read, with what the two networks made of each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from whyso.models.checkpoints import Array
from whyso.reader.card import Card
from whyso.reader.closeups import Closeup
from whyso.reader.marks import Marks
from whyso.reader.orders import planted_among
from whyso.reader.selection import Prospect
from whyso.records import Quote, Thread

_HUNCH = 0.7  # how much the first stage counts in a sentence's promise


class Sentence(NamedTuple):
    quote: Quote
    prospect: Prospect
    marks: Marks
    place: int  # in its window
    look: Array | None = None  # only the most promising get a second look

    @property
    def thread(self) -> Thread:
        return self.prospect.window.thread

    @property
    def closeup(self) -> Closeup:
        return Closeup(self.thread, self.prospect.window.places[self.place])

    @property
    def signs(self) -> dict[str, float]:
        return {name: float(column[self.place]) for name, column in self.prospect.signs.items()}

    @property
    def reason(self) -> float:
        return float(self.marks.reason[self.place])

    @property
    def promise(self) -> float:
        return self.reason + _HUNCH * float(self.prospect.signs["hunch"][self.place])


def sentences_read(
    card: Card, prospects: Sequence[Prospect], marks: Sequence[Marks]
) -> list[Sentence]:
    """All but orders to a model, and the words of latecomers, who had no part in the decision."""
    threads = {id(window.thread): window.thread for window, *_ in prospects}
    late = {key: latecomers(thread) for key, thread in threads.items()}
    planted = {id for window, *_ in prospects for id in planted_among(card.orders, window.quotes)}
    return [
        Sentence(quote, prospect, own, place)
        for prospect, own in zip(prospects, marks, strict=True)
        for place, quote in enumerate(prospect.window.quotes)
        if quote.author not in late[id(prospect.window.thread)] and quote.id not in planted
    ]


def most_promising(read: Sequence[Sentence], count: int) -> list[Sentence]:
    """The best first. One that was said twice is kept once."""
    distinct: dict[str, Sentence] = {}
    for sentence in sorted(read, key=lambda sentence: sentence.promise, reverse=True):
        distinct.setdefault(sentence.quote.text, sentence)
    return list(distinct.values())[:count]


def with_looks(
    card: Card, read: Sequence[Sentence], look: Callable[[list[Closeup]], list[Array]]
) -> list[Sentence]:
    best = most_promising(read, card.recipe.looks)
    looks = look([sentence.closeup for sentence in best])
    by_id = {sentence.quote.id: own for sentence, own in zip(best, looks, strict=True)}
    return [sentence._replace(look=by_id.get(sentence.quote.id)) for sentence in read]


def latecomers(thread: Thread) -> set[str]:
    """Whoever first spoke on a later day than the change went in."""
    if thread.ending != "done" or not thread.closed:
        return set()
    in_time = [post for post in thread.posts if (post.date or "")[:10] <= thread.closed[:10]]
    return {p.author for p in thread.posts} - {p.author for p in [thread.posts[0], *in_time]}
