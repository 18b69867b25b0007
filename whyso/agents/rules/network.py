"""The network that tells a rule, in torch: the embedder's model, a LoRA adapter and one head.

It is trained in this form. spotter.py runs it.
"""

from pathlib import Path
from typing import Any

from peft import LoraConfig, get_peft_model
from torch import Tensor, nn
from transformers import AutoModel

_RANK = 8


class Network(nn.Module):
    def __init__(self, base: Path) -> None:
        super().__init__()
        encoder = AutoModel.from_pretrained(base, use_safetensors=True)
        adapter = LoraConfig(
            r=_RANK, lora_alpha=_RANK, target_modules=r"encoder\..*\.(query|key|value|dense)"
        )
        self.encoder: Any = get_peft_model(encoder, adapter)
        self.head = nn.Linear(encoder.config.hidden_size, 1)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """The log odds of each sentence."""
        logits: Tensor = self.head(self.means(ids, mask))[:, 0]
        return logits.float()

    def means(self, ids: Tensor, mask: Tensor) -> Tensor:
        states: Tensor = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
