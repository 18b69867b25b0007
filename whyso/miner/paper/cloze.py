"""The published DSEA: a masked language model says how closely a sentence bears on the title."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModelForMaskedLM, AutoTokenizer

from whyso.miner.discussion import Discussion
from whyso.miner.features import PUBLISHED_FEATURES, sentence_features
from whyso.models.devices import mixed_precision
from whyso.text.words import without_urls

POSITIVE = ("surely", "directly", "closely", "certainly", "strongly", "highly", "absolutely")
NEGATIVE = ("not", "un", "never", "no", "little", "hardly", "rarely")
MOST_TOKENS = 384


class Cloze(NamedTuple):
    tokens: list[int]
    mask: int  # where the blank stands
    features: Tensor


class ClozeClassifier(nn.Module):
    def __init__(self, base: Path) -> None:
        super().__init__()
        self._tokenizer = AutoTokenizer.from_pretrained(base, split_special_tokens=True)
        self.model = AutoModelForMaskedLM.from_pretrained(
            base, dtype=torch.float32, use_safetensors=True
        )
        self._words = [self._ids(f" {word}")[0] for word in (*POSITIVE, *NEGATIVE)]
        self.head = nn.Linear(len(self._words) + PUBLISHED_FEATURES, 2)
        # It starts from what the words mean, so that the first steps teach the model the same.
        leaning = torch.tensor([1.0] * len(POSITIVE) + [-1.0] * len(NEGATIVE))
        self.head.weight.data.zero_()[:, : len(leaning)] = torch.stack([-leaning, leaning])

    def prompts(self, discussion: Discussion) -> list[Cloze]:
        """Only the sentence is cut to fit."""
        own, lead = self._tokenizer, self._ids(" This is")
        title = self._ids(f" related to the issue: {discussion.thread.title}")[: MOST_TOKENS // 2]
        ending = [*lead, own.mask_token_id, *title, own.sep_token_id]
        features = torch.from_numpy(sentence_features(discussion)[:, :PUBLISHED_FEATURES])
        prompts = []
        for sentence, row in zip(discussion.sentences, features, strict=True):
            body = self._ids(without_urls(sentence.quote.text))[: MOST_TOKENS - len(ending) - 1]
            prompts.append(Cloze([own.cls_token_id, *body, *ending], 1 + len(body + lead), row))
        return prompts

    def forward(self, prompts: Sequence[Cloze]) -> Tensor:
        """For each prompt, the logits of "not about design" and "about design"."""
        device = self.head.weight.device
        batch = self._tokenizer.pad({"input_ids": [p.tokens for p in prompts]}, return_tensors="pt")
        blanks = (range(len(prompts)), [prompt.mask for prompt in prompts])
        # The vocabulary is a fifth of the model's work, and only the blank needs it.
        only_blanks = self.model.get_output_embeddings().register_forward_pre_hook(
            lambda _, states: (states[0][blanks],)
        )
        with only_blanks, mixed_precision(device):
            logits = self.model(**batch.to(device)).logits
        words = logits.float().softmax(-1)[:, self._words]
        features = torch.stack([prompt.features for prompt in prompts]).to(device)
        classified: Tensor = self.head(torch.cat([words, features], dim=1))
        return classified

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))
