"""A small model that judges whether a text supports a claim, or contradicts it."""

from collections.abc import Sequence

from scipy.special import softmax

from whyso.models.checkpoints import read_config
from whyso.models.encoders import PairClassifier
from whyso.models.layers import gelu
from whyso.settings import ENTAILMENT_MODEL


class Entailment(PairClassifier):
    name = ENTAILMENT_MODEL
    tokens = 256
    int8 = False  # Rounding can move an unsure verdict a long way, and there are few to give.

    def judge(self, premises: Sequence[str], claim: str) -> list[dict[str, float]]:
        """For each premise, the probability of `entailment`, `contradiction` and `neutral`."""
        if not premises:
            return []
        rows = softmax(self._logits([(premise, claim) for premise in premises], gelu), axis=1)
        labels = read_config(self._encoder.folder)["id2label"]
        return [{labels[str(i)]: chance for i, chance in enumerate(row)} for row in rows.tolist()]
