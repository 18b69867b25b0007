"""Runs an encoder in torch: on a GPU, or if it is of a kind that onnx_graph.py does not know."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import torch
from transformers import AutoModel

from whyso.errors import ModelError
from whyso.models.checkpoints import Array, Checkpoint, Ids
from whyso.models.deberta_attention import speed_up_attention
from whyso.models.devices import best_device, mixed_precision, taking_turns
from whyso.models.downloads import first_line, loading, model_folder
from whyso.progress import Reporter
from whyso.settings import Device

Output = TypeVar("Output")

_TEXTS_AT_ONCE_ON_A_GPU = 64


class TorchEngine:
    def __init__(self, name: str, tuning: Path | None, device: Device, reporter: Reporter) -> None:
        self._name, self._device = name, best_device(device)
        self.folder = model_folder(name, reporter)
        with loading(name):
            model = AutoModel.from_pretrained(
                self.folder, dtype=torch.float32, use_safetensors=True
            )
            checkpoint = Checkpoint(self.folder, tuning)
            for weight in checkpoint.adapted():
                model.get_parameter(weight).data += torch.from_numpy(checkpoint.change(weight))
            speed_up_attention(model)
            with taking_turns(self._device):
                self._model: Any = model.to(self._device).eval()

    def read(
        self, ids: Ids, types: Ids, layers: Sequence[int], take: Callable[..., Output]
    ) -> list[Output]:
        size = 1 if self._device.type == "cpu" else _TEXTS_AT_ONCE_ON_A_GPU
        order, outputs = sorted(range(len(ids)), key=lambda index: len(ids[index])), {}
        for batch in (order[at : at + size] for at in range(0, len(order), size)):
            try:
                states = self._states([ids[i] for i in batch], [types[i] for i in batch], layers)
            except RuntimeError as error:  # such as a GPU that is out of memory
                raise ModelError(f"{self._name} failed: {first_line(error)}") from error
            for index, own in zip(batch, states, strict=True):
                outputs[index] = take(index, *own[:, : len(ids[index])])
        return [outputs[index] for index in range(len(ids))]

    def _states(self, ids: Ids, types: Ids, layers: Sequence[int]) -> Array:
        """By text, layer and token."""
        rows = {"input_ids": ids, "attention_mask": [[1] * len(own) for own in ids]}
        if any(map(any, types)):  # Some kinds of encoder take none.
            rows["token_type_ids"] = types
        with taking_turns(self._device), torch.inference_mode(), mixed_precision(self._device):
            inputs = {name: _padded(own).to(self._device) for name, own in rows.items()}
            states = self._model(**inputs, output_hidden_states=True).hidden_states
            return torch.stack([states[layer].float() for layer in layers], dim=1).cpu().numpy()


def _padded(rows: Ids) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
