"""Chooses what the model is shown first: the best threads whole, and the best parts of the rest."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf

from whyso.reader.numbering import heading_of, one_line
from whyso.reader.windows import Window, windows_of
from whyso.records import Candidate, Thread

_OVERHEAD = 12  # characters for each sentence: its number, and its share of the authors' lines
# Of the room, what the trained reader's best parts may take, and what one whole thread may.
_FOR_PARTS, _FOR_A_THREAD = 0.6, 0.25


def excerpts(
    candidates: Sequence[Candidate], promise: Mapping[str, float], room: int
) -> list[tuple[Thread, set[str]]]:
    """Threads, the best first, with the ids of the sentences to show in `room` characters.

    `promise` is the trained reader's score of the sentences that it read, by their ids.
    """

    def score(window: Window) -> float:
        return max(promise.get(quote.id, -inf) for quote in window.quotes)

    threads = [own for each in candidates if (own := list(windows_of(each.thread)))]
    threads.sort(key=lambda own: -max(map(score, own)))
    read = [window for own in threads for window in own if score(window) > -inf]
    read.sort(key=lambda window: -score(window))
    chosen = _Chosen()
    for window in read:
        chosen.add([window], room * _FOR_PARTS)
    for own in threads:
        rest = min(room, chosen.size + room * _FOR_A_THREAD) if threads[1:] else room
        if not chosen.add(own, rest):
            for window in _around([window for window in read if window in own], own):
                chosen.add([window], rest)
    shown = (
        (own[0].thread, {q.id for window in own if window in chosen.windows for q in window.quotes})
        for own in threads
    )
    return [(thread, ids) for thread, ids in shown if ids]


class _Chosen:
    def __init__(self) -> None:
        self.windows: set[Window] = set()
        self.size = 0
        self._headed: set[int] = set()

    def add(self, windows: Sequence[Window], limit: float) -> bool:
        """All of these windows of one thread, or none if the size would pass the limit."""
        thread = windows[0].thread
        new = (text for window in windows if window not in self.windows for text in window.texts)
        size = self.size + sum(len(one_line(text)) + _OVERHEAD for text in new)
        size += 0 if id(thread) in self._headed else len(heading_of(thread))
        if size <= limit:
            self.windows.update(windows)
            self._headed.add(id(thread))
            self.size = size
        return size <= limit


def _around(best: Sequence[Window], thread: Sequence[Window]) -> Iterator[Window]:
    """Of a long thread: its best parts, its opening, and what stands next to the very best."""
    yield from [*best, thread[0]]
    for place in map(thread.index, best[:2]):
        yield from thread[max(place - 1, 0) : place + 2]
