"""What is shown of an Answer, and in what order. terminal/, markdown/ and html/ each draw it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from whyso.records import Answer, Quote, Thread, alias_of
from whyso.ui.render import wording
from whyso.ui.render.standing_outline import elsewhere_lines, position_lines
from whyso.ui.render.wording import Heading

Level = Literal["sure", "unsure", "not_recorded", "not_found", "false_premise"]

# A longer "sentence" is mostly a pasted list or log, and would push the rest off the screen.
_LONGEST_SENTENCE = 600
# More characters than this between two sentences are something else, such as a block of code.
_WIDEST_GAP = 4
_LEFT_OUT = "[...]"
_MOST_POSSIBLE = 3


@dataclass(frozen=True)
class Said:
    """A sentence of a sure answer."""

    quote: Quote
    thread: Thread
    where: str  # The key of its thread, if that is not the one that the answer is from.


@dataclass(frozen=True)
class Possible:
    """A sentence that may be the reason, and then its thread."""

    quote: Quote
    thread: Thread


@dataclass(frozen=True)
class Listed:
    """A thread, and then its best sentence if it has one to show."""

    thread: Thread
    quote: Quote | None = None


# A plain string is whyso's own words, which may hold people's names.
Item = Said | Possible | Listed | str


@dataclass(frozen=True)
class Outline:
    level: Level
    sections: dict[Heading, list[Item]]  # In the order to draw them. None is empty.
    more: Thread | None = None  # The thread to read next.
    written: str = ""  # A model's own answer, which follows the quotes.
    partial: bool = False


def outline(answer: Answer) -> Outline:
    return _outline(answer, Screen())


def sentences_shown(answer: Answer) -> set[str]:
    """The text of each sentence that the answer's outline quotes."""
    screen = Screen()
    _outline(answer, screen)
    return screen.shown


class Screen:
    """Remembers the sentences shown so far. It goes by their words, which people copy."""

    def __init__(self) -> None:
        self.shown: set[str] = set()

    def has(self, quote: Quote) -> bool:
        return quote.text in self.shown

    def add(self, quote: Quote, context: dict[str, Quote]) -> Quote:
        """The quote as it is shown: after the sentence that it leans on, unless that is shown."""
        self.shown.add(quote.text)
        text = _shortened(quote.text)
        if (before := context.get(quote.id)) and not self.has(before):
            gap = f" {_LEFT_OUT} " if quote.start - before.end > _WIDEST_GAP else " "
            text = self.add(before, context).text + gap + text
        return quote.model_copy(update={"text": text})

    def add_new(self, quotes: Iterable[Quote], context: dict[str, Quote]) -> list[Quote]:
        return [self.add(quote, context) for quote in quotes if not self.has(quote)]


def _outline(answer: Answer, screen: Screen) -> Outline:
    if answer.contrary:
        return _false_premise(answer, screen)
    if answer.status == "not_recorded":
        level: Level = "not_found" if answer.searched.keywords else "not_recorded"
        positions, nearest = position_lines(answer.positions), map(Listed, answer.threads)
        return Outline(level, _filled({"positions": positions, "nearest": nearest}))
    return _sure(answer, screen) if answer.sure else _unsure(answer, screen)


def _sure(answer: Answer, screen: Screen) -> Outline:
    first = answer.threads[0]

    def said(quotes: Iterable[Quote]) -> list[Said]:
        return [
            Said(quote, _thread_of(quote, answer), _where(quote, first))
            for quote in screen.add_new(quotes, answer.context)
        ]

    undone = _undone(answer, screen)
    because = said(quote for quote in answer.reasons if quote.id in answer.because)
    choice = said([answer.choice] if answer.choice else []) or _choice_among(because, answer)
    against = said(answer.against)
    # A thread is listed once, so one that is under From or Later gets its sentence there.
    also = {quote.thread: quote for quote in screen.add_new(answer.also, answer.context)}
    # A model's answer may rest on a reason that there was no room for above.
    because += said(_cited(answer))
    source = Listed(first, also.pop(first.key, None))
    above = {reversal.thread.key for reversal in answer.reversals}
    later = [Listed(t, also.pop(t.key, None)) for t in answer.later if t.key not in above]
    sections: dict[Heading, Iterable[Item]] = {
        **undone,
        "because" if answer.asks_why else "said": because or [wording.REASON_ABOVE],
        answer.outcome: choice,
        "favour" if answer.outcome == "rejected" else "against": against,
        "positions": position_lines(answer.positions),
        "from": [source],
        "went_in": [Listed(commit, also.pop(commit.key, None)) for commit in answer.went_in],
        "elsewhere": elsewhere_lines(first),
        "later": later,
        "also": [Listed(_thread_of(quote, answer), quote) for quote in also.values()],
    }
    return Outline("sure", _filled(sections), first, _written(answer), answer.partial)


def _undone(answer: Answer, screen: Screen) -> dict[Heading, list[Item]]:
    """The threads that undid the decision, each with the sentence that shows it, or its best."""
    # A sentence that is also a reason is left for its place among the reasons.
    reasons = {*answer.because, *(quote.id for quote in answer.reasons[:1])}
    sections: dict[Heading, list[Item]] = {}
    for reversal in answer.reversals:
        best = (quote for quote in answer.also if quote.thread == reversal.thread.key)
        quotes = [quote for quote in (reversal.quote, *best) if quote and quote.id not in reasons]
        listed = Listed(reversal.thread, *screen.add_new(quotes[:1], answer.context))
        sections.setdefault(reversal.kind, []).append(listed)
    return sections


def _false_premise(answer: Answer, screen: Screen) -> Outline:
    first = answer.threads[0]
    quotes = screen.add_new([answer.contrary[0], *_cited(answer)], answer.context)
    sections: dict[Heading, Iterable[Item]] = {
        "said": [Said(quote, _thread_of(quote, answer), _where(quote, first)) for quote in quotes],
        "from": [Listed(first)],
    }
    return Outline("false_premise", _filled(sections), first, _written(answer))


def _cited(answer: Answer) -> list[Quote]:
    return [q for q in answer.quotes() if answer.written and q.id in answer.written.cites]


def _written(answer: Answer) -> str:
    return answer.written.text if answer.written else ""


def _unsure(answer: Answer, screen: Screen) -> Outline:
    undone = _undone(answer, screen)
    # One guess at a reason is enough, but each objection is another person's.
    best = answer.reasons[: 1 if answer.asks_why else _MOST_POSSIBLE]
    quotes = screen.add_new([*best, *answer.also], answer.context)
    possible = [Possible(quote, _thread_of(quote, answer)) for quote in quotes]
    more = possible[0].thread if possible else None
    sections: dict[Heading, Iterable[Item]] = {
        **undone,
        "possibly": possible,
        "went_in": _went_in(answer, more),
        "positions": position_lines(answer.positions),
        "elsewhere": elsewhere_lines(more) if more else [],
    }
    return Outline("unsure", _filled(sections), more)


def _went_in(answer: Answer, first: Thread | None) -> list[str]:
    """Several threads are listed above it, so it names its own."""
    if not answer.went_in or first != answer.threads[0]:
        return []
    keys = ", ".join(wording.short_key(each.key, answer.threads[0]) for each in answer.went_in)
    return [f"{keys}, for {alias_of(answer.threads[0].key)}"]


def _choice_among(because: list[Said], answer: Answer) -> list[str]:
    """When a reason states the option too, only how that option ended is still worth a line."""
    if not answer.choice or answer.outcome == "open":
        return []
    words = _shortened(answer.choice.text)
    places = [place for place, each in enumerate(because) if words in each.quote.text]
    return [wording.option_above(place, len(because)) for place in places[:1]]


def _filled(sections: dict[Heading, Iterable[Item]]) -> dict[Heading, list[Item]]:
    return {heading: items for heading, each in sections.items() if (items := list(each))}


def _thread_of(quote: Quote, answer: Answer) -> Thread:
    return next(thread for thread in answer.threads if thread.key == quote.thread)


def _where(quote: Quote, first: Thread) -> str:
    return "" if quote.thread == first.key else wording.short_key(quote.thread, first)


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_SENTENCE:
        return text
    return f"{text[:_LONGEST_SENTENCE].rsplit(' ', 1)[0]} {_LEFT_OUT}"
