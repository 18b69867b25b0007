"""A Hugging Face model on this machine, as a LangChain chat model."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import PrivateAttr

from whyso.errors import ModelError
from whyso.lazy import LOADING
from whyso.models.chat.batching import Batcher
from whyso.models.chat.engines import Engine, Int8Engine, Request, TorchEngine
from whyso.models.devices import best_device
from whyso.models.downloads import loading, model_folder, prepared_folder, save_int8
from whyso.progress import Reporter
from whyso.settings import Device
from whyso.text.sentences import split_sentences

_LARGEST_BATCH = 8
_MOST_PADDING = 48


class _Call(NamedTuple):
    request: Request
    scores: bool


class LocalChatModel(BaseChatModel):
    """Calls made at the same moment run as one batch, and their system message is read once.

    A last message from the assistant is continued. With `choices`, nothing is written: the reply
    is the choices, in the order of how likely each is to come next.
    """

    tokenizer: Any
    engine: Any
    on_cpu: bool = True
    window: int | None = None  # how many tokens the model can hold
    _batcher: Batcher[_Call, Any] = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        super().model_post_init(context)
        self._batcher = Batcher(self._run)

    @property
    def _llm_type(self) -> str:
        return "whyso-local"

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        *,
        max_tokens: int = 256,
        sentences: int | None = None,
        choices: Sequence[str] = (),
        cancelled: threading.Event | None = None,
        **_: Any,
    ) -> ChatResult:
        with LOADING:
            from whyso.models.chat.templates import encode_chat

        def is_finished(tokens: list[int]) -> bool:
            text = self._decode(tokens)
            if (cancelled and cancelled.is_set()) or any(mark in text for mark in stop or ()):
                return True
            return bool(sentences) and len(list(split_sentences(text))) > (sentences or 0)

        request = Request(*encode_chat(self.tokenizer, messages), max_tokens, is_finished)
        read, written = len(request.prefix) + len(request.rest), 1
        if self.window and read + max_tokens > self.window:
            raise ContextOverflowError(
                f"it has {read:,} tokens, and the model holds {self.window:,}"
            )
        result = self._batcher(_Call(request, scores=bool(choices)))
        if choices:
            space = " " if isinstance(messages[-1], AIMessage) else ""
            first = {
                c: self.tokenizer.encode(space + c, add_special_tokens=False)[0] for c in choices
            }
            reply = AIMessage(", ".join(sorted(choices, key=lambda choice: -result[first[choice]])))
        else:
            reason = "length" if len(result) >= max_tokens else "stop"
            text, written = self._decode(result), len(result)
            if ends := [text.index(mark) for mark in stop or () if mark in text]:
                text, reason = text[: min(ends)] + ".", "stop"
            reply = AIMessage(text, response_metadata={"finish_reason": reason})
        reply.usage_metadata = {
            "input_tokens": read,
            "output_tokens": written,
            "total_tokens": read + written,
        }
        return ChatResult(generations=[ChatGeneration(message=reply)])

    def _decode(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))

    def _run(self, calls: list[_Call]) -> list[Any]:
        engine: Engine = self.engine
        results: dict[int, Any] = {}
        for batch in _batches(calls):
            run = engine.next_logits if calls[batch[0]].scores else engine.write
            results |= zip(batch, run([calls[index].request for index in batch]), strict=True)
        return [results[index] for index in range(len(calls))]


def load_local(
    name: str, cache: Path, reporter: Reporter, device: Device | None = None
) -> LocalChatModel:
    from transformers import AutoConfig, AutoTokenizer

    on_cpu = best_device(device).type == "cpu"
    base = model_folder(name, reporter)
    with loading(name):
        tokenizer, config = AutoTokenizer.from_pretrained(base), AutoConfig.from_pretrained(base)
        if not tokenizer.chat_template:
            raise ModelError(f"{name} is not a chat model: it has no chat template")
        window = getattr(config, "max_position_embeddings", None)
        biased = getattr(config, "attention_bias", False) or getattr(config, "mlp_bias", False)
        if not on_cpu or config.model_type != "llama" or biased:
            engine: Engine = TorchEngine(base, tokenizer, device)
            return LocalChatModel(tokenizer=tokenizer, engine=engine, on_cpu=on_cpu, window=window)

        def prepare(folder: Path) -> None:
            from whyso.models.chat.outliers import without_outliers

            reporter.say(f"Preparing {name} for this CPU, once. This takes a minute or two.")
            save_int8(without_outliers(base), base, folder)

        folder = prepared_folder(cache, name, "rotated int8", prepare, reporter)
    with loading(name, folder):
        engine = Int8Engine(folder, tokenizer)
        return LocalChatModel(tokenizer=tokenizer, engine=engine, window=window)


def _batches(calls: list[_Call]) -> list[list[int]]:
    """Indexes of calls that can run together: of one kind and prefix, and of about one length."""

    def kind(index: int) -> tuple[bool, tuple[int, ...]]:
        return calls[index].scores, calls[index].request.prefix

    def length(index: int) -> int:
        return len(calls[index].request.rest)

    batches: list[list[int]] = []
    for index in sorted(range(len(calls)), key=lambda index: (kind(index), length(index))):
        last = batches[-1] if batches else []
        fits = 0 < len(last) < _LARGEST_BATCH and kind(last[0]) == kind(index)
        if fits and length(index) - length(last[0]) <= _MOST_PADDING:
            last.append(index)
        else:
            batches.append([index])
    return batches
