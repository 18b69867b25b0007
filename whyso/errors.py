"""Every failure that whyso expects. A message is one line: what failed, and what to try."""

from collections.abc import Iterator
from contextlib import contextmanager


class WhysoError(Exception):
    """Something could not be done."""


class SourceError(WhysoError):
    """A file or tracker could not be read."""


class StoreError(WhysoError):
    """The store is empty, cannot be opened, or lacks what was asked for."""


class DamagedStore(StoreError):
    """Something in the store is not as whyso wrote it."""


class ModelError(WhysoError):
    """A model could not be downloaded, loaded or run."""


class NoModelSet(WhysoError):
    """Something needs a chat model, and none was chosen."""

    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} needs a chat model; choose one with --model or WHYSO_MODEL, such as "
            "ollama:NAME, openai:NAME, or local for a small one that whyso downloads"
        )


def unusable_proxy(error: Exception) -> str:
    """Words an HTTP client's refusal of the proxy settings, whose text may hold a password."""
    if isinstance(error, ImportError):
        return "a SOCKS proxy is set, which needs one more library: pip install socksio"
    return (
        "the proxy setting cannot be used; HTTPS_PROXY, HTTP_PROXY and ALL_PROXY take an address "
        "such as http://HOST:PORT, and NO_PROXY takes names with commas between them"
    )


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around the imports of an optional library."""
    try:
        yield
    except ImportError as error:
        advice = f"in whyso's checkout, run: pip install '.[{extra}]'"
        raise ModelError(f"{error.name or 'a library'} is not installed; {advice}") from error
