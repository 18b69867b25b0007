"""A lesson is one question with a few windows, and the loss says how well they were marked."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from whyso.reader.marks import OUTCOMES, Marks
from whyso.reader.windows import Window
from whyso.records import Outcome

# What each of the lesser marks counts for, beside finding the reason.
_CHOICE, _AGAINST, _LEANS, _ON_TOPIC, _PREMISE, _OUTCOME = 0.2, 0.1, 0.3, 0.4, 0.6, 0.5


@dataclass
class Example:
    """A labelled question. Sentences are named by their Quote ids."""

    forms: tuple[str, ...]  # ways to ask it
    threads: frozenset[str]  # the keys of those that answer it, or that it was written about
    reasons: list[str] = field(default_factory=list)  # the best first; none if unanswerable
    choice: frozenset[str] | None = None  # None where this was not labelled
    against: frozenset[str] = frozenset()
    outcome: Outcome | None = None
    false_premise: bool = False
    is_blind: bool = False  # written before any thread was seen, so its premise holds
    doubtful: frozenset[str] = frozenset()  # taught neither as right nor as wrong
    leans: dict[str, bool] = field(default_factory=dict)
    # Windows to draw from, the likeliest first: with a reason, and without one.
    right: list[Window] = field(default_factory=list)
    wrong: list[list[Window]] = field(default_factory=list)  # one is drawn from each list


class Lesson(NamedTuple):
    example: Example
    question: str
    windows: list[Window]


def draw_lesson(example: Example, shuffler: random.Random) -> Lesson:
    windows: list[Window] = []
    for pool in (example.right, *example.wrong):
        drawn = [window.quotes[0] for window in windows]
        if left := [window for window in pool if window.quotes[0] not in drawn]:
            weights = [1 / (rank + 1) for rank in range(len(left))]
            windows += shuffler.choices(left, weights)
    return Lesson(example, shuffler.choice(example.forms), windows)


def loss_of(lesson: Lesson, marks: Sequence[Marks]) -> Tensor:
    example = lesson.example
    ids = [quote.id for window in lesson.windows for quote in window.quotes]
    loss = _reason_loss(example, ids, torch.cat([each.reason for each in marks]))
    is_own = [window.thread.key in example.threads for window in lesson.windows]
    own = [each for each, belongs in zip(marks, is_own, strict=True) if belongs]

    if example.reasons:
        loss += _ON_TOPIC * _yes_or_no([each.on_topic for each in marks], is_own)
    if example.reasons or example.false_premise or example.is_blind:
        # From every window, since the one that is read in use may be from another thread.
        falsity = [example.false_premise] * len(marks)
        loss += _PREMISE * _yes_or_no([each.false_premise for each in marks], falsity)
    if example.outcome and own:
        outcome = torch.stack([each.outcome for each in own]).log_softmax(1).mean(0)
        loss -= _OUTCOME * outcome[OUTCOMES.index(example.outcome)]
    if example.choice is not None:
        choice = torch.cat([each.choice for each in marks])
        against = torch.cat([each.against for each in marks])
        loss += _CHOICE * _among(choice, [id in example.choice for id in ids])
        loss += _AGAINST * _among(against, [id in example.against for id in ids])
    leans = zip(ids, torch.cat([each.leans for each in marks]), strict=True)
    if known := {id: logit for id, logit in leans if id in example.leans}:
        loss += _LEANS * _yes_or_no(list(known.values()), [example.leans[id] for id in known])
    return loss


def _reason_loss(example: Example, ids: list[str], logits: Tensor) -> Tensor:
    """Half for finding any reason, and half for finding each, the better ones above all."""
    doubtful = torch.tensor([id in example.doubtful for id in ids], device=logits.device)
    chances = _with_none(logits.masked_fill(doubtful, -torch.inf))
    found = [index for index, id in enumerate(ids) if id in example.reasons]
    if not found:
        return -chances[-1]
    shares = logits.new_tensor([1 / (example.reasons.index(ids[index]) + 1) for index in found])
    return -(chances[found].logsumexp(0) + chances[found] @ shares / shares.sum()) / 2


def _among(logits: Tensor, right: list[bool]) -> Tensor:
    """The loss of picking one right sentence, or "none" where none is right."""
    return -_with_none(logits)[[*right, not any(right)]].logsumexp(0)


def _with_none(logits: Tensor) -> Tensor:
    """Log chances of each sentence and, last, of "none of these", whose logit is always 0."""
    return torch.cat([logits, logits.new_zeros(1)]).log_softmax(0)


def _yes_or_no(logits: list[Tensor], answers: list[bool]) -> Tensor:
    return binary_cross_entropy_with_logits(torch.stack(logits), logits[0].new_tensor(answers))
