"""The one place that calls a chat model, counts what the call used, and words its failure."""

import math
import os
import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from typing import Any, NamedTuple

from langchain_core.exceptions import ContextOverflowError
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langsmith import tracing_context

from whyso.errors import ModelError
from whyso.models.chat.local import LocalChatModel
from whyso.models.chat.tokens import fewest_tokens_in, tokens_in_prompt
from whyso.models.downloads import first_line
from whyso.progress import Reporter
from whyso.records import ModelUse

RETRIES = 2
# In a model's metadata: how many seconds a call may take in all, its client's retries included.
SECONDS_TO_REPLY = "whyso_seconds_to_reply"

_SECONDS_BETWEEN_LOOKS = 0.25
# Thinking comes first, and the template may have written its opening tag. A JSON reply that merely
# mentions the tag is left alone.
_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)|\A(?!\s*[{`]).*?</think>", re.DOTALL)
_CUT_OFF = {"length", "max_tokens", "incomplete", "model_context_window_exceeded"}
_DECLINED = {"refusal", "content_filter"}
# No model's context is smaller. A lower count means that the server counts in some other way.
_SMALLEST_CONTEXT = 1024

# Servers have no common codes for these failures, so their messages are read.
_TOO_LONG = re.compile(r"context.(length|size|window)|(prompt|input) is too long", re.IGNORECASE)
_NO_TOOLS = re.compile(r"\btools?\b|tool.(choice|call|use)|function.call", re.IGNORECASE)
_NO_SCHEMA = re.compile(
    r"response.format|json.schema|output.(format|config)|structured.output", re.IGNORECASE
)


class PromptTooLong(ModelError):
    """The prompt does not fit the model's context."""


class ToolsRefused(ModelError):
    """The server or the model takes no tool calls."""


class SchemaRefused(ModelError):
    """The server or the model cannot be held to a schema."""


class Stoppable:
    """Marks a server's model that takes `cancelled`, and hangs up so that the server stops too."""


class Reply(NamedTuple):
    message: AIMessage
    text: str  # without the model's thinking
    cut_off: bool


class Transport:
    """The calls of one question or job. Several threads may use it at once."""

    def __init__(
        self, model: BaseChatModel, cancelled: threading.Event, reporter: Reporter | None = None
    ) -> None:
        self.model, self._cancelled, self._reporter = model, cancelled, reporter or Reporter()
        self.use = ModelUse()
        self._use_lock = threading.Lock()

    def send(self, messages: Sequence[BaseMessage], **options: Any) -> Reply:
        """`tools`, in OpenAI's form, are bound to the model. Other options are passed to it."""
        stop_if(self._cancelled)
        if isinstance(self.model, LocalChatModel | Stoppable):
            options["cancelled"] = self._cancelled
        try:
            if isinstance(self.model, LocalChatModel):
                message = self._invoke(messages, options)
            else:
                message = self._until_cancelled(lambda: self._invoke(messages, options))
        except ModelError:
            raise
        except Exception as error:  # Each provider has errors of its own.
            raise _failure(error, options) from error
        self._count(messages, options, message)
        read = message.usage_metadata["input_tokens"] if message.usage_metadata else 0
        if _SMALLEST_CONTEXT <= read < fewest_tokens_in(messages):
            raise PromptTooLong(f"the server read only {read:,} tokens of the prompt")
        kinds = ("finish", "normalized_finish", "stop", "done")
        reasons = {str(message.response_metadata.get(f"{kind}_reason")).lower() for kind in kinds}
        if reasons & _DECLINED:
            raise ModelError("the model declined to reply")
        return Reply(message, _THOUGHTS.sub("", message.text), cut_off=bool(reasons & _CUT_OFF))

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
        began, limit = time.monotonic(), (self.model.metadata or {}).get(SECONDS_TO_REPLY, math.inf)
        while not wait([future], _SECONDS_BETWEEN_LOOKS).done:
            stop_if(self._cancelled)
            if (waited := time.monotonic() - began) > limit:
                raise TimeoutError
            self._reporter.waiting(int(waited))
        return future.result()

    def _count(
        self, messages: Sequence[BaseMessage], options: dict[str, Any], reply: AIMessage
    ) -> None:
        counted: Any = reply.usage_metadata or {}
        sent = counted.get("input_tokens") or tokens_in_prompt(messages, options.get("tools", ()))
        received = counted.get("output_tokens") or tokens_in_prompt([reply])
        with self._use_lock:
            self.use += ModelUse(calls=1, tokens_sent=sent, tokens_received=received)


def stop_if(cancelled: threading.Event | None) -> None:
    if cancelled and cancelled.is_set():
        raise ModelError("stopped")


def safe_line(error: BaseException) -> str:
    """An error's first line, without secrets, since some servers repeat the key they refuse."""
    text, body = str(error), getattr(error, "body", None)
    if body and re.fullmatch(r"Error code: \d+", text):  # OpenAI's client knows one form of body.
        text += f" - {body}"
    for name, value in os.environ.items():
        if name.endswith(("_API_KEY", "_TOKEN")) and len(value) >= 8:
            text = text.replace(value, f"${name}")
    return first_line(Exception(text) if text.strip() else error)


def _failure(error: Exception, options: dict[str, Any]) -> ModelError:
    said, kind = safe_line(error), type(error).__name__
    if isinstance(error, ContextOverflowError) or _TOO_LONG.search(said):
        return PromptTooLong(f"the prompt is too long for the model: {said}")
    if "tools" in options and (isinstance(error, NotImplementedError) or _NO_TOOLS.search(said)):
        return ToolsRefused(f"the model takes no tool calls: {said}")
    if "response_format" in options and _NO_SCHEMA.search(said):
        return SchemaRefused(said)
    if "Timeout" in kind:
        return ModelError("the model's server timed out; raise the setting `timeout`")
    if "Connect" in kind:
        return ModelError(f"the model's server could not be reached; is it running? {said}")
    return ModelError(said)
