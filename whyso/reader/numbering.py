"""Threads as numbered sentences. A model cites the numbers, and code writes the quotes."""

from collections.abc import Callable, Collection, Iterator
from functools import cache

from whyso.errors import ModelError
from whyso.models.linear import Features
from whyso.reader.card import SHIPPED, read_card
from whyso.reader.orders import planted_among
from whyso.records import Quote, Thread, alias_of
from whyso.text.words import without_urls

_LONGEST_SENTENCE = 700  # characters; a longer one is mostly a pasted list
_LONGEST_LABEL = 200
_MOST_LINKS = 8
_GAP = "[...]"


class Numbering:
    """Numbers sentences as they are first shown, across all threads.

    So a number names one sentence, and a model cannot pair it with the wrong thread.
    """

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._shown: list[tuple[Thread, Quote]] = []

    def number(self, thread: Thread, quote: Quote) -> int:
        if quote.id not in self._numbers:
            self._shown.append((thread, quote))
            self._numbers[quote.id] = len(self._shown)
        return self._numbers[quote.id]

    @property
    def count(self) -> int:
        return len(self._shown)

    def take_back(self, kept: int) -> None:
        """Forgets all but the first `kept` numbers, since the others were not shown after all."""
        for _, quote in self._shown[kept:]:
            del self._numbers[quote.id]
        del self._shown[kept:]

    def has(self, quote: Quote) -> bool:
        return quote.id in self._numbers

    def look_up(self, number: int) -> tuple[Thread, Quote]:
        if not 1 <= number <= len(self._shown):
            raise ModelError(f"it cited sentence {number}, which it was never shown")
        return self._shown[number - 1]


def numbered(thread: Thread, wanted: Collection[str], number: Callable[[Quote], int]) -> str:
    """The thread's heading, and those of its sentences whose ids are wanted.

    Whatever people wrote stands within a line that code began, so no comment can pass for another
    thread, sentence or author. Orders to a model are left out.
    """
    return "\n".join([heading_of(thread), *_lines(thread, wanted, number)])


def heading_of(thread: Thread) -> str:
    dates = (("opened", thread.created), ("closed", thread.closed))
    facts = [thread.kind, thread.state, *(f"{name} {date[:10]}" for name, date in dates if date)]
    if links := [f"{link.kind} {alias_of(link.key)}" for link in thread.links[:_MOST_LINKS]]:
        facts.append(", ".join(links).replace("_", " "))
    title = one_line(thread.title, _LONGEST_LABEL)
    return one_line(f"## {alias_of(thread.key)}: {title} ({'; '.join(filter(None, facts))})")


def one_line(text: str, limit: int = _LONGEST_SENTENCE) -> str:
    flat = " ".join(without_urls(text).split())
    return flat if len(flat) <= limit else f"{flat[:limit]} {_GAP}"


def _lines(
    thread: Thread, wanted: Collection[str], number: Callable[[Quote], int]
) -> Iterator[str]:
    sentences = thread.sentences()
    planted = set(planted_among(_order_weights(), (q for q in sentences if q.id in wanted)))
    post, skipped = None, False
    for quote in sentences:
        if quote.id not in wanted or quote.id in planted:
            skipped = True
            continue
        if skipped:
            yield _GAP
        if quote.post != post:
            day = f", {quote.date[:10]}" if quote.date else ""
            yield f"@{one_line(quote.author, _LONGEST_LABEL)}{day}:"
        yield f"[{number(quote)}] {one_line(quote.text)}"
        post, skipped = quote.post, False
    if skipped:
        yield _GAP


@cache
def _order_weights() -> Features:
    return read_card(SHIPPED).orders
