"""A small model that judges whether a text supports a claim, or contradicts it."""

import threading
from collections.abc import Sequence
from typing import Any

from whyso.lazy import built_once
from whyso.models.devices import best_device
from whyso.models.downloads import loading, model_folder
from whyso.progress import Reporter
from whyso.settings import ENTAILMENT_MODEL


class Entailment:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._lock = threading.Lock()

    def judge(self, premises: Sequence[str], claim: str) -> list[dict[str, float]]:
        """For each premise, the probability of `entailment`, `contradiction` and `neutral`."""
        if not premises:
            return []
        tokenizer, model = self._loaded
        import torch  # Loading the model has imported it, so this cannot race with another import.

        with self._lock, torch.inference_mode():
            inputs = tokenizer(
                list(premises),
                [claim] * len(premises),
                padding=True,
                truncation=True,
                max_length=256,
                return_tensors="pt",
            )
            rows = model(**inputs.to(model.device)).logits.softmax(-1).tolist()
        return [{model.config.id2label[i]: p for i, p in enumerate(row)} for row in rows]

    @built_once
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        from whyso.models.deberta_attention import speed_up_attention

        folder = model_folder(ENTAILMENT_MODEL, self._reporter)
        with loading(ENTAILMENT_MODEL):
            model = AutoModelForSequenceClassification.from_pretrained(folder, use_safetensors=True)
            speed_up_attention(model)
            return AutoTokenizer.from_pretrained(folder), model.to(best_device()).eval()
