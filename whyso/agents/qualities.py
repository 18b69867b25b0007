"""The aspects that can be named without a capable model, and which of them a sentence is about."""

from collections.abc import Sequence

import numpy as np

from whyso.models.encoders import Embedder
from whyso.text.words import without_urls

# A small model picks among these by their first tokens, so those must differ.
QUALITIES = {
    "security": "attacks, abuse, leaks, vulnerabilities and who may do what",
    "performance": "speed, latency, throughput, memory and size",
    "compatibility": "existing users, old versions, upgrades and breaking changes",
    "correctness": "bugs, wrong results, races and undefined behaviour",
    "reliability": "failures, crashes, recovery and lost data",
    "simplicity": "how much code and complexity there is to understand",
    "maintainability": "the effort of reviewing, changing and keeping up the code",
    "usability": "how easy and safe it is for users and operators to use",
    "flexibility": "configuration, choice and room for later needs",
    "portability": "platforms, compilers, dependencies and licences",
    "testing": "test coverage, flaky tests and ease of debugging",
}
# A sentence is surely about a quality if its cosine is at least this, and so far ahead of the next.
_NEAR, _AHEAD = 0.3, 0.08


def described(quality: str) -> str:
    return f"{quality}: {QUALITIES[quality]}"


def qualities_of(embedder: Embedder, sentences: Sequence[str]) -> list[str]:
    """For each sentence the quality that it is surely about, or else an empty string."""
    if not sentences:
        return []
    names = list(QUALITIES)
    vectors = embedder.embed([*map(described, names), *map(without_urls, sentences)])
    found = []
    for cosines in vectors[len(names) :] @ vectors[: len(names)].T:
        second, first = np.sort(cosines)[-2:]
        is_sure = first >= _NEAR and first - second >= _AHEAD
        found.append(names[np.argmax(cosines)] if is_sure else "")
    return found
