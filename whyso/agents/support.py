"""Whether a text supports a claim: an entailment model, and checks for the slips that it misses."""

import re
import threading
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import Any

from whyso.progress import Reporter
from whyso.runtime import best_device, loading, model_folder
from whyso.settings import ENTAILMENT_MODEL
from whyso.text.words import stems_in_order

ENTAILED = 0.9

# The share of a claim's words that come from the text, when it says the same, and when less.
_WORDS_OF_A_PARAPHRASE = 0.7
_WORDS_OF_AN_EXCERPT = 0.8
_MOST_MOVED = 1
# Where the text has one of these, so must the claim: the model takes "it seems to leak" and
# "does it leak?" to support "it leaks".
_KEPT = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?:seem\w*|presum\w+|probably|likely|may(?:be)?|perhaps|might|guess|suspect|suppose"
        r"|apparently|not sure|unsure|\w*n[o'’]t (?:think|believe|imagine))\b|\?\W*$",
        r"\b(?:if|unless|when\w*|would|could|should)\b",
        r"![A-Z_(]",  # a negation in code
        r"\s\([A-Z\d]\)",  # the name of one option among several
    )
]


class Entailment:
    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._lock = threading.Lock()

    def judge(self, premises: Sequence[str], claim: str) -> list[dict[str, float]]:
        """For each premise, the probability of `entailment`, `contradiction` and `neutral`."""
        import torch

        if not premises:
            return []
        with self._lock, torch.inference_mode():
            tokenizer, model = self._loaded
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

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        from whyso.miner.attention import speed_up_attention

        folder = model_folder(ENTAILMENT_MODEL, self._reporter)
        with loading(ENTAILMENT_MODEL):
            model = AutoModelForSequenceClassification.from_pretrained(folder, use_safetensors=True)
            speed_up_attention(model)
            return AutoTokenizer.from_pretrained(folder), model.to(best_device()).eval()


def keeps_the_sense(entailment: Entailment, text: str, claim: str) -> bool:
    """For a claim that the text entails. It must say the same, or a part in the same order.

    A small model that shortens a long sentence often joins its parts wrongly, and the entailment
    model sees only that every word is there.
    """
    if any(kept.search(text) and not kept.search(claim) for kept in _KEPT):
        return False
    said, claimed = stems_in_order(text), stems_in_order(claim)
    taken = [stem for stem in claimed if stem in said]
    in_order = SequenceMatcher(None, taken, said, autojunk=False).get_matching_blocks()
    moved = len(taken) - sum(block.size for block in in_order)
    if moved <= _MOST_MOVED and len(taken) >= _WORDS_OF_AN_EXCERPT * len(claimed):
        return True
    return (
        len(taken) >= _WORDS_OF_A_PARAPHRASE * len(claimed)
        and entailment.judge([claim], text)[0]["entailment"] >= ENTAILED
    )
