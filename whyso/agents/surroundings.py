"""The discussion around some quotes, which shows what they were about and what came of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whyso.agents.brief import Brief
from whyso.reader.numbering import one_line
from whyso.records import Evidence, Quote, Thread

_MOST_CHARACTERS = 16_000
_OVERHEAD = 12  # characters for each sentence: its number, and its share of the authors' lines
_REACH_ELSEWHERE = 2  # sentences on each side of a quote from another thread


class Record(NamedTuple):
    """Sentences in the order in which they were said, and their threads."""

    quotes: Sequence[Quote] = ()
    threads: Sequence[Thread] = ()


def record_around(
    brief: Brief, cited: Sequence[Evidence], others: Sequence[Thread], context: int
) -> Record:
    """The answer's thread, and what stands next to the quotes that are cited from `others`.

    Of a long thread it keeps what is nearest to a quote, to the opening or to the end. It takes
    about a quarter of a `context` of that many tokens, at most.
    """
    if brief.answer is None:
        return Record()
    lead = brief.answer.threads[0]
    threads = {thread.key: thread for thread in [lead, *others]} | {lead.key: lead}
    said = {key: thread.sentences() for key, thread in threads.items()}
    ids = {item.id for item in cited}
    ends = [*said[lead.key][:1], *said[lead.key][-1:]]
    near = list(_distances(said[lead.key], ids | {q.id for q in [*brief.answer.quotes(), *ends]}))
    for key in list(said)[1:]:
        near += [each for each in _distances(said[key], ids) if each[0] <= _REACH_ELSEWHERE]
    kept, room = set(), min(_MOST_CHARACTERS, context)
    for _, quote in sorted(near, key=lambda each: each[0]):
        if (room := room - len(one_line(quote.text)) - _OVERHEAD) < 0:
            break
        kept.add(quote.id)
    shown = {key: [quote for quote in own if quote.id in kept] for key, own in said.items()}
    quotes = [quote for own in shown.values() for quote in own]
    return Record(quotes, [threads[key] for key in shown if shown[key]])


def _distances(sentences: Sequence[Quote], ids: set[str]) -> Iterator[tuple[int, Quote]]:
    """How many sentences each is from the nearest of `ids`, if the thread has any of those."""
    places = [place for place, quote in enumerate(sentences) if quote.id in ids]
    for place, quote in enumerate(sentences if places else ()):
        yield min(abs(place - own) for own in places), quote
