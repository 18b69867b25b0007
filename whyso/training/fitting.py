"""A seeded training loop that saves its place, and goes on from there when run again."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from whyso.models.weights import trained_weights

_SECONDS_BETWEEN_SAVES = 120
# The learning rate rises over this share of the steps, and then falls to zero.
_WARM_UP = 0.06


def shuffled_batches(sizes: Sequence[int], least: int, epochs: int, seed: int) -> list[list[int]]:
    """Indexes into `sizes`, in batches whose sizes add up to at least `least`."""
    shuffler = random.Random(seed)
    batches: list[list[int]] = [[]]
    for _ in range(epochs):
        for index in shuffler.sample(range(len(sizes)), len(sizes)):
            if sum(sizes[member] for member in batches[-1]) >= least:
                batches.append([])
            batches[-1].append(index)
    return batches


def fit(
    model: nn.Module,
    loss_of: Callable[[int], Tensor],
    batches: Sequence[Sequence[int]],
    *,
    rate: float,
    decay: float,
    seed: int,
    checkpoint: Path,
    on_step: Callable[[int, int], None],
    head_rate: float | None = None,
) -> None:
    """Takes one optimizer step for each batch of indexes, on the sum of their `loss_of`.

    `head_rate` is the learning rate of the part named `head`, which was not pretrained.
    """
    trained = trained_weights(model)
    rates = {name: (name.startswith("head.") and head_rate) or rate for name in trained}
    groups = [
        {"params": [trained[name] for name in trained if rates[name] == own], "peak": own}
        for own in dict.fromkeys(rates.values())
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=decay, fused=True)
    done = _restore(checkpoint, trained, optimizer) if checkpoint.exists() else 0
    saved_at = time.monotonic()
    for step in range(done, len(batches)):
        # Each step has its own seed, so that dropout is the same in a run that was resumed.
        torch.manual_seed(seed * 1_000_003 + step)
        share = (step + 1) / (len(batches) + 1)
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * min(share / _WARM_UP, (1 - share) / (1 - _WARM_UP))
        optimizer.zero_grad()
        for index in batches[step]:
            loss_of(index).backward()
        nn.utils.clip_grad_norm_(trained.values(), 1.0)
        optimizer.step()
        if step + 1 == len(batches) or time.monotonic() - saved_at > _SECONDS_BETWEEN_SAVES:
            _save(checkpoint, step + 1, trained, optimizer)
            saved_at = time.monotonic()
        on_step(step + 1, len(batches))


def save_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    """An interrupted save leaves the earlier file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    save_file({name: t.detach().cpu().contiguous() for name, t in tensors.items()}, partial)
    partial.replace(path)


def _save(
    path: Path, step: int, trained: dict[str, nn.Parameter], optimizer: torch.optim.Optimizer
) -> None:
    moments = {
        f"{name}/{kind}": value
        for name, parameter in trained.items()
        for kind, value in optimizer.state[parameter].items()
    }
    save_tensors({"step": torch.tensor(step), **trained, **moments}, path)


def _restore(path: Path, trained: dict[str, nn.Parameter], optimizer: torch.optim.Optimizer) -> int:
    saved = load_file(path)
    step = int(saved.pop("step"))
    for key, value in saved.items():
        name, _, kind = key.partition("/")
        if kind:
            optimizer.state[trained[name]][kind] = value.to(trained[name].device)
        else:
            trained[name].data.copy_(value)
    return step
