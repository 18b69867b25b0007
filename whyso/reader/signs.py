"""What can be known of a sentence without the network: its words, its place, and its neighbours."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import log, log1p, tanh
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whyso.models.perceptron import Columns
from whyso.reader.card import Wording
from whyso.reader.phrases import phrases_in, weigh_phrases
from whyso.reader.windows import Window
from whyso.text.words import stems, stems_in_order

_LEAD_IN = 3  # sentences
_LONGEST = 600  # characters that are looked at, of a sentence or of what it replies to
_MOST_STEMS = 40  # of a question, which may hold a pasted log


class _Surroundings(NamedTuple):
    """Where the question's words may stand. A reason often lacks them, and follows them."""

    own: str
    before: str
    after: str
    lead_in: str
    replied_to: str
    title: str


def signs_of(question: str, windows: Sequence[Window], wording: Wording) -> Columns:
    """A row for each sentence of the windows, in their order."""
    around, rows = zip(*(row for w in windows for row in _sentences(w, wording)), strict=True)
    sizes = [len(window.places) for window in windows]
    columns: dict[str, ArrayLike] = {name: [row[name] for row in rows] for name in rows[0]}
    columns |= _shares(question, around, sizes)
    pairs = np.repeat(_pair_shares(question, windows), sizes, axis=0)
    columns |= {"window_pairs": pairs[:, 0], "title_pairs": pairs[:, 1]}
    threads = np.repeat([id(window.thread) for window in windows], sizes)
    for name in ("own_share", "window_pairs"):
        columns |= _over_threads(name, np.asarray(columns[name]), threads)
    refusal = _asks_about_refusal(question, wording)
    columns |= {
        "refusal": np.full(len(rows), refusal),
        # An objection explains why something was turned down, and not why it was done.
        "same_side": refusal * np.asarray(columns["objection"]),
        "question_length": np.full(len(rows), log1p(len(stems(question)))),
    }
    return {name: np.asarray(column, dtype=np.float32) for name, column in columns.items()}


def _asks_about_refusal(question: str, wording: Wording) -> float:
    """From -1 for a question on why something was done, to 1 for why it was not."""
    return tanh(weigh_phrases(wording.refusal, phrases_in(question)) / 2)


def _sentences(
    window: Window, wording: Wording
) -> Iterator[tuple[_Surroundings, dict[str, float]]]:
    thread, in_title = window.thread, stems(window.thread.title)
    for (position, span), text in zip(window.places, window.texts, strict=True):
        post, own = thread.posts[position], text[:_LONGEST].lower()
        spans, place = post.sentences, bisect_left(post.sentences, span)
        quoted = post.quoted[: bisect_left(post.quoted, span)][-1:]
        near = spans[max(place - 1, 0) : place], spans[place + 1 : place + 2]
        before, after, lead_in, replied_to = (
            " ".join(post.text[max(start, end - _LONGEST) : end] for start, end in each).lower()
            for each in (*near, spans[max(place - _LEAD_IN, 0) : place], quoted)
        )
        phrases = phrases_in(own)
        signs = {
            "wording": weigh_phrases(wording.reason, phrases),
            "objection": weigh_phrases(wording.objection, phrases),
            "sentence_length": log(len(own)),
            "asks": text.endswith("?"),
            "after_question": before.endswith("?"),
            "after_quote": bool(quoted) and (not place or quoted[0] > spans[place - 1]),
            "place": log1p(place),
            "opens_post": place == 0,
            "ends_post": place == len(spans) - 1,
            "post_length": log(len(spans)),
            "post": log1p(position),
            "first_post": position == 0,
            "last_post": position == len(thread.posts) - 1,
            "by_opener": post.author == thread.posts[0].author,
            "on_code": bool(post.path),
            "repeats_title": sum(stem in own for stem in in_title) / (len(in_title) + 1),
        }
        yield _Surroundings(own, before, after, lead_in, replied_to, thread.title.lower()), signs


def _shares(
    question: str, around: Sequence[_Surroundings], sizes: Sequence[int]
) -> dict[str, NDArray[np.float64]]:
    """How much of the question each sentence and its surroundings hold. Rare words count most."""
    asked = sorted(stems(question))[:_MOST_STEMS]
    held = np.array([[[stem in text for stem in asked] for text in row] for row in around], bool)
    own, before, after, lead_in, replied_to, title = held.transpose(1, 0, 2)
    window = np.repeat(np.logical_or.reduceat(own, np.cumsum([0, *sizes[:-1]])), sizes, axis=0)
    rarity = np.log((len(own) + 2) / (own.sum(axis=0) + 1))
    rarity /= max(rarity.sum(), 1e-9)
    places = dict(zip(_Surroundings._fields, held.transpose(1, 0, 2), strict=True)) | {
        "nearby": own | lead_in | after,
        "reply": own | lead_in | replied_to,
        "titled": own | before | title,
        "beyond_title": own & ~title,
        "window": window,
        "titled_window": window | title,
    }
    return {f"{name}_share": (each * rarity).sum(axis=1) for name, each in places.items()}


def _pair_shares(question: str, windows: Sequence[Window]) -> list[list[float]]:
    """The share of the question's neighbouring words that are so in each window, and its title."""
    pairs = [
        re.compile(rf"{re.escape(first)}\w{{0,20}}\W{{1,4}}(?:\w{{1,3}} )?{re.escape(second)}")
        for first, second in pairwise(stems_in_order(question)[:_MOST_STEMS])
    ]
    return [
        [
            sum(bool(pair.search(text)) for pair in pairs) / max(len(pairs), 1)
            for text in (" ".join(window.texts).lower(), window.thread.title.lower())
        ]
        for window in windows
    ]


def _over_threads(
    name: str, column: NDArray[np.float64], threads: NDArray[np.int_]
) -> dict[str, NDArray[np.float64]]:
    most, mean = np.zeros_like(column), np.zeros_like(column)
    for thread in set(threads):
        own = threads == thread
        most[own], mean[own] = column[own].max(), column[own].mean()
    return {f"most_{name}": most, f"mean_{name}": mean}
