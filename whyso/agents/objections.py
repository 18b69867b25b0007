"""Who spoke against what a thread proposed, by a formal vote or only in words."""

from collections.abc import Iterable

from whyso.records import Position, Quote, Solution, Thread
from whyso.text.words import words

_LEAST_WORDS = 5  # of a sentence that says more than "Concept NACK"


def formal_objections(thread: Thread) -> list[Quote]:
    """A sentence from each person whose last position is against. The thread has its standing."""
    quotes = (_grounds(thread, position) for position in thread.positions if position.objects)
    return list(filter(None, quotes))


def spoken_objections(options: Iterable[Solution]) -> list[Quote]:
    """What the miner found against each option, from others than the one who raised it."""
    return [
        quote
        for option in options
        for quote in option.argued("con")
        if quote.author != option.quotes[0].author
    ]


def is_own_proposal(thread: Thread, option: Solution) -> bool:
    return any(quote.post == thread.opening_id for quote in option.quotes)


def _grounds(thread: Thread, position: Position) -> Quote | None:
    """A bare vote's grounds follow it. Those of a review without words are on the diff."""
    own = [quote for quote in thread.sentences() if quote.author == position.author]
    if vote := position.quote:
        said = [quote for quote in own if quote.post == vote.post and quote.start >= vote.start]
    else:
        last = [quote for quote in own if (quote.date or "") <= (position.date or "")][-1:]
        said = [quote for quote in own if last and quote.post == last[0].post]
    return next((quote for quote in said if len(words(quote.text)) >= _LEAST_WORDS), vote)
