"""The first stage of reading: which of the candidates' windows are worth the network's time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log, log1p
from typing import NamedTuple

import numpy as np

from whyso.models.perceptron import Columns
from whyso.reader.card import Card, Wording
from whyso.reader.signs import signs_of
from whyso.reader.windows import Window, windows_of
from whyso.records import Candidate, Nearness

_WINDOWS_A_THREAD = 20
_FAR = Nearness(0, (0, 0), 0.0, 0.0)


class Prospect(NamedTuple):
    """A window, with what can be known of it without reading it."""

    window: Window
    features: dict[str, float]
    signs: Columns = {}  # a row for each of its sentences


def best_prospects(question: str, candidates: Sequence[Candidate], card: Card) -> list[Prospect]:
    """The most promising first.

    A sentence's sign `hunch` is its log chance of being the reason. A window's `promise` and its
    `thread_promise` are the log chances that the reason is there.
    """
    prospects = prospects_in(candidates)
    if not prospects:
        return []
    columns = dict(columns_of(question, prospects, card.wording))
    scores = card.hunches.scores(columns)
    columns["hunch"] = (scores - np.logaddexp.reduce(scores)).astype(np.float32)
    starts = np.cumsum([0, *(len(each.window.places) for each in prospects)])
    promises = np.logaddexp.reduceat(columns["hunch"], starts[:-1])
    threads = np.array([id(each.window.thread) for each in prospects])
    best = []
    for index in np.argsort(-promises, kind="stable")[: card.recipe.windows]:
        window, features, _ = prospects[index]
        of_thread = np.logaddexp.reduce(promises[threads == threads[index]])
        features |= {"promise": float(promises[index]), "thread_promise": float(of_thread)}
        rows = slice(starts[index], starts[index + 1])
        signs = {name: columns[name][rows].copy() for name in columns.keys() - features.keys()}
        best.append(Prospect(window, features, signs))
    return best


def prospects_in(candidates: Sequence[Candidate]) -> list[Prospect]:
    return [prospect for candidate in candidates for prospect in _nearest_windows(candidate)]


def columns_of(question: str, prospects: Sequence[Prospect], wording: Wording) -> Columns:
    """A row for each sentence of the windows: its own signs, and its window's features."""
    windows = [each.window for each in prospects]
    sizes = [len(window.places) for window in windows]
    return {
        name: np.repeat(np.array([each.features[name] for each in prospects], np.float32), sizes)
        for name in prospects[0].features
    } | dict(signs_of(question, windows, wording))


def _nearest_windows(candidate: Candidate) -> Iterator[Prospect]:
    thread, windows = candidate.thread, list(windows_of(candidate.thread))
    by_post: dict[int, list[Nearness]] = defaultdict(list)
    for passage in candidate.passages:
        by_post[passage.post].append(passage)
    near = [
        [
            passage
            for post, (start, _) in window.places
            for passage in by_post.get(post, ())
            if passage.span[0] <= start < passage.span[1]
        ]
        or [_FAR]
        for window in windows
    ]
    # A window that search did not report on is taken to be as far as the furthest that it did.
    least = min((passage.cosine for passage in candidate.passages), default=0)
    cosines = [max(least, *(passage.cosine for passage in own)) for own in near]
    keywords = [max(passage.words for passage in own) for own in near]
    order = sorted(range(len(windows)), key=lambda i: (i > 0, -cosines[i] - keywords[i] / 3))
    of_thread = {
        **candidate.features,
        "log_behind": log1p(candidate.features["behind"]),
        "done": float(thread.ending == "done"),
        "dropped": float(thread.ending == "dropped"),
        "pull": float(thread.kind == "pull"),
        "bug": float(thread.bug),
        "mail": float(thread.is_open_ended),
        "posts": log(len(thread.posts)),
    }
    for rank, index in enumerate(order[:_WINDOWS_A_THREAD]):
        post = windows[index].places[0].post
        own = {
            "window_cosine": cosines[index],
            "window_words": keywords[index],
            # An answer often comes just after the passage that echoes the question.
            "cosine_before": cosines[max(index - 1, 0)],
            "words_before": keywords[max(index - 1, 0)],
            "cosine_after": cosines[min(index + 1, len(windows) - 1)],
            "window_rank": log(rank + 1),
            "window_place": log(index + 1),
            "opens": float(index == 0),
            "opens_pull": float(post == 0 and thread.kind == "pull"),
        }
        yield Prospect(windows[index], of_thread | own)
