"""What each sentence is about, from a frozen sentence embedder.

The tuned encoder tells well what a sentence does, but poorly whether two are about one thing.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from whyso.miner.discussion import Discussion
from whyso.models.devices import mixed_precision
from whyso.text.words import without_urls

_TOKENS = 64
_SENTENCES_AT_ONCE = 12


class Meanings(nn.Module):
    def __init__(self, base: Path) -> None:
        super().__init__()
        self._tokenizer = AutoTokenizer.from_pretrained(base).backend_tokenizer
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_TOKENS)
        self.model = AutoModel.from_pretrained(base, dtype=torch.float32, use_safetensors=True)
        self.model.requires_grad_(False).eval()
        self.width: int = self.model.config.hidden_size

    def forward(self, discussion: Discussion) -> Tensor:
        """One row a sentence, on the scale of the encoder's."""
        texts = [without_urls(sentence.quote.text) for sentence in discussion.sentences]
        rows = [torch.tensor(encoding.ids) for encoding in self._tokenizer.encode_batch(texts)]
        lengths, device = torch.tensor([len(row) for row in rows]), self.model.device
        sums = torch.zeros(len(rows), self.width, device=device)
        for batch in lengths.argsort().split(_SENTENCES_AT_ONCE):
            tokens = nn.utils.rnn.pad_sequence([rows[i] for i in batch], batch_first=True)
            mask = (torch.arange(tokens.shape[1]) < lengths[batch, None]).long().to(device)
            with mixed_precision(device):
                states = self.model(tokens.to(device), mask).last_hidden_state
            sums[batch] = (states.float() * mask[..., None]).sum(1)
        scaled: Tensor = nn.functional.normalize(sums, dim=1) * self.width**0.5
        return scaled
