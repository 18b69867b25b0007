"""What training writes to a miner's folder: checkpoints on the way, and then the miner."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from torch import nn

from whyso.miner.card import WEIGHTS, Card, PaperRecipe, Recipe
from whyso.models.weights import trained_weights
from whyso.training.fitting import save_tensors
from whyso.training.miner.labels import LabelledThread


def save_miner(network: nn.Module, card: Card, folder: Path) -> Card:
    weights = trained_weights(network)
    save_tensors({name: value.half() for name, value in weights.items()}, folder / WEIGHTS)
    card.save(folder)
    return card


def checkpoint_folder(
    folder: Path, labelled: Sequence[LabelledThread], recipe: Recipe | PaperRecipe
) -> Path:
    """Its name is a hash of the recipe and the labels, so only the same run resumes from it."""
    digest = hashlib.sha256(recipe.model_dump_json(exclude={"heads", "head_epochs"}).encode())
    for each in labelled:
        groups = [each.problem, frozenset(quote.id for quote in each.thread.sentences())]
        for solution in each.solutions:
            groups += [solution.sentences | {solution.outcome}, solution.outcome_sentences]
            groups += [argument.sentences | {argument.stance} for argument in solution.arguments]
        digest.update(repr([sorted(group) for group in groups]).encode())
    return folder / "checkpoints" / digest.hexdigest()[:12]
