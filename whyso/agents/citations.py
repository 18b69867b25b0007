"""A claim's basis follows from what it cites, whatever the model that wrote it says."""

import re
from collections.abc import Sequence

from whyso.records import Basis, Claim, Evidence, Quote, Side

LINK = re.compile(r"https?://|www\.|\[URL\]")
_LONGEST_CLAIM = 600


def claim_citing(text: str, side: Side | None, cited: Sequence[Evidence]) -> Claim:
    """It is `recorded` only if it needs nothing but quotes."""
    basis: Basis = "inferred"
    if cited:
        basis = "recorded" if all(isinstance(item, Quote) for item in cited) else "web"
    cites = tuple(dict.fromkeys(item.id for item in cited))
    return Claim(text=text, basis=basis, cites=cites, side=side)


def fault_of(text: str, numbers: Sequence[int] = (), shown: int = 0) -> str | None:
    """Why a written claim cannot be used, if so. It cites `numbers` of the `shown` items."""
    if unknown := [number for number in numbers if not 1 <= number <= shown]:
        return f"it cites number {unknown[0]}, which the model was never shown"
    if LINK.search(text):
        return "it holds a link"
    return None if 0 < len(text) <= _LONGEST_CLAIM else "it is empty or too long"
