"""Has the reader read a mined thread, with the thread's own subject as the question."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from whyso.models.encoders import Embedder
from whyso.reader.card import SHIPPED, Card, read_card
from whyso.reader.lesser_marks import leans_back
from whyso.reader.marks import Marks
from whyso.reader.selection import Prospect
from whyso.reader.sentences import sentences_read
from whyso.reader.windows import Window, windows_of
from whyso.records import Quote, Thread
from whyso.text.words import without_urls
from whyso.views.main_decision.cues import Cue, Cues

# So a very long thread takes no more reading than a short one.
_MOST_WINDOWS = 8
_LAST_WINDOWS = 2  # are read as well, since they say how it ended

Roles = Mapping[str, tuple[float, float, float]]
Vector = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Sentence:
    """A sentence that the reader has read, with what the two models made of it."""

    quote: Quote
    post: int  # the position of its post in the thread
    marks: Marks  # of its window
    place: int  # in its window
    leans: bool  # it cannot be understood without the sentence before it
    roles: tuple[float, float, float]  # that it states a solution, an argument and the problem
    vector: Vector
    cues: dict[Cue, float]


@dataclass(frozen=True, eq=False)
class ReadThread:
    thread: Thread  # mined, and with its fate
    title: Vector
    title_cues: dict[Cue, float]
    sentences: list[Sentence]  # in the thread's order


def read_for_decision(
    thread: Thread,
    roles: Roles,
    mark: Callable[[str, Sequence[Window]], list[Marks]],
    embedder: Embedder,
    cues: Cues,
) -> ReadThread:
    windows = _most_argued(list(windows_of(thread)), roles)
    marks = mark(f"Why {thread.title}?", windows) if windows else []
    read = sentences_read(_reader_card(), [Prospect(window, {}) for window in windows], marks)
    texts = [without_urls(thread.title), *(each.prospect.window.texts[each.place] for each in read)]
    vectors = embedder.embed(texts)
    title_cues, *cued = cues.of(texts, vectors)
    sentences = [
        Sentence(
            quote=each.quote,
            post=each.prospect.window.places[each.place].post,
            marks=each.marks,
            place=each.place,
            leans=leans_back(_reader_card(), each),
            roles=_roles_of(each.quote, roles),
            vector=vector,
            cues=own,
        )
        for each, vector, own in zip(read, vectors[1:], cued, strict=True)
    ]
    return ReadThread(thread, vectors[0], title_cues, sentences)


@cache
def _reader_card() -> Card:
    return read_card(SHIPPED)


def _most_argued(windows: list[Window], roles: Roles) -> list[Window]:
    """The opening, the end, and the windows in which the miner found most options and arguments."""
    argued = [sum(sum(_roles_of(q, roles)[:2]) for q in window.quotes) for window in windows]
    best = sorted(range(len(windows)), key=lambda index: (index > 0, -argued[index]))
    chosen = {*best[:_MOST_WINDOWS], *range(len(windows))[-_LAST_WINDOWS:]}
    return [windows[index] for index in sorted(chosen)]


def _roles_of(quote: Quote, roles: Roles) -> tuple[float, float, float]:
    return roles.get(quote.id, (0.0, 0.0, 0.0))
