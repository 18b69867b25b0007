"""What is said beside a reason: the option, its outcome, and the sentence that it leans on."""

from collections.abc import Sequence
from math import log
from typing import Literal

import numpy as np

from whyso.models.linear import sigmoid, softmax, weigh
from whyso.reader.card import Card
from whyso.reader.marks import OUTCOMES
from whyso.reader.second_look import LEANS
from whyso.reader.sentences import Sentence
from whyso.records import Outcome, Quote
from whyso.text.words import words

_LEANS = 0.4  # below a half, since a sentence too many does less harm than one too few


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
    log_odds = sum(card.leaning.get(name, 0) * value for name, value in features)
    if sentence.look is not None:
        log_odds = (log_odds + float(sentence.look[LEANS])) / 2
    return bool(sigmoid(log_odds) >= _LEANS)


def outcome_features(own: Sequence[Sentence]) -> dict[str, float]:
    """What the network made of the outcome where it found reasons, and how the thread ended."""
    thread = own[0].thread
    chances = np.array([softmax(sentence.marks.outcome) for sentence in own])
    shares = softmax([sentence.reason / 2 for sentence in own])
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
