"""Ollama, through its own protocol, in which a client can set the size of the context."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_ollama import ChatOllama
from pydantic import PrivateAttr
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from whyso.errors import ModelError
from whyso.models.chat.hosts import must_avoid_proxy
from whyso.models.chat.tokens import fewest_tokens_in, reply_tokens
from whyso.models.chat.transport import RETRIES, PromptTooLong, Stoppable, stop_if
from whyso.settings import Settings

_BUSY = {429, 502, 503}
_FIRST_PAUSE_SECONDS = 0.5


class OllamaServer(ChatOllama, Stoppable):
    """Ollama serves `at_once` requests, and others would time out in its queue. They wait here."""

    num_ctx: int
    at_once: int = 1
    _places: threading.Semaphore = PrivateAttr()
    _timeouts: int = PrivateAttr(0)

    def model_post_init(self, context: Any) -> None:
        super().model_post_init(context)
        self._places = threading.Semaphore(self.at_once)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        cancelled: threading.Event | None = None,
        **options: Any,
    ) -> ChatResult:
        def chunks() -> Iterator[ChatGenerationChunk]:
            stop_if(cancelled)
            for chunk in self._stream(messages, stop, run_manager, **options):
                stop_if(cancelled)
                yield chunk

        # An old Ollama cuts a long prompt even when told not to, so its length is checked too.
        self._check_room(fewest_tokens_in(messages))
        retrying = Retrying(
            retry=retry_if_exception(_is_busy),
            stop=stop_after_attempt(1 + RETRIES),
            wait=wait_exponential(_FIRST_PAUSE_SECONDS),
            reraise=True,
        )
        with self._turn():
            result = retrying(lambda: generate_from_stream(chunks()))
        reply = result.generations[0].message
        if not (result.generations[0].generation_info or {}).get("done"):
            raise ModelError("the model's reply was cut off: the server closed the connection")
        if isinstance(reply, AIMessage) and reply.usage_metadata:
            self._check_room(reply.usage_metadata["total_tokens"] - 1)
        return result

    def _check_room(self, tokens: int) -> None:
        if tokens >= self.num_ctx:
            raise PromptTooLong(
                f"the prompt is too long for a context of {self.num_ctx:,} tokens; "
                "raise the setting `context`"
            )

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """If the server stops answering, those who wait fail too, and do not each try in turn."""
        timeouts = self._timeouts
        with self._places:
            if self._timeouts > timeouts:
                raise httpx.ReadTimeout("timed out")
            try:
                yield
            except httpx.TimeoutException:
                self._timeouts += 1
                raise


def load_ollama(name: str, address: str, settings: Settings) -> OllamaServer:
    parallel = os.environ.get("OLLAMA_NUM_PARALLEL", "")
    return OllamaServer(
        model=name,
        base_url=settings.base_url,  # Without one, the client reads OLLAMA_HOST itself.
        num_ctx=settings.context,
        num_predict=reply_tokens(settings.context),
        temperature=0,
        # Thinking would use up the reply's tokens. gpt-oss cannot turn it off, only down.
        reasoning="low" if "gpt-oss" in name else False,
        at_once=max(int(parallel), 1) if parallel.isdecimal() else 1,
        client_kwargs={"timeout": settings.timeout, "trust_env": not must_avoid_proxy(address)},
        sync_client_kwargs={"auth": _forbid_cutting},
    )


def _forbid_cutting(request: httpx.Request) -> httpx.Request:
    """Has Ollama refuse a prompt that does not fit, where it would silently drop the start.

    Ollama's client has no argument for these two fields, and `auth` is httpx's hook for changing
    a request.
    """
    body = json.loads(request.content) | {"truncate": False, "shift": False}
    headers = {name: value for name, value in request.headers.items() if name != "content-length"}
    return httpx.Request(
        request.method, request.url, headers=headers, json=body, extensions=request.extensions
    )


def _is_busy(error: BaseException) -> bool:
    return getattr(error, "status_code", 0) in _BUSY
