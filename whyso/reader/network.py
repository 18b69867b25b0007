"""The reader's network in torch: a question-answering encoder, a LoRA adapter and one head.

It is trained in this form. marker.py runs it for an answer.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AutoModelForQuestionAnswering

from whyso.models.adapters import adapt_top_layers
from whyso.reader.marks import COLUMNS, END, Marks, marks_of
from whyso.reader.windows import Tokens


class Network(nn.Module):
    def __init__(self, base: Path, rank: int, layers: int) -> None:
        """Only the top `layers` of the encoder are tuned."""
        super().__init__()
        answerer = AutoModelForQuestionAnswering.from_pretrained(
            base, use_safetensors=True, attn_implementation="within_windows"
        )
        modules = ["query", "key", "value", "dense"]
        self.encoder = adapt_top_layers(answerer.base_model, modules, rank, layers)
        self.head = nn.Linear(answerer.config.hidden_size, COLUMNS)
        with torch.no_grad():
            for own, given in zip(
                self.head.parameters(), answerer.qa_outputs.parameters(), strict=True
            ):
                own.zero_()[: END + 1] = given
        self._first_position = answerer.config.pad_token_id + 1

    def forward(self, windows: Sequence[Tokens]) -> list[Marks]:
        """The windows go through in one row, end to end, so that none of the work is padding."""
        device = self.head.weight.device
        lengths = [len(window.ids) for window in windows]
        ids = torch.tensor([[id for window in windows for id in window.ids]], device=device)
        positions = torch.cat([torch.arange(length, device=device) for length in lengths])
        states = self.encoder(
            input_ids=ids,
            position_ids=positions[None] + self._first_position,
            token_type_ids=torch.zeros_like(ids),
            window_lengths=lengths,
        ).last_hidden_state[0]
        with torch.autocast(device.type, enabled=False):
            parts = self.head(states.float()).split(lengths)
            return [
                marks_of(logits, torch.from_numpy(window.members()).to(device), torch)
                for logits, window in zip(parts, windows, strict=True)
            ]


def _attend_within_windows(
    _layer: nn.Module, query: Tensor, key: Tensor, value: Tensor, _mask: None, **options: Any
) -> tuple[Tensor, None]:
    each = (part.split(options["window_lengths"], dim=2) for part in (query, key, value))
    attended = map(nn.functional.scaled_dot_product_attention, *each)
    return torch.cat(list(attended), dim=2).transpose(1, 2), None


AttentionInterface.register("within_windows", _attend_within_windows)
