"""The one place that calls a chat model, counts what the call used, and words its failure."""

import json
import os
import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any, NamedTuple

from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langsmith import tracing_context

from whyso.errors import ModelError
from whyso.models.chat.local import LocalChatModel
from whyso.models.downloads import first_line
from whyso.records import ModelUse

_CHARACTERS_A_TOKEN = 4
_SECONDS_BETWEEN_LOOKS = 0.05
_THOUGHTS = re.compile(r"<think>.*?(?:</think>|\Z)|\A.*?</think>", re.DOTALL)
_CUT_OFF = {"length", "max_tokens"}
_TOO_LONG = re.compile(r"context.(length|size|window)|(prompt|input) is too long", re.IGNORECASE)
_NO_TOOLS = re.compile(r"\btools?\b|tool.(choice|call|use)|function.call", re.IGNORECASE)


class PromptTooLong(ModelError):
    """The prompt does not fit the model's context."""


class ToolsRefused(ModelError):
    """The server or the model takes no tool calls."""


class Reply(NamedTuple):
    message: AIMessage
    text: str  # without the model's thinking
    cut_off: bool


class Transport:
    """The calls of one question or job. Several threads may use it at once."""

    def __init__(self, model: BaseChatModel, cancelled: threading.Event) -> None:
        self.model, self._cancelled = model, cancelled
        self.use = ModelUse()
        self._use_lock = threading.Lock()

    def send(self, messages: Sequence[BaseMessage], **options: Any) -> Reply:
        if self._cancelled.is_set():
            raise ModelError("stopped")
        try:
            if isinstance(self.model, LocalChatModel):
                message = self._invoke(messages, options | {"cancelled": self._cancelled})
            else:
                message = self._until_cancelled(lambda: self._invoke(messages, options))
        except ModelError:
            raise
        except Exception as error:  # Each provider has errors of its own.
            raise _failure(error, with_tools="tools" in options) from error
        self._count(messages, options, message)
        reasons = (message.response_metadata.get(f"{k}_reason") for k in ("finish", "stop", "done"))
        text = _THOUGHTS.sub("", message.text)
        return Reply(message, text, cut_off=any(reason in _CUT_OFF for reason in reasons))

    def _invoke(self, messages: Sequence[BaseMessage], options: dict[str, Any]) -> AIMessage:
        options = dict(options)
        tools = options.pop("tools", None)
        # LangSmith variables set for other work must not send threads off the machine.
        with tracing_context(enabled=False):
            model = self.model.bind_tools(tools) if tools else self.model
            return model.invoke(list(messages), **options)

    def _until_cancelled(self, call: Callable[[], AIMessage]) -> AIMessage:
        """A wait on a socket cannot be interrupted, so a thread that may be left behind does it."""
        future: Future[AIMessage] = Future()

        def run() -> None:
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not wait([future], _SECONDS_BETWEEN_LOOKS).done:
            if self._cancelled.is_set():
                raise ModelError("stopped")
        return future.result()

    def _count(
        self, messages: Sequence[BaseMessage], options: dict[str, Any], reply: AIMessage
    ) -> None:
        counted: Any = reply.usage_metadata or {}
        sent = counted.get("input_tokens") or tokens_in_prompt(messages, options.get("tools", ()))
        received = counted.get("output_tokens") or tokens_in_prompt([reply])
        with self._use_lock:
            self.use += ModelUse(calls=1, tokens_sent=sent, tokens_received=received)


def tokens_in(text: str) -> int:
    """An estimate, since a server's tokenizer is not at hand."""
    return -(-len(text.encode(errors="replace")) // _CHARACTERS_A_TOKEN)


def tokens_in_prompt(messages: Sequence[BaseMessage], tools: Sequence[dict[str, Any]] = ()) -> int:
    calls = [call["args"] for m in messages if isinstance(m, AIMessage) for call in m.tool_calls]
    parts = [*(message.text for message in messages), *map(json.dumps, [*calls, *tools])]
    return sum(map(tokens_in, parts))


def without_secrets(text: str) -> str:
    """Some servers repeat the key that they refuse."""
    for name, value in os.environ.items():
        if name.endswith(("_API_KEY", "_TOKEN")) and len(value) >= 8:
            text = text.replace(value, f"${name}")
    return text


def _failure(error: Exception, *, with_tools: bool) -> ModelError:
    said = without_secrets(first_line(error))
    if isinstance(error, ContextOverflowError) or _TOO_LONG.search(said):
        return PromptTooLong(f"the prompt is too long for the model: {said}")
    if with_tools and (isinstance(error, NotImplementedError) or _NO_TOOLS.search(said)):
        return ToolsRefused(f"the model takes no tool calls: {said}")
    return ModelError(said)
