"""Teach the reranker to prefer the text that gives a reason over text that echoes the question."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from peft import get_peft_model_state_dict
from transformers import AutoTokenizer

from whyso.models.conversion import tunable_reranker
from whyso.models.devices import best_device, mixed_precision
from whyso.models.downloads import loading, model_folder
from whyso.models.encoders import TOKENS
from whyso.progress import Reporter
from whyso.settings import RERANKER
from whyso.training.fitting import fit, save_tensors, shuffled_batches

_CONTESTS_A_STEP = 6
_ALONE_WEIGHT = 0.3


class Contest(NamedTuple):
    question: str
    right: str
    wrong: list[str]


def train_reranker(contests: Sequence[Contest], out: Path, seed: int, reporter: Reporter) -> None:
    base, device = model_folder(RERANKER, reporter), best_device()
    torch.manual_seed(seed)
    with loading(RERANKER):
        tokenizer, model = AutoTokenizer.from_pretrained(base), tunable_reranker(base)
    model.to(device).eval()

    def loss_of(index: int) -> torch.Tensor:
        question, right, wrong = contests[index]
        pairs = [(question, text) for text in (right, *wrong)]
        inputs = tokenizer(
            pairs, padding=True, truncation=True, max_length=TOKENS, return_tensors="pt"
        )
        with mixed_precision(device):
            logits = model(**inputs.to(device)).logits[:, 0].float()
        # Winning ranks the texts; judging each alone makes a logit mean the same for any question.
        alone = torch.nn.functional.softplus(torch.stack([-logits[0], logits[1:].max()])).sum()
        loss: torch.Tensor = -logits.log_softmax(0)[0] + _ALONE_WEIGHT * alone
        return loss / _CONTESTS_A_STEP

    fit(
        model,
        loss_of,
        shuffled_batches([1] * len(contests), _CONTESTS_A_STEP, 1, seed),
        rate=6e-4,
        decay=0.01,
        seed=seed,
        checkpoint=out.parent / "checkpoints" / f"reranker-{len(contests)}-{seed}.safetensors",
        on_step=partial(reporter.step, "Tuning the reranker"),
    )
    save_tensors({name: t.half() for name, t in get_peft_model_state_dict(model).items()}, out)
