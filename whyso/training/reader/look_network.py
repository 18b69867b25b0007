"""The second look's network in torch: a reranker, a LoRA adapter and one head.

It is trained in this form. `reader.second_look` runs it for an answer.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import DebertaV2ForSequenceClassification

from whyso.models.adapters import adapt_top_layers
from whyso.models.deberta_attention import speed_up_attention
from whyso.reader.closeups import CloseupTokens
from whyso.reader.second_look import ANSWERS, COLUMNS

_RELEVANCE = 0.3  # how much the reranker's own score counts before any training


class LookNetwork(nn.Module):
    def __init__(self, base: Path, rank: int, layers: int) -> None:
        """Only the top `layers` of the encoder are tuned."""
        super().__init__()
        reranker: Any = DebertaV2ForSequenceClassification.from_pretrained(
            base, use_safetensors=True, dtype=torch.float32
        )
        speed_up_attention(reranker)
        width = reranker.config.hidden_size
        modules = ["query_proj", "key_proj", "value_proj", "dense"]
        self.encoder = adapt_top_layers(reranker.base_model, modules, rank, layers)
        columns = nn.Linear(2 * width, COLUMNS)
        with torch.no_grad():
            columns.bias.zero_()
            columns.weight.zero_()[ANSWERS, :width] = _RELEVANCE * reranker.classifier.weight[0]
        self.head = nn.ModuleDict({"pooler": reranker.pooler.dense, "columns": columns})

    def forward(self, closeups: Sequence[CloseupTokens]) -> Tensor:
        """A row for each."""
        device = next(self.head.parameters()).device
        rows = [torch.tensor(each.ids, device=device) for each in closeups]
        ids, mask = (pad_sequence(own, True) for own in (rows, list(map(torch.ones_like, rows))))
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        with torch.autocast(device.type, enabled=False):
            own = [states[at, slice(*each.sentence)].mean(0) for at, each in enumerate(closeups)]
            pooled = nn.functional.gelu(self.head["pooler"](states[:, 0]))
            looks: Tensor = self.head["columns"](torch.hstack([pooled, torch.stack(own)]))
        return looks
