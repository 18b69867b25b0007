"""Runs the reader's network in int8, with CTranslate2. It is converted once, on first use."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from whyso.lazy import built_once
from whyso.models.downloads import loading, model_folder, prepared_folder, save_int8
from whyso.models.encoders import in_batches, open_encoder
from whyso.progress import Reporter
from whyso.reader.card import Recipe
from whyso.reader.marks import Marks, marks_of
from whyso.reader.windows import Tokens, Window, open_tokenizer, tokens_of


class Marker:
    def __init__(self, recipe: Recipe, weights: Path, cache: Path, reporter: Reporter) -> None:
        self._recipe, self._weights, self._cache, self._reporter = recipe, weights, cache, reporter

    def mark(self, question: str, windows: Sequence[Window]) -> list[Marks]:
        tokenizer, encoder, head = self._loaded

        def run(batch: list[Tokens]) -> list[Marks]:
            ids = [tokens.ids for tokens in batch]
            output = encoder.forward_batch(ids, token_type_ids=[[0] * len(own) for own in ids])
            # einsum, because a matrix product would start BLAS's threads beside the encoder's.
            states = np.array(output.last_hidden_state)
            logits = np.einsum("wth,ch->wtc", states, head[:, :-1]) + head[:, -1]
            return [
                marks_of(own[: len(tokens.ids)], tokens.members(), np)
                for own, tokens in zip(logits, batch, strict=True)
            ]

        return in_batches(run, tokens_of(tokenizer, question, windows))

    @built_once
    def _loaded(self) -> tuple[Any, Any, Any]:
        tuning = f"reader {hashlib.sha256(self._weights.read_bytes()).hexdigest()}"
        base = self._recipe.base
        folder = prepared_folder(self._cache, base, tuning, self._convert, self._reporter)
        with loading(base, folder):
            return open_tokenizer(folder), open_encoder(folder), np.load(folder / "head.npy")

    def _convert(self, folder: Path) -> None:
        from whyso.models.weights import load_trained
        from whyso.reader.network import Network

        base = model_folder(self._recipe.base, self._reporter)
        with loading(self._recipe.base):
            network = Network(base, self._recipe.rank, self._recipe.layers)
            load_trained(network, self._weights)
            save_int8(network.encoder.merge_and_unload(), base, folder)
        head = [part.detach().numpy() for part in (network.head.weight, network.head.bias)]
        np.save(folder / "head.npy", np.column_stack(head))
        shutil.copyfile(base / "tokenizer.json", folder / "tokenizer.json")
