"""The miner that ships with whyso: one small encoder, with heads for DSEA and DSPA on top."""

from pathlib import Path

import numpy as np
from scipy.special import expit, softmax

from whyso.miner.card import SHIPPED, WEIGHTS, Recipe, Thresholds, read_card
from whyso.miner.construction import construct
from whyso.miner.discussion import Discussion
from whyso.miner.encoder import SentenceEncoder
from whyso.miner.features import sentence_features
from whyso.miner.heads import OUTCOMES, Relation, Role, TrainedHeads
from whyso.miner.meanings import Meanings
from whyso.miner.miner import Miner
from whyso.miner.pairs import candidate_pairs, pair_features
from whyso.miner.predictions import Extraction, Pairing
from whyso.models.checkpoints import read_trained
from whyso.models.downloads import loading
from whyso.progress import Reporter
from whyso.records import Rationale, Thread
from whyso.settings import Settings, load_settings

# This is below every threshold of construction, so those can be tuned without pairing again.
_WORTH_PAIRING = 0.25
_PAIRS_AT_ONCE = 10_000


class DefaultMiner(Miner[Extraction, Pairing]):
    """A tuned encoder, a frozen embedder, and several heads whose predictions are averaged."""

    def __init__(
        self,
        folder: Path = SHIPPED,
        reporter: Reporter | None = None,
        settings: Settings | None = None,
    ) -> None:
        reporter, settings = reporter or Reporter(), settings or load_settings()
        self.card = read_card(folder)
        recipe = Recipe.model_validate(self.card.recipe)
        with loading(str(folder)):
            weights = read_trained(folder / WEIGHTS, "heads.")
            self._ensemble = [TrainedHeads(weights, number) for number in range(recipe.heads)]
        self._encoder = SentenceEncoder(recipe.base, folder / WEIGHTS, settings, reporter)
        self._meanings = Meanings(recipe.embedder, settings, reporter)

    def construct(self, extraction: Extraction, pairing: Pairing, limits: Thresholds) -> Rationale:
        return construct(extraction, pairing, limits)

    def extract(self, thread: Thread) -> Extraction:
        """DSEA: the roles of each sentence."""
        discussion = Discussion(thread)
        if not discussion.sentences:
            no_roles, no_outcomes = (np.zeros((0, len(k)), np.float32) for k in (Role, OUTCOMES))
            return Extraction(discussion, no_roles, no_outcomes, [])
        vectors = np.hstack([self._encoder.vectors(discussion), self._meanings.vectors(discussion)])
        features = sentence_features(discussion)
        predictions = [heads.read_sentences(vectors, features) for heads in self._ensemble]
        roles, outcomes, states = zip(*predictions, strict=True)
        return Extraction(
            discussion,
            roles=expit(np.stack(roles)).mean(0),
            outcomes=softmax(np.stack(outcomes), axis=-1).mean(0),
            states=list(states),
        )

    def pair(self, extraction: Extraction) -> Pairing:
        """DSPA: the relations between design sentences."""
        likeliest = extraction.roles[:, [Role.DESIGN, Role.VERDICT]].max(axis=1)
        pairs = candidate_pairs(np.flatnonzero(likeliest >= _WORTH_PAIRING))
        logits = np.zeros((len(pairs.first), len(Relation)), dtype=np.float32)
        if not len(logits):
            return Pairing(pairs, logits)
        features = pair_features(extraction.discussion, pairs)
        for heads, states in zip(self._ensemble, extraction.states, strict=True):
            for start in range(0, len(logits), _PAIRS_AT_ONCE):
                chunk = slice(start, start + _PAIRS_AT_ONCE)
                first, second = pairs.first[chunk], pairs.second[chunk]
                logits[chunk] += heads.read_pairs(states, first, second, features[chunk])
        return Pairing(pairs, logits / np.float32(len(self._ensemble)))
