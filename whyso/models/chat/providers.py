"""From the name that `--model` gives to a LangChain chat model."""

import os
from importlib import import_module
from typing import Any

from langchain_core.language_models import BaseChatModel

from whyso.errors import ModelError, needing_extra
from whyso.models.chat.transport import without_secrets
from whyso.models.downloads import first_line
from whyso.progress import Reporter
from whyso.settings import Settings

# Room for a reasoning model to think before its one sentence.
_REPLY_TOKENS = 8192
_RETRIES = 2


def load_chat_model(settings: Settings, reporter: Reporter) -> BaseChatModel:
    if remote := settings.remote_model:
        return _remote(*remote, settings)
    from whyso.models.chat.local import load_local

    return load_local(settings.model, settings.cache, reporter)


def _remote(provider: str, name: str, settings: Settings) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    options: dict[str, Any] = {"base_url": settings.base_url} if settings.base_url else {}
    if provider == "ollama":
        options |= {"num_predict": _REPLY_TOKENS, "num_ctx": settings.context, "temperature": 0}
        options["client_kwargs"] = {"timeout": settings.timeout}
    else:
        options |= {"timeout": settings.timeout, "max_retries": _RETRIES}
        if provider == "openai" and settings.base_url:
            # ChatOpenAI would rename `max_tokens` to a name that such servers ignore.
            options |= {"extra_body": {"max_tokens": _REPLY_TOKENS}, "use_responses_api": False}
            options |= {"api_key": os.environ.get("OPENAI_API_KEY") or "none", "temperature": 0}
        else:
            options["max_tokens"] = _REPLY_TOKENS
    if provider == "anthropic":
        with needing_extra("anthropic"):
            import_module("langchain_anthropic")
    try:
        model: BaseChatModel = init_chat_model(name, model_provider=provider, **options)
    except Exception as error:  # each provider has errors of its own
        cause = without_secrets(first_line(error))
        raise ModelError(f"{settings.model} could not be set up: {cause}") from error
    return model
