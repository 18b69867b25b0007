"""Train the published miner: all of the cloze model, then the causal model's adapter."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import permutations, product
from pathlib import Path

import torch
from torch import Tensor, nn

from whyso.miner.card import Card, PaperRecipe, Thresholds
from whyso.miner.discussion import Discussion
from whyso.miner.paper.causal import Label, PairPrompt
from whyso.miner.paper.cloze import Cloze
from whyso.miner.paper.miner import PaperNetwork, of_like_length
from whyso.models.devices import best_device
from whyso.progress import Reporter
from whyso.training.fitting import fit, shuffled_batches
from whyso.training.miner.labels import LabelledThread
from whyso.training.miner.saving import checkpoint_folder, save_miner

_PROMPTS_A_STEP = 16
# Nine pairs in ten are unrelated, so a small sample drawn evenly would teach little else.
_SHARE_OF_SAMPLE = {Label.SUPPORTING: 0.3, Label.COMPLEMENTARY: 0.25, Label.UNRELATED: 0.45}


def train_paper_miner(
    labelled: Sequence[LabelledThread], folder: Path, recipe: PaperRecipe, reporter: Reporter
) -> Card:
    """Writes a miner to `folder`. Run again with the same data and recipe, it goes on."""
    device = best_device()
    torch.manual_seed(recipe.seed)
    network = PaperNetwork(recipe, reporter).to(device).train()
    checkpoints = checkpoint_folder(folder, labelled, recipe)

    def teach(
        name: str, examples: Sequence[tuple[Cloze | PairPrompt, int]], epochs: int, rate: float
    ) -> None:
        model, groups = network.get_submodule(name), of_like_length([p for p, _ in examples])

        def loss_of(group: int) -> Tensor:
            prompts, labels = zip(*(examples[index] for index in groups[group]), strict=True)
            return nn.functional.cross_entropy(model(prompts), torch.tensor(labels, device=device))

        fit(
            model,
            loss_of,
            shuffled_batches(list(map(len, groups)), _PROMPTS_A_STEP, epochs, recipe.seed),
            rate=rate,
            head_rate=1e-2,
            decay=0.01,
            seed=recipe.seed,
            checkpoint=checkpoints / f"{name}.safetensors",
            on_step=partial(reporter.step, f"Training {name.upper()}"),
        )

    threads = [(each, Discussion(each.thread)) for each in labelled]
    sentences = [
        (prompt, int(sentence.quote.id in each.design))
        for each, discussion in threads
        for sentence, prompt in zip(
            discussion.sentences, network.dsea.prompts(discussion), strict=True
        )
    ]
    teach("dsea", sentences, recipe.epochs, rate=2e-5)

    pairs = [(d, *pair) for each, d in threads for pair in labelled_pairs(each, d)]
    if recipe.pairs:
        drawn = random.Random(recipe.seed)
        pools = {label: [pair for pair in pairs if pair[3] == label] for label in Label}
        sizes = {k: min(len(pools[k]), round(recipe.pairs * _SHARE_OF_SAMPLE[k])) for k in Label}
        pairs = [pair for k in Label for pair in drawn.sample(pools[k], sizes[k])]
    prompts = [(network.dspa.prompt(d, first, second), label) for d, first, second, label in pairs]
    teach("dspa", prompts, recipe.pair_epochs, rate=5e-4)
    card = Card(recipe=recipe, threads=len(labelled), thresholds=Thresholds(design=0.5))
    return save_miner(network, card, folder)


def labelled_pairs(
    each: LabelledThread, discussion: Discussion
) -> Iterator[tuple[int, int, Label]]:
    """Every ordered pair of a thread's design sentences."""
    labels: dict[tuple[str, ...], Label] = {}
    for solution in each.solutions:
        for argument in solution.arguments:
            labels |= dict.fromkeys(
                product(argument.sentences, solution.sentences), Label.SUPPORTING
            )
        for part in (solution.sentences, *(a.sentences for a in solution.arguments)):
            labels |= dict.fromkeys(permutations(part, 2), Label.COMPLEMENTARY)
    ids = [sentence.quote.id for sentence in discussion.sentences]
    for first, second in permutations([i for i, id in enumerate(ids) if id in each.design], 2):
        yield first, second, labels.get((ids[first], ids[second]), Label.UNRELATED)
