"""Where a chat model's server is, so that the user hears before text leaves the machine."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit

from whyso.errors import ModelError

OPENAI_HOST = "api.openai.com"

# For each provider, the variables that its library reads for an address, and its default.
_ADDRESSES = {
    "openai": (("OPENAI_API_BASE", "OPENAI_BASE_URL"), f"https://{OPENAI_HOST}/v1"),
    "anthropic": (("ANTHROPIC_API_URL", "ANTHROPIC_BASE_URL"), "https://api.anthropic.com"),
    "ollama": (("OLLAMA_HOST",), "http://127.0.0.1:11434"),
    "azure_openai": (("AZURE_OPENAI_ENDPOINT",), None),
}


def address_of(provider: str, base_url: str | None) -> str | None:
    """None for a provider whose address only its own library knows."""
    variables, default = _ADDRESSES.get(provider, ((), None))
    return next(filter(None, [base_url, *map(os.environ.get, variables)]), default)


def host_of(address: str) -> str:
    """Ollama's addresses may lack the scheme, and even the host, as in `:11434`."""
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname or "localhost"
    except ValueError as error:
        raise ModelError(f"the address of the model's server is not a URL: {error}") from error


def is_this_machine(host: str) -> bool:
    try:
        number = ip_address(host)
    except ValueError:
        return host == "localhost"
    return number.is_loopback or number.is_unspecified


def must_avoid_proxy(address: str) -> bool:
    """HTTP_PROXY applies even to this machine's own servers, and would carry the text away."""
    return is_this_machine(host_of(address)) and not address.startswith("https:")


def outside_receiver(provider: str, model: str, address: str | None) -> str | None:
    """Who gets the prompts, or None if they stay on this machine."""
    if address is None:
        return f"the servers of {provider}"
    host = host_of(address)
    if not is_this_machine(host):
        return host
    # Ollama passes the prompts for a model with such a tag on to its own service.
    return "ollama.com" if provider == "ollama" and model.endswith((":cloud", "-cloud")) else None
