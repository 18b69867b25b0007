"""The miner that ships with whyso: one small encoder, with heads for DSEA and DSPA on top."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from whyso.miner.card import SHIPPED, WEIGHTS, Recipe, Thresholds, read_card
from whyso.miner.construction import construct
from whyso.miner.discussion import Discussion
from whyso.miner.encoder import Encoder
from whyso.miner.features import sentence_features
from whyso.miner.heads import OUTCOMES, Heads, Relation, Role
from whyso.miner.meanings import Meanings
from whyso.miner.miner import Miner
from whyso.miner.pairs import candidate_pairs, pair_features
from whyso.miner.predictions import Extraction, Pairing
from whyso.models.devices import best_device, is_faster_in_int8
from whyso.models.downloads import loading, model_folder
from whyso.models.int8 import use_int8
from whyso.models.weights import load_trained
from whyso.progress import Reporter
from whyso.records import Rationale, Thread

# This is below every threshold of construction, so those can be tuned without pairing again.
_WORTH_PAIRING = 0.25
_PAIRS_AT_ONCE = 10_000


class Network(nn.Module):
    """A tuned encoder, a frozen embedder, and several heads whose predictions are averaged."""

    def __init__(self, recipe: Recipe, reporter: Reporter) -> None:
        super().__init__()
        base = model_folder(recipe.base, reporter)
        with loading(recipe.base):
            self.encoder = Encoder(base)
            self.encoder.add_adapter(recipe.rank)
        embedder = model_folder(recipe.embedder, reporter)
        with loading(recipe.embedder):
            self.meanings = Meanings(embedder)
        # The first heads guide the encoder's training, so they see nothing but the encoder.
        widths = [0] + [self.meanings.width] * (recipe.heads - 1)
        self.heads = nn.ModuleList(Heads(self.encoder.width, width) for width in widths)

    def vectors(self, discussion: Discussion) -> Tensor:
        encoded = self.encoder(self.encoder.windows(discussion))
        return torch.cat([encoded, self.meanings(discussion)], dim=1)

    def all_heads(self) -> list[Heads]:
        return [heads for heads in self.heads if isinstance(heads, Heads)]


class DefaultMiner(Miner[Extraction, Pairing]):
    def __init__(self, folder: Path = SHIPPED, reporter: Reporter | None = None) -> None:
        self.card = read_card(folder)
        self.network = Network(Recipe.model_validate(self.card.recipe), reporter or Reporter())
        load_trained(self.network, folder / WEIGHTS)
        self.network.encoder.merge_adapter()
        self.network.to(best_device()).eval()
        if is_faster_in_int8(best_device()):
            use_int8(self.network.encoder)
            use_int8(self.network.meanings)

    def construct(self, extraction: Extraction, pairing: Pairing, limits: Thresholds) -> Rationale:
        return construct(extraction, pairing, limits)

    @torch.inference_mode()
    def extract(self, thread: Thread) -> Extraction:
        """DSEA: the roles of each sentence."""
        discussion = Discussion(thread)
        if not discussion.sentences:
            roles, outcomes = (np.zeros((0, len(kind)), np.float32) for kind in (Role, OUTCOMES))
            return Extraction(discussion, roles, outcomes, [])
        return extract_with(self.network.all_heads(), discussion, self.network.vectors(discussion))

    @torch.inference_mode()
    def pair(self, extraction: Extraction) -> Pairing:
        """DSPA: the relations between design sentences."""
        return pair_with(self.network.all_heads(), extraction)


def extract_with(ensemble: Sequence[Heads], discussion: Discussion, vectors: Tensor) -> Extraction:
    features = torch.from_numpy(sentence_features(discussion)).to(vectors.device)
    predictions = [heads.read_sentences(vectors, features) for heads in ensemble]
    roles, outcomes, states = zip(*predictions, strict=True)
    return Extraction(
        discussion,
        roles=torch.stack(roles).sigmoid().mean(0).cpu().numpy(),
        outcomes=torch.stack(outcomes).softmax(-1).mean(0).cpu().numpy(),
        states=[own.cpu().numpy() for own in states],
    )


def pair_with(ensemble: Sequence[Heads], extraction: Extraction) -> Pairing:
    likeliest = extraction.roles[:, [Role.DESIGN, Role.VERDICT]].max(axis=1)
    pairs = candidate_pairs(np.flatnonzero(likeliest >= _WORTH_PAIRING))
    logits = np.zeros((len(pairs.first), len(Relation)), dtype=np.float32)
    if not len(logits):
        return Pairing(pairs, logits)
    device = ensemble[0].words.weight.device
    features = pair_features(extraction.discussion, pairs)
    for heads, own in zip(ensemble, extraction.states, strict=True):
        states = torch.from_numpy(own).to(device)
        for start in range(0, len(logits), _PAIRS_AT_ONCE):
            chunk = slice(start, start + _PAIRS_AT_ONCE)
            inputs = (torch.from_numpy(array[chunk]).to(device) for array in (*pairs, features))
            logits[chunk] += heads.read_pairs(states, *inputs).cpu().numpy() / len(ensemble)
    return Pairing(pairs, logits)
