"""The published DSPA: a causal language model, tuned with LoRA, labels a pair of sentences."""

from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn
from transformers import AutoModelForCausalLM, AutoTokenizer

from whyso.miner.discussion import Discussion
from whyso.models.devices import best_device, has_bfloat16, mixed_precision
from whyso.text.words import without_urls

MOST_TOKENS = 512
_OPENING = """### Instruction:
Is sentence 1 supporting, complementary or unrelated to sentence 2?
### Input:
1:"""
_CLOSING = """
Same comment: {same}. Distance: {distance}.
### Response:"""


class Label(IntEnum):
    SUPPORTING = 0
    COMPLEMENTARY = 1
    UNRELATED = 2


class PairPrompt(NamedTuple):
    tokens: list[int]


class PairClassifier(nn.Module):
    def __init__(self, base: Path, rank: int) -> None:
        super().__init__()
        self._tokenizer = AutoTokenizer.from_pretrained(base, split_special_tokens=True)
        # A 7B model fits a common GPU only at half size; the adapter stays float32.
        halved = best_device().type != "cpu" and has_bfloat16(best_device())
        model = AutoModelForCausalLM.from_pretrained(
            base, dtype=torch.bfloat16 if halved else torch.float32, use_safetensors=True
        )
        adapter = LoraConfig(r=rank, lora_alpha=2 * rank, lora_dropout=0.05)
        self.model = get_peft_model(model, adapter)
        # The reply is limited to the labels, which differ from their first token on.
        start = len(self._ids("Response:"))
        self._replies = [self._ids(f"Response: {label.name.lower()}")[start] for label in Label]

    def prompt(self, discussion: Discussion, first: int, second: int) -> PairPrompt:
        """Each sentence gets half of the length that the fixed text leaves."""
        one, other = discussion.sentences[first], discussion.sentences[second]
        same = "yes" if one.post_index == other.post_index else "no"
        opening, between = self._tokenizer.encode(_OPENING), self._ids("\n2:")
        closing = self._ids(_CLOSING.format(same=same, distance=first - second))
        room = (MOST_TOKENS - len(opening + between + closing)) // 2
        a, b = (self._ids(" " + without_urls(s.quote.text))[:room] for s in (one, other))
        return PairPrompt([*opening, *a, *between, *b, *closing])

    def forward(self, prompts: Sequence[PairPrompt]) -> Tensor:
        """For each prompt, the logit of each Label."""
        device, lengths = self.model.device, torch.tensor([len(p.tokens) for p in prompts])
        rows = [torch.tensor(prompt.tokens) for prompt in prompts]
        # Padding on the right needs no mask: no token looks at a later one.
        tokens = nn.utils.rnn.pad_sequence(rows, batch_first=True).to(device)
        with mixed_precision(device):
            states = self.model.get_decoder()(tokens, use_cache=False).last_hidden_state
        replies = self.model.get_output_embeddings().weight[self._replies]
        logits: Tensor = states[range(len(rows)), lengths - 1].float() @ replies.float().T
        return logits

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))
