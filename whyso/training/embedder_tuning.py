"""What the two tunings of the embedder share: for spotting rules, and for comparing questions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer

from whyso.agents.rules.network import Network
from whyso.models.downloads import loading, model_folder
from whyso.models.weights import trained_weights
from whyso.progress import Reporter
from whyso.settings import EMBEDDER
from whyso.training.fitting import fit, save_tensors


def untuned(device: torch.device, reporter: Reporter) -> tuple[Any, Network]:
    """The embedder's tokenizer, and its network with a new adapter, seeded."""
    torch.manual_seed(0)
    base = model_folder(EMBEDDER, reporter)
    with loading(EMBEDDER):
        return AutoTokenizer.from_pretrained(base), Network(base).to(device).eval()


def tune(
    network: Network,
    loss_of: Callable[[int], torch.Tensor],
    steps: int,
    rate: float,
    file: Path,
    reporter: Reporter,
) -> None:
    """Writes the tuned weights to `file`. Run again, it goes on from its checkpoint."""
    checkpoint = file.with_stem(f"{file.stem}-checkpoint")
    fit(
        network,
        loss_of,
        [[index] for index in range(steps)],
        rate=rate,
        decay=0.01,
        seed=0,
        checkpoint=checkpoint,
        on_step=partial(reporter.step, "Training"),
    )
    save_tensors({name: w.half() for name, w in trained_weights(network).items()}, file)
    checkpoint.unlink(missing_ok=True)
