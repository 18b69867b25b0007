"""Tunes the second look, on the sentences that the first stage brings for each question."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch

from whyso.evals.results import digest
from whyso.models.devices import best_device, mixed_precision
from whyso.models.downloads import loading, model_folder
from whyso.models.weights import trained_weights
from whyso.progress import Reporter
from whyso.reader.card import LOOK_WEIGHTS, Recipe
from whyso.reader.closeups import closeup_tokens
from whyso.reader.windows import open_tokenizer
from whyso.training.fitting import fit, save_tensors, shuffled_batches
from whyso.training.questions import Asked
from whyso.training.reader.look_lessons import (
    draw_look_lesson,
    hunches_for,
    look_example,
    look_loss,
)
from whyso.training.reader.look_network import LookNetwork

_LESSONS_A_STEP, _RATE, _HEAD_RATE = 8, 1e-3, 3e-4
_BLIND_WORTH = 2  # lessons a pass. They are like users' questions, and there are fewer of them.


def tune_second_look(
    questions: Sequence[Asked], recipe: Recipe, out: Path, reporter: Reporter
) -> None:
    """Each pass draws other sentences. Run again, it goes on from its checkpoint."""
    shuffler, device = random.Random(recipe.seed), best_device()
    # Some other thread may answer an unexplained question, so no rival is known to be wrong.
    examples = (look_example(a, hunches_for(a)) for a in questions if a.kind != "unexplained")
    lessons = [
        draw_look_lesson(example, shuffler)
        for example in examples
        if example.wrong
        for _ in range(recipe.look_passes)
        for _ in range(_BLIND_WORTH if example.asked.kind == "blind" and example.right else 1)
    ]
    base = model_folder(recipe.look_base, reporter)
    torch.manual_seed(recipe.seed)
    with loading(recipe.look_base):
        network = LookNetwork(base, recipe.look_rank, recipe.look_layers).to(device).eval()
        tokenizer = open_tokenizer(base)

    def loss_of_lesson(index: int) -> torch.Tensor:
        lesson = lessons[index]
        with mixed_precision(device):
            looks = network(closeup_tokens(tokenizer, lesson.question, lesson.closeups))
        return look_loss(lesson, looks) / _LESSONS_A_STEP

    # A checkpoint of another recipe, or of other labels, must not be resumed.
    taught = [[each.question, [c.quote.id for c in each.closeups]] for each in lessons]
    fit(
        network,
        loss_of_lesson,
        shuffled_batches([1] * len(lessons), _LESSONS_A_STEP, 1, recipe.seed),
        rate=_RATE,
        head_rate=_HEAD_RATE,
        decay=0.01,
        seed=recipe.seed,
        checkpoint=out / "checkpoints" / f"{digest([recipe.model_dump(), taught])}.safetensors",
        on_step=partial(reporter.step, "Tuning the second look"),
    )
    weights = {name: tensor.half() for name, tensor in trained_weights(network).items()}
    save_tensors(weights, out / LOOK_WEIGHTS)
