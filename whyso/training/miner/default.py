"""Train the default miner: the encoder's adapter with one set of heads, then the other heads."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from whyso.miner.card import Card, Recipe
from whyso.miner.discussion import Discussion
from whyso.miner.meanings import Meanings
from whyso.miner.windows import windows_of
from whyso.models.devices import best_device
from whyso.progress import Reporter
from whyso.settings import load_settings
from whyso.training.fitting import fit, save_tensors, shuffled_batches
from whyso.training.miner.labels import LabelledThread
from whyso.training.miner.network import Network, TorchHeads
from whyso.training.miner.saving import checkpoint_folder, save_miner
from whyso.training.miner.targets import make_targets, thread_loss

_SENTENCES_A_STEP = 24
_SENTENCES_A_HEAD_STEP = 120
_HEAD_DROPOUT = 0.25
_LOSS_SCALE = 1 / 40


def train_default_miner(
    labelled: Sequence[LabelledThread], folder: Path, recipe: Recipe, reporter: Reporter
) -> Card:
    """Writes a miner to `folder`. Run again with the same data and recipe, it goes on."""
    device = best_device()
    torch.manual_seed(recipe.seed)
    network = Network(recipe, reporter).to(device)
    encoder = network.encoder
    discussions = [Discussion(each.thread) for each in labelled]
    windows = [windows_of(discussion, encoder.tokenizer) for discussion in discussions]
    targets = [make_targets(*both).to(device) for both in zip(labelled, discussions, strict=True)]
    sizes = [len(discussion) for discussion in discussions]
    checkpoints = checkpoint_folder(folder, labelled, recipe)

    guide, *others = network.all_heads()
    fit(
        nn.ModuleDict({"encoder": encoder, "heads": guide}),
        lambda i: thread_loss(guide, encoder(windows[i]), targets[i]) * _LOSS_SCALE,
        shuffled_batches(sizes, _SENTENCES_A_STEP, recipe.epochs, recipe.seed),
        rate=1e-3,
        decay=0.01,
        seed=recipe.seed,
        checkpoint=checkpoints / "encoder.safetensors",
        on_step=partial(reporter.step, "Tuning the encoder"),
    )

    kept = checkpoints / "vectors.safetensors"
    if not kept.exists():
        encoded, meanings = {}, Meanings(recipe.embedder, load_settings(), reporter)
        for index, discussion in enumerate(discussions):
            meant = torch.from_numpy(meanings.vectors(discussion))
            with torch.no_grad():
                encoded[str(index)] = torch.hstack([encoder(windows[index]).cpu(), meant])
            reporter.step("Encoding the threads", index + 1, len(windows))
        save_tensors(encoded, kept)
    vectors = load_file(kept, device=str(device))

    def head_loss(heads: TorchHeads, index: int) -> Tensor:
        return thread_loss(heads, vectors[str(index)], targets[index]) * _LOSS_SCALE

    for number, heads in enumerate(others, 1):
        heads.dropout.p = _HEAD_DROPOUT
        seed = recipe.seed + number
        fit(
            heads,
            partial(head_loss, heads),
            shuffled_batches(sizes, _SENTENCES_A_HEAD_STEP, recipe.head_epochs, seed),
            rate=1.5e-3,
            decay=0.1,
            seed=seed,
            checkpoint=checkpoints / f"heads-{number}-of-{recipe.head_epochs}-epochs.safetensors",
            on_step=partial(reporter.step, f"Training heads {number} of {len(others)}"),
        )
    return save_miner(network, Card(recipe=recipe, threads=len(labelled)), folder)
