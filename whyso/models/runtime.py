"""Runs every encoder: with ONNX Runtime on a CPU, and with torch anywhere else."""

import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from whyso.errors import ModelError
from whyso.lazy import built_once
from whyso.models.checkpoints import Array, Checkpoint, Ids, read_config
from whyso.models.devices import usable_cores
from whyso.models.downloads import first_line, loading, model_folder, prepared_folder
from whyso.progress import Reporter
from whyso.settings import Device, load_settings

Output = TypeVar("Output")

_RECIPE = "onnx 2"  # changes whenever what `_convert` writes does
_GRAPH = "encoder.onnx"


class Engine(Protocol):
    folder: Path  # It has the model's configuration, its tokenizer, and its classifier if any.

    def read(
        self, ids: Ids, types: Ids, layers: Sequence[int], take: Callable[..., Output]
    ) -> list[Output]: ...


# Two encoders of the same model, such as search's and the miner's embedder, share its weights.
_engines: WeakValueDictionary[object, Engine] = WeakValueDictionary()


class _NotConvertible(ModelError):
    pass


class Encoder:
    """A model, with the LoRA adapter in the file `tuning` if that is given. It loads when used."""

    def __init__(
        self,
        name: str,
        cache: Path,
        reporter: Reporter,
        device: Device | None = None,
        tuning: Path | None = None,
        *,
        int8: bool = True,
    ) -> None:
        self.name, self.device = name, device or load_settings().device
        self._cache, self._reporter, self._tuning, self._int8 = cache, reporter, tuning, int8

    @property
    def folder(self) -> Path:
        return self._engine.folder

    @built_once
    def depth(self) -> int:
        return int(read_config(self.folder)["num_hidden_layers"])

    def read(
        self,
        ids: Ids,
        take: Callable[..., Output],
        *,
        types: Ids | None = None,
        layers: Sequence[int] = (),
    ) -> list[Output]:
        """For each text, what `take` makes of its index and of its tokens' states.

        Those are the top layer's, or else one argument for each of `layers`, where 0 is the input.
        """
        types = types or [[0] * len(own) for own in ids]
        return self._engine.read(ids, types, layers or [self.depth], take)

    @built_once
    def _engine(self) -> Engine:
        tuning = hashlib.sha256(self._tuning.read_bytes()).hexdigest() if self._tuning else ""
        if self.device in ("auto", "cpu"):
            recipe = f"{_RECIPE} {tuning}" + ("" if self._int8 else "float32")
            try:
                folder = prepared_folder(
                    self._cache, self.name, recipe, self._convert, self._reporter
                )
            except _NotConvertible:
                pass  # A user may train a miner on any kind of encoder.
            else:
                with loading(self.name, folder):
                    return _shared(folder, lambda: _OnnxEngine(self.name, folder))
        from whyso.models.torch_engine import TorchEngine

        def load() -> Engine:
            return TorchEngine(self.name, self._tuning, self.device, self._reporter)

        return _shared((self.name, tuning, self.device), load)

    def _convert(self, folder: Path) -> None:
        from whyso.models.onnx_graph import can_write_graph, write_graph

        base = model_folder(self.name, self._reporter)
        with loading(self.name):
            if not can_write_graph(base):
                raise _NotConvertible(self.name)
            folder.mkdir()
            checkpoint = Checkpoint(base, self._tuning)
            checkpoint.require_fit()
            write_graph(checkpoint, folder / _GRAPH, int8=self._int8)
            save_file(checkpoint.classifier(), folder / "model.safetensors")
            for name in ("config.json", "tokenizer.json"):
                shutil.copyfile(base / name, folder / name)


def read_tokenizer(folder: Path, limit: int) -> Tokenizer:
    """It cuts a text off at `limit` tokens, and pads nothing."""
    with loading(str(folder)):
        if (folder / "tokenizer.json").exists():
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        else:
            from transformers import AutoTokenizer

            tokenizer = AutoTokenizer.from_pretrained(folder).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(limit)
    return tokenizer


def open_session(graph: Path | bytes) -> Any:
    # Unless this is set before the import, ONNX Runtime reports its use to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # These models are too small to share a text between cores, so each core takes its own.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for each length of text.
    options.log_severity_level = 4  # A failure is raised, and need not be printed too.
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _shared(key: object, load: Callable[[], Engine]) -> Engine:
    engine = _engines[key] = _engines.get(key) or load()
    return engine


class _OnnxEngine:
    def __init__(self, name: str, folder: Path) -> None:
        self._name, self.folder, self._session = name, folder, open_session(folder / _GRAPH)

    def read(
        self, ids: Ids, types: Ids, layers: Sequence[int], take: Callable[..., Output]
    ) -> list[Output]:
        def read_one(index: int) -> Output:
            return take(index, *self._states(ids[index], types[index], layers))

        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(read_one, range(len(ids))))

    def _states(
        self, ids: Sequence[int], types: Sequence[int], layers: Sequence[int]
    ) -> list[Array]:
        inputs = {"ids": np.array(ids, np.int64), "types": np.array(types, np.int64)}
        try:
            return list(self._session.run(list(map(str, layers)), inputs))
        except Exception as error:  # ONNX Runtime's errors have no base of their own
            raise ModelError(f"{self._name} failed: {first_line(error)}") from error
