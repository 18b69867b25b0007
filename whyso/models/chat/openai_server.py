"""OpenAI's service, and the servers that copy its protocol, such as llama.cpp and vLLM."""

import json
import os
import re
import threading
from collections.abc import Iterable
from typing import Any

import httpx2
import openai
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI
from pydantic import PrivateAttr

from whyso.errors import ModelError
from whyso.models.chat.hosts import OPENAI_HOST, host_of, must_avoid_proxy
from whyso.models.chat.tokens import fewest_tokens_in, reply_tokens
from whyso.models.chat.transport import RETRIES, PromptTooLong, Stoppable, safe_line, stop_if
from whyso.settings import Settings

_REASONING_MODEL = re.compile(r"(^|/)(o\d|gpt-[5-9](?!.*chat))")
# OpenAI counts a model's hidden reasoning against the cap, and advises at least 25,000.
_REASONING_TOKENS = 32768
# The parameters that whyso can do without, and how a server's refusal names each.
_OPTIONAL = {
    "temperature": r"temperature",
    "max_tokens": r"max_tokens|in the completion|output tokens",
    "max_completion_tokens": r"max_completion_tokens|in the completion|output tokens",
    "stream_options": r"stream_options",
    "stream": r"\bstream(ing)?\b",
}
_SMALLEST_OLLAMA_WINDOW = 2048


class OpenAIServer(ChatOpenAI, Stoppable):
    """Streams each reply, so that the timeout measures silence and a cancelled reply stops.

    Servers differ in the parameters that they take, and a model's name need not say what it is. So
    an optional parameter that the server refuses is left out from then on.
    """

    parameters: dict[str, Any]
    _refused: frozenset[str] = PrivateAttr(frozenset())

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        cancelled: threading.Event | None = None,
        **options: Any,
    ) -> ChatResult:
        request = self._get_request_payload(messages, stop=stop, **options)
        if "messages" not in request:  # This model is served only by OpenAI's Responses API.
            options["max_completion_tokens"] = _REASONING_TOKENS
            return super()._generate(messages, stop, run_manager, **options)
        completion = self._complete(request, cancelled)
        if not isinstance(completion, dict) or not completion.get("choices"):
            raise ValueError(f"the server sent no reply, but {completion}")
        if completion.get("system_fingerprint") == "fp_ollama":
            _check_that_ollama_read_all(messages, completion)
        return self._create_chat_result(completion)

    def _complete(self, request: dict[str, Any], cancelled: threading.Event | None) -> Any:
        refused = self._refused
        while True:
            optional = _without(self.parameters, refused)
            try:
                response = self.client.with_raw_response.create(**request | optional)
                break
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                said = safe_line(error)
                named = {name for name in optional if re.search(_OPTIONAL[name], said)}
                if not named:
                    raise
                refused |= named
        self._refused |= refused
        try:
            if "event-stream" in response.headers.get("content-type", ""):
                return _joined((chunk.to_dict() for chunk in response.parse()), cancelled)
            return json.loads(response.http_response.read())
        except json.JSONDecodeError as error:
            raise ModelError("the server's reply is not JSON; check its address") from error
        finally:
            response.http_response.close()


class _Impatient(openai.DefaultHttpxClient):
    """OpenAI's client asks again after a time-out, which triples the wait, unless it is told of
    the time-out by an error of its own.
    """

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            return super().send(request, **options)
        except httpx2.TimeoutException as error:
            raise openai.APITimeoutError(request) from error


def load_openai(name: str, address: str, settings: Settings) -> OpenAIServer:
    hosted = host_of(address) == OPENAI_HOST
    key = os.environ.get("OPENAI_API_KEY")
    if hosted and not key:
        raise ModelError("OPENAI_API_KEY is not set")
    parameters: dict[str, Any] = {"stream": True, "stream_options": {"include_usage": True}}
    if _REASONING_MODEL.search(name):
        parameters["max_completion_tokens"] = _REASONING_TOKENS
    else:
        # Some servers ignore `max_completion_tokens`, which is OpenAI's newer name for the cap.
        parameters |= {"max_tokens": reply_tokens(settings.context), "temperature": 0}
    direct = must_avoid_proxy(address)
    proxy = None if direct else os.environ.get("OPENAI_PROXY") or None
    options: dict[str, Any] = {
        "api_key": key or "none",
        "timeout": settings.timeout,
        "max_retries": RETRIES,
        "use_responses_api": None if hosted else False,
        "http_client": _Impatient(trust_env=not direct, proxy=proxy),
        "http_async_client": openai.DefaultAsyncHttpxClient(trust_env=False),  # It is never used.
        "openai_proxy": None,
        "http_socket_options": (),  # Or LangChain warns that the proxy is not used.
    }
    return OpenAIServer(model=name, base_url=address, parameters=parameters, **options)


def _without(parameters: dict[str, Any], refused: frozenset[str]) -> dict[str, Any]:
    if "max_tokens" in refused:  # A model that reasons takes its cap under the newer name.
        parameters = parameters | {"max_completion_tokens": _REASONING_TOKENS}
    if "stream" in refused:
        refused |= {"stream_options"}
    return {name: value for name, value in parameters.items() if name not in refused}


def _joined(chunks: Iterable[dict[str, Any]], cancelled: threading.Event | None) -> dict[str, Any]:
    """A streamed reply, in the form that it would have had in one piece."""
    completion: dict[str, Any] = {}
    texts: dict[str, list[str]] = {"content": [], "refusal": []}
    calls: dict[object, dict[str, Any]] = {}
    finish_reason = None
    for chunk in chunks:
        stop_if(cancelled)
        completion |= {key: value for key, value in chunk.items() if value}
        for choice in chunk.get("choices") or ():
            finish_reason = choice.get("finish_reason") or finish_reason
            delta = choice.get("delta") or {}
            for kind, parts in texts.items():
                parts.append(delta.get(kind) or "")
            for part in delta.get("tool_calls") or ():
                begun = {"id": part.get("id"), "function": {"name": "", "arguments": ""}}
                function = calls.setdefault(part.get("index", part.get("id")), begun)["function"]
                for field in function:
                    function[field] += (part.get("function") or {}).get(field) or ""
    if not finish_reason:
        raise ModelError("the model's reply was cut off: the server closed the connection")
    message = {"role": "assistant", "tool_calls": list(calls.values())} | {
        kind: "".join(parts) for kind, parts in texts.items()
    }
    if message["refusal"]:
        finish_reason = "content_filter"
    return completion | {"choices": [{"message": message, "finish_reason": finish_reason}]}


def _check_that_ollama_read_all(messages: list[BaseMessage], completion: dict[str, Any]) -> None:
    """Through this protocol, Ollama cuts a long prompt down to its window and does not say so."""
    read = (completion.get("usage") or {}).get("prompt_tokens") or 0
    fills_a_window = read >= _SMALLEST_OLLAMA_WINDOW and read.bit_count() == 1
    if fills_a_window or 0 < read < fewest_tokens_in(messages):
        raise PromptTooLong(
            f"Ollama read only {read:,} tokens of the prompt; name the model as ollama:NAME, "
            "so that whyso can ask for a larger context"
        )
