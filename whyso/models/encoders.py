"""The embedder and the reranker: small BERTs, run in int8 by CTranslate2."""

import hashlib
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from whyso.lazy import built_once
from whyso.models.devices import usable_cores
from whyso.models.downloads import loading, model_folder, prepared_folder
from whyso.progress import Reporter
from whyso.settings import EMBEDDER, RERANKER

TOKENS = 192

Vectors = NDArray[np.float32]

_BATCH = 4


class _Bert:
    def __init__(self, name: str, adapter: Path | None, cache: Path, reporter: Reporter) -> None:
        self._name, self._adapter, self._cache, self._reporter = name, adapter, cache, reporter

    @built_once
    def _folder(self) -> Path:
        tuning = hashlib.sha256(self._adapter.read_bytes()).hexdigest() if self._adapter else ""
        return prepared_folder(
            self._cache, self._name, f"int8 {tuning}", self._prepare, self._reporter
        )

    @built_once
    def _loaded(self) -> tuple[Tokenizer, Any]:
        import ctranslate2

        with loading(self._name):
            tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
            tokenizer.no_padding()
            tokenizer.enable_truncation(TOKENS)
            # These models are too small to share a batch between cores, so each core takes its own.
            model = ctranslate2.Encoder(
                str(self._folder),
                compute_type="auto",
                inter_threads=usable_cores(),
                intra_threads=1,
            )
        return tokenizer, model

    def _prepare(self, folder: Path) -> None:
        from whyso.models.conversion import convert_bert

        base = model_folder(self._name, self._reporter)
        with loading(self._name):
            convert_bert(base, self._adapter, folder)
        shutil.copyfile(base / "tokenizer.json", folder / "tokenizer.json")

    def _run(self, inputs: Sequence[str | tuple[str, str]], *, pooler: bool) -> Vectors:
        tokenizer, model = self._loaded
        encodings: list[Encoding] = tokenizer.encode_batch(list(inputs))
        order = np.argsort([len(encoding) for encoding in encodings])[::-1]

        def run(indexes: NDArray[np.int64]) -> list[Vectors]:
            batch = [encodings[index] for index in indexes]
            output = model.forward_batch(
                [encoding.ids for encoding in batch],
                token_type_ids=[encoding.type_ids for encoding in batch],
            )
            if pooler:
                return list(np.array(output.pooler_output))
            states = np.array(output.last_hidden_state)
            return [row[: len(e)].mean(0) for row, e in zip(states, batch, strict=True)]

        with ThreadPoolExecutor(usable_cores()) as pool:
            batches = pool.map(run, (order[i : i + _BATCH] for i in range(0, len(order), _BATCH)))
            return np.array([row for batch in batches for row in batch])[np.argsort(order)]


class Embedder(_Bert):
    name = EMBEDDER

    def __init__(self, cache: Path, reporter: Reporter) -> None:
        super().__init__(EMBEDDER, None, cache, reporter)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text."""
        means = self._run(texts, pooler=False)
        return np.asarray(means / np.linalg.norm(means, axis=-1, keepdims=True), dtype=np.float32)


class Reranker(_Bert):
    """With the shipped adapter it asks whether a text gives the reason; without, if it is akin."""

    def __init__(self, cache: Path, reporter: Reporter, adapter: Path | None = None) -> None:
        super().__init__(RERANKER, adapter, cache, reporter)

    def score(self, question: str, texts: Sequence[str]) -> Vectors:
        """A logit for each text."""
        if not texts:
            return np.zeros(0, dtype=np.float32)
        pooled = self._run([(question, text) for text in texts], pooler=True)
        return np.asarray(pooled @ self._head[:-1] + self._head[-1], dtype=np.float32)

    @built_once
    def _head(self) -> Vectors:
        return np.asarray(np.load(self._folder / "head.npy"))
