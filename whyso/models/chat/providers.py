"""From the name that `--model` gives to a LangChain chat model."""

import os
import re
from importlib import import_module
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

from whyso.errors import ModelError, needing_extra
from whyso.models.downloads import first_line
from whyso.progress import Reporter
from whyso.settings import Settings

# Room for a reasoning model to think before its one sentence.
_REPLY_TOKENS = 2048
# Ollama's default of 4,096 drops the start of a longer prompt without a word.
_OLLAMA_CONTEXT = 16384
_RETRIES = 2


def load_chat_model(settings: Settings, reporter: Reporter) -> BaseChatModel:
    named = re.fullmatch(r"([a-z_]{2,}):(.+)", settings.model)
    if named and not Path(settings.model).is_dir():
        return _remote(named[1], named[2], settings)
    if settings.base_url:
        return _remote("openai", settings.model, settings)
    from whyso.models.chat.local import load_local

    return load_local(settings.model, settings.cache, reporter)


def without_secrets(text: str) -> str:
    """Some servers repeat the key that they refuse."""
    for name, value in os.environ.items():
        if name.endswith(("_API_KEY", "_TOKEN")) and len(value) >= 8:
            text = text.replace(value, f"${name}")
    return text


def _remote(provider: str, name: str, settings: Settings) -> BaseChatModel:
    from langchain.chat_models import init_chat_model

    options: dict[str, Any] = {"base_url": settings.base_url} if settings.base_url else {}
    if provider == "ollama":
        options |= {"num_predict": _REPLY_TOKENS, "num_ctx": _OLLAMA_CONTEXT, "temperature": 0}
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
