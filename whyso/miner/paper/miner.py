"""The published miner, behind the same three steps as the default one."""

from collections.abc import Sequence
from itertools import permutations
from pathlib import Path

import numpy as np
import torch
from torch import nn

from whyso.miner.card import WEIGHTS, PaperRecipe, Thresholds, read_card
from whyso.miner.discussion import Discussion
from whyso.miner.miner import Miner
from whyso.miner.paper.causal import Label, PairClassifier, PairPrompt
from whyso.miner.paper.cloze import Cloze, ClozeClassifier
from whyso.miner.paper.construction import DesignSentences, LabelledPairs, construct
from whyso.miner.predictions import Floats
from whyso.models.devices import best_device, taking_turns
from whyso.models.downloads import loading, model_folder
from whyso.models.weights import load_trained
from whyso.progress import Reporter
from whyso.records import Rationale, Thread
from whyso.settings import Device

_PROMPTS_AT_ONCE = 8


class PaperNetwork(nn.Module):
    def __init__(self, recipe: PaperRecipe, reporter: Reporter) -> None:
        super().__init__()
        with loading(recipe.base):
            self.dsea = ClozeClassifier(model_folder(recipe.base, reporter))
        with loading(recipe.pair_base):
            self.dspa = PairClassifier(model_folder(recipe.pair_base, reporter), recipe.rank)


class PaperMiner(Miner[DesignSentences, LabelledPairs]):
    def __init__(self, folder: Path, reporter: Reporter, device: Device | None = None) -> None:
        self.card, self._reporter = read_card(folder), reporter
        self.network = PaperNetwork(PaperRecipe.model_validate(self.card.recipe), reporter)
        load_trained(self.network, folder / WEIGHTS)
        self._device = best_device(device)
        with taking_turns(self._device):
            self.network.to(self._device).eval()

    def extract(self, thread: Thread) -> DesignSentences:
        discussion, dsea = Discussion(thread), self.network.dsea
        design = self._probabilities(dsea, dsea.prompts(discussion), 2, "Reading sentences")
        return DesignSentences(discussion, design[:, 1])

    def pair(self, extraction: DesignSentences) -> LabelledPairs:
        """Every ordered pair of design sentences goes through the model."""
        chosen = np.flatnonzero(extraction.design >= self.card.thresholds.design)
        dspa, pairs = self.network.dspa, permutations(chosen.tolist(), 2)
        prompts = [dspa.prompt(extraction.discussion, *pair) for pair in pairs]
        labels = np.zeros((len(chosen), len(chosen), len(Label)), np.float32)
        others = ~np.eye(len(chosen), dtype=bool)
        labels[others] = self._probabilities(dspa, prompts, len(Label), "Reading pairs")
        return LabelledPairs(chosen, labels)

    def construct(
        self, extraction: DesignSentences, pairing: LabelledPairs, limits: Thresholds
    ) -> Rationale:
        return construct(extraction, pairing, limits)

    @torch.inference_mode()
    def _probabilities(
        self, model: nn.Module, prompts: Sequence[Cloze | PairPrompt], classes: int, task: str
    ) -> Floats:
        found, batches = np.zeros((len(prompts), classes), np.float32), of_like_length(prompts)
        for done, batch in enumerate(batches, 1):
            with taking_turns(self._device):
                found[batch] = model([prompts[i] for i in batch]).softmax(-1).cpu().numpy()
            self._reporter.step(task, done, len(batches))
        return found


def of_like_length(prompts: Sequence[Cloze | PairPrompt]) -> list[list[int]]:
    """Indexes in batches that need little padding."""
    order = sorted(range(len(prompts)), key=lambda index: len(prompts[index].tokens))
    return [order[at : at + _PROMPTS_AT_ONCE] for at in range(0, len(order), _PROMPTS_AT_ONCE)]
