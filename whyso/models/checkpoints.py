"""Reads an encoder's weights with numpy alone: a base model's, and what whyso trained over them."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Array = NDArray[np.float32]
Ids = Sequence[Sequence[int]]  # a row for each text

_ADAPTED = re.compile(r"base_model\.model\.(.{1,200})\.lora_A\.")
_MODEL_PREFIX = re.compile(r"^(bert|roberta|deberta)\.")


def read_config(base: Path) -> dict[str, Any]:
    return dict(json.loads((base / "config.json").read_bytes()))


def read_trained(path: Path, *prefixes: str) -> dict[str, Array]:
    """The tensors whose names begin so, or all of them."""
    with safe_open(path, "numpy") as file:
        names = [name for name in file.offset_keys() if name.startswith(prefixes or "")]
        return {name: file.get_tensor(name).astype(np.float32) for name in names}


class Checkpoint:
    """A tensor is read only when it is asked for, so that a whole model is never in memory."""

    def __init__(self, base: Path, tuning: Path | None = None) -> None:
        self.config, self._file = read_config(base), base / "model.safetensors"
        trained = read_trained(tuning) if tuning else {}
        self._adapters = {
            f"{adapted[1]}.weight": (trained[name.replace(".lora_A.", ".lora_B.")], down)
            for name, down in trained.items()
            if (adapted := _ADAPTED.search(name))
        }

    def __getitem__(self, name: str) -> Array:
        """By its name in transformers, without the prefix that a model with a head adds."""
        with safe_open(self._file, "numpy") as file:
            tensor = np.asarray(file.get_tensor(self._stored[name]), dtype=np.float32)
        return tensor + self.change(name) if name in self._adapters else tensor

    @cached_property
    def _stored(self) -> dict[str, str]:
        with safe_open(self._file, "numpy") as file:
            return {_usual_name(key): key for key in file.offset_keys()}

    def require_fit(self) -> None:
        if strays := self._adapters.keys() - self._stored.keys():
            raise ValueError(f"the trained weights are for another model, which has {min(strays)}")

    def classifier(self) -> dict[str, Array]:
        """The layers above the encoder, if it has any."""
        above = read_trained(self._file, "classifier.", "pooler.", "bert.pooler.")
        return {_usual_name(name): tensor for name, tensor in above.items()}

    def adapted(self) -> list[str]:
        return list(self._adapters)

    def change(self, name: str) -> Array:
        """What LoRA adds to a weight. Its alpha is always its rank here, so nothing is scaled."""
        # einsum, because BLAS rounds differently on each kind of processor.
        return np.asarray(np.einsum("or,ri->oi", *self._adapters[name]))


def _usual_name(key: str) -> str:
    return _MODEL_PREFIX.sub("", key).replace(".gamma", ".weight").replace(".beta", ".bias")
