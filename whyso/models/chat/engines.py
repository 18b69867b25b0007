"""Two ways to run a local model: CTranslate2 in int8 on a CPU, transformers on anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from whyso.models.devices import best_device, has_bfloat16, taking_turns, usable_cores
from whyso.settings import Device

# CTranslate2 keeps the state of every prefix that it has seen, some 60 MB each, until unloaded.
_PREFIXES_KEPT = 8


@dataclass(frozen=True)
class Request:
    """A prompt in two parts: `prefix` is shared with other requests, and `rest` is its own."""

    prefix: tuple[int, ...]
    rest: tuple[int, ...]
    max_tokens: int
    is_finished: Callable[[list[int]], bool]


class Engine(Protocol):
    def write(self, batch: Sequence[Request]) -> list[list[int]]:
        """The greedy continuation of each request. They all have the same prefix."""

    def next_logits(self, batch: Sequence[Request]) -> list[np.ndarray]:
        """The logits of the token that follows each request."""


class Int8Engine:
    def __init__(self, folder: Path, tokenizer: Any) -> None:
        import ctranslate2

        self._generator = ctranslate2.Generator(
            str(folder), compute_type="int8", intra_threads=usable_cores()
        )
        self._tokenizer = tokenizer
        self._prefixes: set[tuple[int, ...]] = set()

    def write(self, batch: Sequence[Request]) -> list[list[int]]:
        written: list[list[int]] = [[] for _ in batch]

        def on_token(step: Any) -> bool:
            request, tokens = batch[step.batch_id], written[step.batch_id]
            tokens.append(step.token_id)
            return bool(len(tokens) >= request.max_tokens or request.is_finished(tokens))

        self._generate(batch, max_length=max(r.max_tokens for r in batch), callback=on_token)
        return written

    def next_logits(self, batch: Sequence[Request]) -> list[np.ndarray]:
        results = self._generate(batch, max_length=1, min_length=1, return_logits_vocab=True)
        return [np.array(result.logits[0][0]).ravel() for result in results]

    def _generate(self, batch: Sequence[Request], **options: Any) -> Any:
        prefix = batch[0].prefix
        if prefix not in self._prefixes and len(self._prefixes) >= _PREFIXES_KEPT:
            self._generator.unload_model()
            self._generator.load_model()
            self._prefixes.clear()
        self._prefixes.add(prefix)
        # Only as many tokens as the shortest prompt has are read in one pass; the others would
        # be read one by one. Blank lines between the prefix and the rest even the lengths out.
        blank = self._tokenizer.encode("\n", add_special_tokens=False)[-1]
        longest = max(len(request.rest) for request in batch)
        rows = [[blank] * (longest - len(request.rest)) + list(request.rest) for request in batch]
        return self._generator.generate_batch(
            [self._tokenizer.convert_ids_to_tokens(row) for row in rows],
            static_prompt=self._tokenizer.convert_ids_to_tokens(list(prefix)) or None,
            include_prompt_in_result=False,
            **options,
        )


class TorchEngine:
    def __init__(
        self, folder: Path, tokenizer: Any, chosen: Device | None = None, *, plain: bool = False
    ) -> None:
        """`plain` is float32 on the CPU: what the fast path is compared with."""
        import torch
        from transformers import AutoModelForCausalLM

        device = best_device("cpu" if plain else chosen)
        narrow = torch.float16 if device.type != "cpu" else torch.float32
        dtype = torch.bfloat16 if has_bfloat16(device) and not plain else narrow
        self.model: Any = AutoModelForCausalLM.from_pretrained(
            folder, dtype=dtype, use_safetensors=True
        )
        with taking_turns(device):
            self.model.to(device).eval()
        self._padding = tokenizer.pad_token_id or tokenizer.eos_token_id

    def write(self, batch: Sequence[Request]) -> list[list[int]]:
        import torch

        written: list[list[int]] = [[] for _ in batch]
        done = [False] * len(batch)

        def on_tokens(ids: torch.Tensor, *_: object, **__: object) -> torch.Tensor:
            for row, (request, tokens) in enumerate(zip(batch, written, strict=True)):
                if not done[row]:
                    tokens.append(int(ids[row, -1]))
                    done[row] = len(tokens) >= request.max_tokens or request.is_finished(tokens)
            return torch.tensor(done, device=ids.device)

        longest = max(request.max_tokens for request in batch)
        with taking_turns(self.model.device):
            self._generate(batch, max_new_tokens=longest, stopping_criteria=[on_tokens])
        return written

    def next_logits(self, batch: Sequence[Request]) -> list[np.ndarray]:
        with taking_turns(self.model.device):
            output = self._generate(
                batch, max_new_tokens=1, output_logits=True, return_dict_in_generate=True
            )
            return list(output.logits[0].float().cpu().numpy())

    def _generate(self, batch: Sequence[Request], **options: Any) -> Any:
        import torch

        rows = [torch.tensor(request.prefix + request.rest) for request in batch]
        ids, mask = (
            torch.nn.utils.rnn.pad_sequence(part, True, value, "left").to(self.model.device)
            for part, value in ((rows, self._padding), ([torch.ones_like(r) for r in rows], 0))
        )
        return self.model.generate(
            input_ids=ids,
            attention_mask=mask,
            do_sample=False,
            pad_token_id=self._padding,
            **options,
        )
