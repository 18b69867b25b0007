"""Encoders of whole texts: the embedder, and classifiers of a pair of texts."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from whyso.lazy import built_once
from whyso.models.checkpoints import Checkpoint
from whyso.models.runtime import Encoder, read_tokenizer
from whyso.progress import Reporter
from whyso.settings import EMBEDDER, RERANKER, Device

TOKENS = 192

Vectors = NDArray[np.float32]


class TextEncoder:
    name: str
    tokens = TOKENS  # that are read of a text
    int8 = True

    def __init__(
        self,
        cache: Path,
        reporter: Reporter,
        device: Device | None = None,
        tuning: Path | None = None,
    ) -> None:
        self._encoder = Encoder(self.name, cache, reporter, device, tuning, int8=self.int8)
        self.device = self._encoder.device

    @built_once
    def _tokenizer(self) -> Tokenizer:
        return read_tokenizer(self._encoder.folder, self.tokens)

    def _means(self, texts: Sequence[str]) -> Vectors:
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch(list(texts))]
        return np.array(self._encoder.read(ids, lambda _, states: states.mean(0)))


class Embedder(TextEncoder):
    name = EMBEDDER

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text."""
        means = self._means(texts)
        return np.asarray(means / np.linalg.norm(means, axis=-1, keepdims=True), dtype=np.float32)

    def embed_words(self, texts: Sequence[str]) -> list[list[tuple[str, Vectors]]]:
        """Each text's words and signs, in lower case, with the vectors that they have there."""
        encodings = self._tokenizer.encode_batch(list(texts))

        def words_of(index: int, states: Vectors) -> list[tuple[str, Vectors]]:
            text, encoding = texts[index], encodings[index]
            ids = dict.fromkeys(id for id in encoding.word_ids if id is not None)
            spans: list[Any] = [
                (encoding.word_to_chars(i), encoding.word_to_tokens(i)) for i in ids
            ]
            said = [(text[slice(*at)].lower(), states[slice(*own)].mean(0)) for at, own in spans]
            return said or [("", states[0])]

        return self._encoder.read([encoding.ids for encoding in encodings], words_of)


class PairClassifier(TextEncoder):
    """An encoder under the two layers that transformers puts on its first token."""

    def _logits(
        self, pairs: Sequence[tuple[str, str]], activation: Callable[[Vectors], Vectors]
    ) -> Vectors:
        head, encodings = self._head, self._tokenizer.encode_batch(list(pairs))

        def logits(_: int, states: Vectors) -> Vectors:
            pooled = activation(head["pooler.dense.weight"] @ states[0] + head["pooler.dense.bias"])
            return head["classifier.weight"] @ pooled + head["classifier.bias"]

        ids, types = [each.ids for each in encodings], [each.type_ids for each in encodings]
        return np.array(self._encoder.read(ids, logits, types=types), dtype=np.float32)

    @built_once
    def _head(self) -> dict[str, Vectors]:
        return Checkpoint(self._encoder.folder).classifier()


class Reranker(PairClassifier):
    """Says how relevant a text is to a question. Plain hybrid search, a baseline, ranks by it."""

    name = RERANKER

    def score(self, question: str, texts: Sequence[str]) -> Vectors:
        """A logit for each text."""
        return self._logits([(question, text) for text in texts], np.tanh).ravel()
