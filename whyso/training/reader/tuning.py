"""One round of tuning the reader's network."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from peft.helpers import disable_input_dtype_casting
from tokenizers import Tokenizer

from whyso.models.devices import best_device, has_bfloat16, mixed_precision
from whyso.reader.network import Network
from whyso.reader.windows import tokens_of
from whyso.training.fitting import fit, shuffled_batches
from whyso.training.reader.lessons import Example, draw_lesson, loss_of

_LESSONS_A_STEP = 8


def tune(
    network: Network,
    tokenizer: Tokenizer,
    examples: Sequence[Example],
    *,
    rate: float,
    seed: int,
    checkpoint: Path,
    on_step: Callable[[int, int], None],
) -> None:
    """One lesson from each example. Run again, it goes on from the checkpoint."""
    device, shuffler = best_device(), random.Random(seed)
    lessons = [lesson for e in examples if (lesson := draw_lesson(e, shuffler)).windows]
    if not lessons:
        return
    network.to(device).eval()
    if has_bfloat16(device):
        # Autocast would convert the frozen weights again for every lesson.
        for parameter in network.encoder.get_base_model().encoder.parameters():
            if not parameter.requires_grad and parameter.dim() > 1:
                parameter.data = parameter.data.bfloat16()

    def loss_of_lesson(index: int) -> torch.Tensor:
        lesson = lessons[index]
        with mixed_precision(device), disable_input_dtype_casting(network.encoder):
            marks = network(tokens_of(tokenizer, lesson.question, lesson.windows))
        return loss_of(lesson, marks) / _LESSONS_A_STEP

    fit(
        network,
        loss_of_lesson,
        shuffled_batches([1] * len(lessons), _LESSONS_A_STEP, 1, seed),
        rate=rate,
        decay=0.01,
        seed=seed,
        checkpoint=checkpoint,
        on_step=on_step,
    )
