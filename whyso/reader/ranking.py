"""The last stage of reading: the network's marks are weighed with what search and the record know.

The features are made here. Their weights are in the reader's card.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log, log1p
from typing import Literal, NamedTuple

import numpy as np

from whyso.models.encoders import Embedder
from whyso.models.linear import softmax, weigh
from whyso.reader.card import Card
from whyso.reader.marks import OUTCOMES, Marks
from whyso.reader.orders import planted_among
from whyso.reader.selection import Prospect
from whyso.records import Outcome, Quote, Thread
from whyso.text.words import say_the_same, words

_FINALISTS = 30
_HUNCH = 0.7  # how much the first stage counts in choosing the finalists
_LEANS = 0.4  # below a half, since a sentence too many does less harm than one too few


class Sentence(NamedTuple):
    """A sentence that the network has read."""

    quote: Quote
    prospect: Prospect
    marks: Marks
    place: int  # in its window

    @property
    def thread(self) -> Thread:
        return self.prospect.window.thread

    @property
    def signs(self) -> dict[str, float]:
        return {name: float(column[self.place]) for name, column in self.prospect.signs.items()}


class Finalist(NamedTuple):
    sentence: Sentence
    features: dict[str, float]


class Ranked(NamedTuple):
    sentence: Sentence
    features: dict[str, float]
    share: float  # the chance that it is the best reason, if any finalist is
    right: float  # the chance that it really answers the question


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


def promise_of(sentence: Sentence) -> float:
    return _reason(sentence) + _HUNCH * float(sentence.prospect.signs["hunch"][sentence.place])


def finalists(question: str, read: Sequence[Sentence], embedder: Embedder) -> list[Finalist]:
    """The sentences that may be the reason. One that was said twice is kept once."""
    by_thread: dict[int, list[Sentence]] = defaultdict(list)
    for sentence in read:
        by_thread[id(sentence.thread)].append(sentence)
    of_thread = {key: _thread_features(own) for key, own in by_thread.items()}
    distinct: dict[str, Sentence] = {}
    for s in sorted(read, key=promise_of, reverse=True):
        distinct.setdefault(s.quote.text, s)
    best = list(distinct.values())[:_FINALISTS]
    if not best:
        return []
    vectors = embedder.embed([question, *(s.prospect.window.texts[s.place] for s in best)])
    cosines = np.einsum("ih,jh->ij", vectors, vectors[1:])
    # A real reason tends to be given more than once, in other words.
    shares = softmax([_reason(sentence) for sentence in best])
    echoes = (cosines[1:] * (1 - np.eye(len(best)))) @ shares / np.maximum(1 - shares, 0.05)
    posts = {key: Counter(p.author for p in own[0].thread.posts) for key, own in by_thread.items()}
    return [
        Finalist(
            sentence,
            sentence.prospect.features
            | sentence.signs
            | of_thread[id(sentence.thread)]
            | _own_features(sentence)
            | {
                "sentence_cosine": float(cosine),
                "echo": float(echo),
                "author_posts": log1p(posts[id(sentence.thread)][sentence.quote.author]),
            },
        )
        for sentence, cosine, echo in zip(best, cosines[0], echoes, strict=True)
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
            ranked.append(Ranked(sentence, own, share, _chance(weigh(card.right, own))))
    return ranked, _chance(recorded)


def shares_of(card: Card, found: Sequence[Finalist]) -> np.ndarray:
    return softmax([weigh(card.sentences, finalist.features) for finalist in found])


def best_marked(
    read: Sequence[Sentence], mark: Literal["choice", "against"]
) -> tuple[Quote, float]:
    """The sentence that best has this mark, with its chance beside the others and "none"."""
    chances = softmax([*(getattr(s.marks, mark)[s.place] for s in read), 0])[:-1]
    return read[int(chances.argmax())].quote, float(chances.max())


def likeliest_outcome(card: Card, read: Sequence[Sentence]) -> tuple[Outcome, float]:
    """Adopted or rejected, with its chance. `read` is all from one thread."""
    features = outcome_features(read)
    chances = softmax([weigh(card.outcomes[outcome], features) for outcome in OUTCOMES])[:2]
    return OUTCOMES[int(chances.argmax())], float(chances.max())


def leaning_features(sentence: Sentence) -> dict[str, float]:
    """What tells whether it needs the sentence before it: its mark, and how it opens."""
    opening = words(sentence.quote.text)[:3]
    phrases = [" ".join(["^", *opening[:count]]) for count in (1, 2)] + opening[1:]
    own = {"<bias>": 1.0, "<mark>": float(sentence.marks.leans[sentence.place])}
    return own | {"<length>": log(len(sentence.quote.text))} | dict.fromkeys(phrases, 1.0)


def leans_back(card: Card, sentence: Sentence) -> bool:
    features = leaning_features(sentence).items()
    return _chance(sum(card.leaning.get(name, 0) * value for name, value in features)) >= _LEANS


def question_features(found: Sequence[Finalist], shares: np.ndarray) -> dict[str, float]:
    """What tells whether anything is on record: the features of the likely reasons, averaged."""
    names = list(found[0].features)
    means = shares @ np.array([[own[name] for name in names] for _, own in found])
    best = max(own["reason"] for _, own in found)
    return dict(zip(names, means.tolist(), strict=True)) | {"bias": 1.0, "best_reason": best}


def outcome_features(own: Sequence[Sentence]) -> dict[str, float]:
    """What the network made of the outcome where it found reasons, and how the thread ended."""
    thread = own[0].thread
    chances = np.array([softmax(sentence.marks.outcome) for sentence in own])
    shares = softmax([_reason(sentence) / 2 for sentence in own])
    adopted, rejected, unsettled = np.log(shares @ chances + 1e-4).tolist()
    # Whether the question is why something was done, or why it was not.
    side = float(np.tanh((adopted - rejected) / 2))
    features = dict(zip(OUTCOMES, (adopted, rejected, unsettled), strict=True))
    features |= {"bias": 1.0, "side": side, "length": log(len(thread.posts)) / 2}
    endings = {
        "done": thread.ending == "done",
        "merged": thread.ending == "done" and thread.kind == "pull",
        "dropped": thread.ending == "dropped",
        "continued": bool(thread.continued_in),
        "still_open": thread.ending == "open" and not thread.is_open_ended,
        "mail": thread.is_open_ended,
    }
    for name, is_so in endings.items():
        features |= {name: float(is_so), f"{name}_side": is_so * side}
    return features


def _own_features(sentence: Sentence) -> dict[str, float]:
    marks, place = sentence.marks, sentence.place
    adopted, rejected, _ = marks.outcome
    refused = float(np.tanh((rejected - adopted) / 2))
    return {
        "reason": _reason(sentence),
        "window_reason": _together(marks.reason),
        "choice": float(marks.choice[place]),
        "window_choice": _together(marks.choice),
        "on_topic": float(marks.on_topic),
        "false_premise": float(marks.false_premise),
        # An opening argues for its own proposal, so it seldom says why that was turned down.
        "refused_opening": refused * (sentence.prospect.window.places[place].post == 0),
    }


def _thread_features(read: Sequence[Sentence]) -> dict[str, float]:
    windows = [sentence.marks for sentence in read if sentence.place == 0] or [read[0].marks]
    on_topic = [float(marks.on_topic) for marks in windows]
    return {
        "thread_reason": _together([_reason(sentence) for sentence in read]),
        "thread_choice": _together([s.marks.choice[s.place] for s in read]),
        "most_on_topic": max(on_topic),
        "mean_on_topic": sum(on_topic) / len(on_topic),
        "least_false": min(float(marks.false_premise) for marks in windows),
        "windows_read": log(len(windows)),
    }


def latecomers(thread: Thread) -> set[str]:
    """Whoever first spoke on a later day than the change went in."""
    if thread.ending != "done" or not thread.closed:
        return set()
    in_time = [post for post in thread.posts if (post.date or "")[:10] <= thread.closed[:10]]
    return {p.author for p in thread.posts} - {p.author for p in [thread.posts[0], *in_time]}


def _reason(sentence: Sentence) -> float:
    return float(sentence.marks.reason[sentence.place])


def _together(logits: Sequence[float]) -> float:
    return float(np.logaddexp.reduce(logits))


def _chance(log_odds: float) -> float:
    return float(softmax([log_odds, 0])[0])
