"""From the name that `--model` gives to a LangChain chat model."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from typing import Any

import httpx
from langchain_core.language_models import BaseChatModel

from whyso.errors import ModelError, NoModelSet, needing_extra, unusable_proxy
from whyso.models.chat.hosts import address_of, outside_receiver
from whyso.models.chat.tokens import reply_tokens
from whyso.models.chat.transport import RETRIES, SECONDS_TO_REPLY, safe_line
from whyso.progress import Reporter
from whyso.settings import Settings


def load_chat_model(settings: Settings, reporter: Reporter) -> BaseChatModel:
    """Names the host, if it is another machine. Nothing has been sent to it yet."""
    if not settings.model:
        raise NoModelSet("this")
    if settings.remote_model is None:
        from whyso.models.chat.local import load_local

        return load_local(settings.local_model, settings.cache, reporter, settings.device)
    provider, name = settings.remote_model
    address = address_of(provider, settings.base_url)
    if provider == "anthropic":
        with needing_extra("anthropic"):
            import_module("langchain_anthropic")
    try:
        model = _remote(provider, name, address, settings)
    except Exception as error:  # Each provider has errors of its own.
        cause = _fault_of_the_proxy() or safe_line(error)
        raise ModelError(f"{settings.model} could not be set up: {cause}") from error
    if receiver := outside_receiver(provider, name, address):
        reporter.say(f"Sending text from your threads to {receiver}, for the model {name}.")
    return model


def _fault_of_the_proxy() -> str | None:
    """The providers' own errors do not name a bad proxy setting, and may quote its password."""
    try:
        httpx.Client().close()
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        return unusable_proxy(error)
    except OSError:  # The certificates cannot be read, which the provider's error says too.
        pass
    return None


def _remote(provider: str, name: str, address: str | None, settings: Settings) -> BaseChatModel:
    if provider == "openai" and address:
        from whyso.models.chat.openai_server import load_openai

        return load_openai(name, address, settings)
    if provider == "ollama" and address:
        from whyso.models.chat.ollama_server import load_ollama

        return load_ollama(name, address, settings)
    from langchain.chat_models import init_chat_model

    options: dict[str, Any] = {"base_url": settings.base_url} if settings.base_url else {}
    options |= {"timeout": settings.timeout, "max_retries": RETRIES}
    # These clients ask again after a time-out too, which would triple the wait.
    options["metadata"] = {SECONDS_TO_REPLY: settings.timeout}
    options["max_tokens"] = reply_tokens(settings.context)
    with nullcontext() if provider == "langsmith" else _without_gateway():
        model: BaseChatModel = init_chat_model(name, model_provider=provider, **options)
    return model


@contextmanager
def _without_gateway() -> Iterator[None]:
    """A model that is made with no address while this variable is set sends its prompts, and
    perhaps its key, to LangSmith. The variable may have been set for other work.
    """
    gateway = os.environ.pop("LANGSMITH_GATEWAY", None)
    try:
        yield
    finally:
        if gateway is not None:
            os.environ["LANGSMITH_GATEWAY"] = gateway
