"""Tunes the embedder to put the forms of one question together, apart from its neighbours."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import torch
from peft.helpers import disable_input_dtype_casting
from torch.nn.functional import cross_entropy, normalize

from whyso.evals.questions import QuestionedThread
from whyso.models.devices import best_device, mixed_precision
from whyso.progress import Reporter
from whyso.training.embedder_tuning import tune, untuned
from whyso.training.reader.own_labels import own_question_rows

_EPOCHS, _BATCH, _RATE, _TOKENS = 2, 64, 3e-3, 32
_SHARPNESS = 20  # turns cosines into log odds

Forms = tuple[str, ...]  # the short one and the long one


def batches_of(rows: Sequence[QuestionedThread], held_out: Collection[str]) -> list[list[Forms]]:
    """Of the labelled and the model-written questions, less the labelled threads of `held_out`."""
    corpora: dict[str, dict[str, list[Forms]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        corpora[row.corpus][row.thread] += [(each.short, each.long) for each in row.questions]
    for own in own_question_rows():
        if own.corpus in corpora and len(own.forms) > 1:
            corpora[own.corpus][own.thread].append(own.forms[:2])
    for row in rows:
        if row.corpus in held_out:
            corpora[row.corpus].pop(row.thread, None)
    draw, batches = random.Random(0), []
    for _ in range(_EPOCHS):
        epoch = [b for threads in corpora.values() for b in _cut([*threads.values()], draw)]
        batches += draw.sample(epoch, len(epoch))
    return batches


def tune_embedder(batches: Sequence[Sequence[Forms]], file: Path, reporter: Reporter) -> None:
    """Each form must pick its partner out of its batch. Run again, it goes on where it was."""
    device = best_device()
    tokenizer, network = untuned(device, reporter)
    network.head.requires_grad_(False)

    def vectors_of(texts: Sequence[str]) -> torch.Tensor:
        tokens = tokenizer(
            list(texts), padding=True, truncation=True, max_length=_TOKENS, return_tensors="pt"
        ).to(device)
        with mixed_precision(device), disable_input_dtype_casting(network.encoder):
            return normalize(network.means(tokens.input_ids, tokens.attention_mask))

    def loss_of(index: int) -> torch.Tensor:
        short, long = map(vectors_of, zip(*batches[index], strict=True))
        odds, partners = _SHARPNESS * short @ long.T, torch.arange(len(short), device=device)
        return cross_entropy(odds, partners) + cross_entropy(odds.T, partners)

    tune(network, loss_of, len(batches), _RATE, file, reporter)


def _cut(threads: list[list[Forms]], draw: random.Random) -> Iterator[list[Forms]]:
    """A thread's questions stay side by side, since they are the hardest to tell apart."""
    questions = [forms for thread in draw.sample(threads, len(threads)) for forms in thread]
    return (questions[at : at + _BATCH] for at in range(0, len(questions), _BATCH))
