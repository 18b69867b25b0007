"""Fits what comes before the network: a hunch, for each sentence, that it is the reason."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from whyso.errors import WhysoError
from whyso.models.perceptron import Perceptron
from whyso.reader.card import Wording
from whyso.reader.selection import Prospect, columns_of
from whyso.training.fitting import shuffled_batches
from whyso.training.questions import Asked

_UNITS, _PASSES, _QUESTIONS_A_STEP, _RATE, _DECAY = 48, 6, 16, 6e-3, 0.15
_BLIND_WORTH = 2  # They are like users' questions, and there are fewer of them.
_THREAD_WORTH = 0.3  # of finding a right thread, beside finding the reason


class Puzzle(NamedTuple):
    """A question's sentences, among which at least one is its reason."""

    names: list[str]
    table: Tensor  # a row for each sentence, and a column for each name
    is_reason: Tensor
    in_right_thread: Tensor
    worth: int

    def loss(self, scores: Tensor) -> Tensor:
        """Half for finding any reason and half for finding each, as in the network's lessons."""
        chances = scores.log_softmax(0)
        reasons, thread = chances[self.is_reason], chances[self.in_right_thread].logsumexp(0)
        return -self.worth * ((reasons.logsumexp(0) + reasons.mean()) / 2 + _THREAD_WORTH * thread)


def puzzle_of(asked: Asked, prospects: Sequence[Prospect], wording: Wording) -> Puzzle | None:
    """None if search did not bring the reason."""
    if not any(asked.is_answered_in(each.window) for each in prospects):
        return None
    keys = {thread.key for thread in asked.threads}
    right = (
        (each.window.thread.key in keys, each.window, place)
        for each in prospects
        for place in range(len(each.window.places))
    )
    labels = torch.tensor([(own and w.quotes[at].id in asked.reasons, own) for own, w, at in right])
    columns = columns_of(asked.question, prospects, wording)
    table = torch.from_numpy(np.column_stack(list(columns.values())))
    worth = _BLIND_WORTH if asked.kind == "blind" else 1
    return Puzzle(list(columns), table, labels[:, 0], labels[:, 1], worth)


def fit_hunches(puzzles: Sequence[Puzzle], seed: int) -> Perceptron:
    if not puzzles:
        raise WhysoError("there are too few labelled questions to fit any weights on")
    torch.manual_seed(seed)
    names = puzzles[0].names
    spread, mean = torch.std_mean(torch.cat([puzzle.table for puzzle in puzzles[::4]]), dim=0)
    spread[spread < 1e-4] = torch.inf  # A feature that never varies gets no weight.
    inputs, outputs = nn.Linear(len(names), 1 + _UNITS), nn.Linear(_UNITS, 1, bias=False)
    batches = shuffled_batches([1] * len(puzzles), _QUESTIONS_A_STEP, _PASSES, seed)
    optimizer = torch.optim.AdamW([*inputs.parameters(), outputs.weight], weight_decay=_DECAY)
    for step, batch in enumerate(batches):
        optimizer.param_groups[0]["lr"] = _RATE * (1 - step / len(batches))
        own = [puzzles[index] for index in batch]
        sums = inputs((torch.cat([puzzle.table for puzzle in own]) - mean) / spread)
        scores = sums[:, 0] + outputs(sums[:, 1:].relu())[:, 0]
        parts = scores.split([len(puzzle.table) for puzzle in own])
        optimizer.zero_grad()
        torch.stack(list(map(Puzzle.loss, own, parts))).mean().backward()
        optimizer.step()
    weights = (inputs.weight / spread).double()
    biases = inputs.bias - weights @ mean.double()
    return Perceptron(
        inputs=dict(zip(names, weights.T.round(decimals=3).tolist(), strict=True)),
        biases=biases[1:].round(decimals=3).tolist(),
        outputs=outputs.weight[0].double().round(decimals=3).tolist(),
    )
