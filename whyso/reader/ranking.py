"""The last stage of reading: the networks' marks are weighed with what search and the record know.

The features are made here. Their weights are in the reader's card.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import log, log1p
from typing import NamedTuple

import numpy as np

from whyso.models.encoders import Embedder
from whyso.models.linear import sigmoid, softmax, weigh
from whyso.reader.card import Card
from whyso.reader.second_look import ANSWERS, ON_TOPIC
from whyso.reader.sentences import Sentence, most_promising
from whyso.text.words import say_the_same

_FINALISTS = 30


class Finalist(NamedTuple):
    sentence: Sentence
    features: dict[str, float]


class Ranked(NamedTuple):
    sentence: Sentence
    features: dict[str, float]
    share: float  # the chance that it is the best reason, if any finalist is
    right: float  # the chance that it really answers the question


def finalists(question: str, read: Sequence[Sentence], embedder: Embedder) -> list[Finalist]:
    """The sentences that may be the reason."""
    by_thread: dict[int, list[Sentence]] = defaultdict(list)
    for sentence in read:
        by_thread[id(sentence.thread)].append(sentence)
    of_thread = {key: _thread_features(own) for key, own in by_thread.items()}
    best = most_promising(read, _FINALISTS)
    if not best:
        return []
    vectors = embedder.embed([question, *(s.prospect.window.texts[s.place] for s in best)])
    cosines = np.einsum("ih,jh->ij", vectors, vectors[1:])
    # A real reason tends to be given more than once, in other words.
    shares = softmax([sentence.reason for sentence in best])
    echoes = (cosines[1:] * (1 - np.eye(len(best)))) @ shares / np.maximum(1 - shares, 0.05)
    posts = {key: Counter(p.author for p in own[0].thread.posts) for key, own in by_thread.items()}
    return [
        Finalist(
            sentence,
            sentence.prospect.features
            | sentence.signs
            | of_thread[id(sentence.thread)]
            | _own_features(sentence)
            | of_look
            | {
                "sentence_cosine": float(cosine),
                "echo": float(echo),
                "author_posts": log1p(posts[id(sentence.thread)][sentence.quote.author]),
            },
        )
        for sentence, cosine, echo, of_look in zip(
            best, cosines[0], echoes, _look_features(best), strict=True
        )
    ]


def rank(card: Card, found: Sequence[Finalist]) -> tuple[list[Ranked], float]:
    """The finalists, the best first; and the chance that the question has an answer on record."""
    shares = shares_of(card, found)
    recorded = weigh(card.recorded, question_features(found, shares))
    ranked: list[Ranked] = []
    for index in np.argsort(-shares, kind="stable"):
        (sentence, own), share = found[index], float(shares[index])
        if not any(say_the_same(sentence.quote.text, r.sentence.quote.text) for r in ranked):
            own = own | {"bias": 1.0, "recorded": recorded, "log_share": log(share + 1e-6)}
            ranked.append(Ranked(sentence, own, share, float(sigmoid(weigh(card.right, own)))))
    return ranked, float(sigmoid(recorded))


def shares_of(card: Card, found: Sequence[Finalist]) -> np.ndarray:
    return softmax([weigh(card.sentences, finalist.features) for finalist in found])


def question_features(found: Sequence[Finalist], shares: np.ndarray) -> dict[str, float]:
    """What tells whether anything is on record: the features of the likely reasons, averaged."""
    names = list(found[0].features)
    means = shares @ np.array([[own[name] for name in names] for _, own in found])
    best = {f"best_{name}": max(own[name] for _, own in found) for name in ("reason", "look")}
    return dict(zip(names, means.tolist(), strict=True)) | best | {"bias": 1.0}


def _own_features(sentence: Sentence) -> dict[str, float]:
    marks, place = sentence.marks, sentence.place
    adopted, rejected, _ = marks.outcome
    refused = float(np.tanh((rejected - adopted) / 2))
    return {
        "reason": sentence.reason,
        "window_reason": _together(marks.reason),
        "choice": float(marks.choice[place]),
        "window_choice": _together(marks.choice),
        "on_topic": float(marks.on_topic),
        "false_premise": float(marks.false_premise),
        # An opening argues for its own proposal, so it seldom says why that was turned down.
        "refused_opening": refused * (sentence.prospect.window.places[place].post == 0),
    }


def _look_features(best: Sequence[Sentence]) -> Iterator[dict[str, float]]:
    """A sentence that got no second look is taken to be as poor as the poorest that did."""
    poorest = np.min([s.look for s in best if s.look is not None], axis=0)
    looks = np.array([poorest if s.look is None else s.look for s in best])
    for sentence, look in zip(best, looks, strict=True):
        of_thread = looks[[other.thread is sentence.thread for other in best]]
        yield {
            "look": float(look[ANSWERS]),
            "look_on_topic": float(look[ON_TOPIC]),
            "thread_look": _together(of_thread[:, ANSWERS].tolist()),
            "most_look_on_topic": float(of_thread[:, ON_TOPIC].max()),
        }


def _thread_features(read: Sequence[Sentence]) -> dict[str, float]:
    windows = [sentence.marks for sentence in read if sentence.place == 0] or [read[0].marks]
    on_topic = [float(marks.on_topic) for marks in windows]
    return {
        "thread_reason": _together([sentence.reason for sentence in read]),
        "thread_choice": _together([s.marks.choice[s.place] for s in read]),
        "most_on_topic": max(on_topic),
        "mean_on_topic": sum(on_topic) / len(on_topic),
        "least_false": min(float(marks.false_premise) for marks in windows),
        "windows_read": log(len(windows)),
    }


def _together(logits: Sequence[float]) -> float:
    return float(np.logaddexp.reduce(logits))
