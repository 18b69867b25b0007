"""Lessons for the second look: a question's reasons, against the sentences that most seem to be."""

import random
from collections.abc import Iterable, Iterator, Sequence
from math import exp
from typing import NamedTuple

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from whyso.reader.closeups import Closeup, closeups_of
from whyso.reader.second_look import ANSWERS, LEANS, ON_TOPIC
from whyso.training.questions import LABELLED_SENTENCES, Asked

_RIVALS = 24  # the sentences with the best hunches
_RIGHT, _WRONG = 2, 3  # that are drawn for a lesson
# Rivals are drawn by their hunches, so what the hunches know helps little, and the network has to
# learn the rest.
_BY_HUNCH = 0.8
_GRADED_WORTH = 2  # An ungraded rival may be a reason that the labels missed.
_UNSEEN_WORTH = 0.25  # of a reason that is not among the rivals, and so is seldom looked at
# What each counts for, beside putting a reason before its rivals.
_ALONE, _ON_TOPIC, _LEANS = 0.7, 0.3, 0.1


class LookExample(NamedTuple):
    """The close-ups to draw from, each with its weight."""

    asked: Asked
    right: list[tuple[Closeup, float]]
    wrong: list[tuple[Closeup, float]]


class LookLesson(NamedTuple):
    asked: Asked
    question: str
    right: list[Closeup]
    wrong: list[Closeup]

    @property
    def closeups(self) -> list[Closeup]:
        return [*self.right, *self.wrong]


def hunches_for(asked: Asked) -> Iterator[tuple[float, Closeup]]:
    for window, _, signs in asked.brought:
        for hunch, place in zip(signs["hunch"].tolist(), window.places, strict=True):
            yield hunch, Closeup(window.thread, place)


def look_example(asked: Asked, hunches: Iterable[tuple[float, Closeup]]) -> LookExample:
    best = sorted(hunches, key=lambda each: -each[0])[:_RIVALS]
    rivals = [(hunch, closeup, closeup.quote) for hunch, closeup in best]
    seen = {quote.id for *_, quote in rivals}
    own = {each.quote.id: each for thread in asked.threads for each in closeups_of(thread)}
    right = [
        (own[id], (1 if id in seen else _UNSEEN_WORTH) / (rank + 1))
        for rank, id in enumerate(asked.reasons)
        if id in own
    ]
    graded = {id for _, id in asked.mistakes}
    unread = {quote.id for t in asked.threads for quote in t.sentences()[LABELLED_SENTENCES:]}
    spared = asked.doubtful | (unread - graded)
    said = {closeup.quote.text for closeup, _ in right}
    wrong = []
    for hunch, closeup, quote in rivals:
        if quote.id not in spared and quote.text not in said:
            worth = _GRADED_WORTH if quote.id in graded else 1
            wrong.append((closeup, worth * exp(_BY_HUNCH * hunch)))
            said.add(quote.text)
    return LookExample(asked, right, wrong)


def draw_look_lesson(example: LookExample, shuffler: random.Random) -> LookLesson:
    def drawn(pool: Sequence[tuple[Closeup, float]], count: int) -> list[Closeup]:
        raced = sorted(pool, key=lambda each: shuffler.expovariate(1) / (each[1] + 1e-9))
        return [closeup for closeup, _ in raced[:count]]

    asked, right, wrong = example
    return LookLesson(
        asked, shuffler.choice(asked.forms), drawn(right, _RIGHT), drawn(wrong, _WRONG)
    )


def look_loss(lesson: LookLesson, looks: Tensor) -> Tensor:
    """`looks` has a row for each of the lesson's close-ups."""

    def yes_or_no(logits: Tensor, answers: list[bool]) -> Tensor:
        return binary_cross_entropy_with_logits(logits, logits.new_tensor(answers))

    asked, count = lesson.asked, len(lesson.right)
    answers = looks[:, ANSWERS]
    loss = _ALONE * yes_or_no(answers, [at < count for at in range(len(looks))])
    if lesson.right:
        loss += softplus(answers[count:].logsumexp(0) - answers[:count]).mean()
        keys = {thread.key for thread in asked.threads}
        is_own = [closeup.thread.key in keys for closeup in lesson.closeups]
        loss += _ON_TOPIC * yes_or_no(looks[:, ON_TOPIC], is_own)
    ids = [closeup.quote.id for closeup in lesson.closeups]
    if known := [at for at, id in enumerate(ids) if id in asked.leans]:
        loss += _LEANS * yes_or_no(looks[known, LEANS], [asked.leans[ids[at]] for at in known])
    return loss
