"""Train a miner: LoRA and one set of heads together, then more heads on the frozen encoder."""

import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from whyso.errors import ModelError
from whyso.miner.card import WEIGHTS, Card, PaperRecipe, Recipe
from whyso.miner.discussion import Discussion
from whyso.miner.heads import Heads
from whyso.miner.labels import LabelledThread
from whyso.miner.miner import Network
from whyso.miner.targets import make_targets, thread_loss
from whyso.models.devices import best_device
from whyso.models.fitting import fit, save_tensors, shuffled_batches, trained_weights
from whyso.progress import Reporter

_SENTENCES_A_STEP = 24
_SENTENCES_A_HEAD_STEP = 120
_HEAD_DROPOUT = 0.25
_LOSS_SCALE = 1 / 40


def train_miner(
    labelled: Sequence[LabelledThread], folder: Path, recipe: Recipe, reporter: Reporter
) -> Card:
    """Writes a miner to `folder`. Run again with the same data and recipe, it goes on."""
    labelled, device = worth_training_on(labelled), best_device()
    torch.manual_seed(recipe.seed)
    network = Network(recipe, reporter).to(device)
    encoder = network.encoder
    discussions = [Discussion(each.thread) for each in labelled]
    windows = [encoder.windows(discussion) for discussion in discussions]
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
        encoded = {}
        for index, discussion in enumerate(discussions):
            with torch.no_grad():
                encoded[str(index)] = network.vectors(discussion)
            reporter.step("Encoding the threads", index + 1, len(windows))
        save_tensors(encoded, kept)
    vectors = load_file(kept, device=str(device))

    def head_loss(heads: Heads, index: int) -> Tensor:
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


def worth_training_on(labelled: Sequence[LabelledThread]) -> list[LabelledThread]:
    if not any(each.solutions for each in labelled):
        raise ModelError("there is nothing to train on: no labelled thread has a solution")
    return [each for each in labelled if each.thread.sentences()]


def save_miner(network: nn.Module, card: Card, folder: Path) -> Card:
    weights = trained_weights(network)
    save_tensors({name: value.half() for name, value in weights.items()}, folder / WEIGHTS)
    card.save(folder)
    return card


def checkpoint_folder(
    folder: Path, labelled: Sequence[LabelledThread], recipe: Recipe | PaperRecipe
) -> Path:
    """Named for what the encoder learns from, so that other data never resumes this run."""
    digest = hashlib.sha256(recipe.model_dump_json(exclude={"heads", "head_epochs"}).encode())
    for each in labelled:
        groups = [each.problem, frozenset(quote.id for quote in each.thread.sentences())]
        for solution in each.solutions:
            groups += [solution.sentences | {solution.outcome}, solution.outcome_sentences]
            groups += [argument.sentences | {argument.stance} for argument in solution.arguments]
        digest.update(repr([sorted(group) for group in groups]).encode())
    return folder / "checkpoints" / digest.hexdigest()[:12]
