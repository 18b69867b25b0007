"""Small encoders, run in int8 by CTranslate2: the embedder, and a reranker for the baselines."""

import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from whyso.lazy import built_once
from whyso.models.devices import usable_cores
from whyso.models.downloads import loading, model_folder, prepared_folder, save_int8
from whyso.progress import Reporter
from whyso.settings import EMBEDDER, RERANKER

TOKENS = 192

Vectors = NDArray[np.float32]

_BATCH = 4


class _Tokenized(Protocol):
    @property
    def ids(self) -> list[int]: ...


Input = TypeVar("Input", bound=_Tokenized)
Output = TypeVar("Output")


def open_encoder(folder: Path) -> Any:
    import ctranslate2

    # These models are too small to share a batch between cores, so each core takes its own.
    return ctranslate2.Encoder(
        str(folder), compute_type="auto", inter_threads=usable_cores(), intra_threads=1
    )


def in_batches(run: Callable[[list[Input]], list[Output]], inputs: Sequence[Input]) -> list[Output]:
    """What `run` gives for each input. Inputs of like length share a batch, and all cores work."""
    order = np.argsort([len(each.ids) for each in inputs])[::-1]
    batches = ([inputs[i] for i in order[at : at + _BATCH]] for at in range(0, len(order), _BATCH))
    with ThreadPoolExecutor(usable_cores()) as pool:
        outputs = [output for batch in pool.map(run, batches) for output in batch]
    return [outputs[index] for index in np.argsort(order)]


class _Bert:
    name: str
    recipe = "int8 "  # changes whenever what `_convert` writes does

    def __init__(self, cache: Path, reporter: Reporter) -> None:
        self._cache, self._reporter = cache, reporter

    @built_once
    def _folder(self) -> Path:
        return prepared_folder(self._cache, self.name, self.recipe, self._prepare, self._reporter)

    @built_once
    def _loaded(self) -> tuple[Tokenizer, Any]:
        with loading(self.name, self._folder):
            tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
            tokenizer.no_padding()
            tokenizer.enable_truncation(TOKENS)
            return tokenizer, open_encoder(self._folder)

    def _prepare(self, folder: Path) -> None:
        base = model_folder(self.name, self._reporter)
        with loading(self.name):
            self._convert(base, folder)
        shutil.copyfile(base / "tokenizer.json", folder / "tokenizer.json")

    def _convert(self, base: Path, folder: Path) -> None:
        from transformers import AutoModel

        save_int8(AutoModel.from_pretrained(base, use_safetensors=True), base, folder)

    def _run(self, inputs: Sequence[str | tuple[str, str]], *, pooler: bool) -> Vectors:
        tokenizer, model = self._loaded

        def run(batch: list[Encoding]) -> list[Vectors]:
            output = model.forward_batch(
                [encoding.ids for encoding in batch],
                token_type_ids=[encoding.type_ids for encoding in batch],
            )
            if pooler:
                return list(np.array(output.pooler_output))
            states = np.array(output.last_hidden_state)
            return [row[: len(e)].mean(0) for row, e in zip(states, batch, strict=True)]

        return np.array(in_batches(run, tokenizer.encode_batch(list(inputs))))


class Embedder(_Bert):
    name = EMBEDDER

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text."""
        means = self._run(texts, pooler=False)
        return np.asarray(means / np.linalg.norm(means, axis=-1, keepdims=True), dtype=np.float32)

    def embed_words(self, texts: Sequence[str]) -> list[list[tuple[str, Vectors]]]:
        """Each text's words and signs, in lower case, with the vectors that they have there."""
        tokenizer, model = self._loaded

        def run(batch: list[Encoding]) -> list[Vectors]:
            return list(np.array(model.forward_batch([e.ids for e in batch]).last_hidden_state))

        def words_of(text: str, encoding: Encoding, states: Vectors) -> list[tuple[str, Vectors]]:
            ids = dict.fromkeys(id for id in encoding.word_ids if id is not None)
            spans = ((encoding.word_to_chars(id), encoding.word_to_tokens(id)) for id in ids)
            said = [(text[slice(*at)].lower(), states[slice(*own)].mean(0)) for at, own in spans]
            return said or [("", states[0])]

        encodings = tokenizer.encode_batch(list(texts))
        return list(map(words_of, texts, encodings, in_batches(run, encodings)))


class Scorer(_Bert):
    """An encoder under a linear head."""

    def _logits(self, inputs: Sequence[str | tuple[str, str]], *, pooler: bool) -> Vectors:
        pooled = self._run(inputs, pooler=pooler)
        return np.asarray(pooled @ self._head[:-1] + self._head[-1], dtype=np.float32)

    def _save(self, encoder: Any, head: Any, base: Path, folder: Path) -> None:
        save_int8(encoder, base, folder)
        parts = [part.detach().numpy().ravel() for part in head.parameters()]
        np.save(folder / "head.npy", np.concatenate(parts))

    @built_once
    def _head(self) -> Vectors:
        with loading(self.name, self._folder):
            return np.asarray(np.load(self._folder / "head.npy"))


class Reranker(Scorer):
    """Says how relevant a text is to a question. Plain hybrid search, a baseline, ranks by it."""

    name = RERANKER

    def score(self, question: str, texts: Sequence[str]) -> Vectors:
        """A logit for each text."""
        if not texts:
            return np.zeros(0, dtype=np.float32)
        return self._logits([(question, text) for text in texts], pooler=True)

    def _convert(self, base: Path, folder: Path) -> None:
        from transformers import AutoModelForSequenceClassification

        model = AutoModelForSequenceClassification.from_pretrained(base, use_safetensors=True)
        self._save(model.bert, model.classifier, base, folder)
