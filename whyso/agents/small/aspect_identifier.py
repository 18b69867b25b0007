"""The Aspect Identifier: which qualities, such as security or speed, a decision bears on."""

import numpy as np

from whyso.agents.branch import Branch
from whyso.agents.brief import Brief
from whyso.agents.qualities import QUALITIES, described
from whyso.agents.run import Run
from whyso.agents.small import prompts
from whyso.agents.small.digest import Digest, digest_of, long_enough
from whyso.lazy import LOADING
from whyso.models.encoders import Embedder
from whyso.records import Quote

_ASPECTS_ON_A_CPU, _ASPECTS_ELSEWHERE = 3, 6
_RANK_COST = 0.03  # what an argument's fit loses for each argument that is ranked above it
_ARGUMENTS_AN_ASPECT = 3  # about one restatement in four is faithful enough to be kept


def identify_aspects(run: Run, brief: Brief) -> list[Branch]:
    """A Branch for each aspect, with the recorded arguments that fit it."""
    chat, embedder, digest = run.plain_chat, run.kit.search.embedder, digest_of(brief)
    count = run.kit.settings.aspects or (_ASPECTS_ON_A_CPU if chat.is_slow else _ASPECTS_ELSEWHERE)
    # If it is offered them all, a small model names the same few for every decision.
    offered = count + 1 if chat.is_slow else len(QUALITIES)
    among = _nearest_aspects(embedder, digest)[:offered]
    names = chat.choose(prompts.identify_aspects(digest, count, among), among)[:count]
    arguments = _share_out(embedder, digest, names)
    return [
        Branch(place, name, brief, arguments=arguments[name]) for place, name in enumerate(names)
    ]


def _nearest_aspects(embedder: Embedder, digest: Digest) -> list[str]:
    """All the aspects, those nearest in meaning to what was said first."""
    said = [digest.problem, digest.decision, *(quote.text for quote in digest.arguments()[:5])]
    vectors = embedder.embed([*map(described, QUALITIES), *said])
    cosines = vectors[: len(QUALITIES)] @ vectors[len(QUALITIES) :].T
    nearness = dict(zip(QUALITIES, cosines.max(axis=1) + cosines.mean(axis=1), strict=True))
    return sorted(QUALITIES, key=lambda aspect: -nearness[aspect])


def _share_out(embedder: Embedder, digest: Digest, aspects: list[str]) -> dict[str, list[Quote]]:
    """Deals the recorded arguments to the aspects that they fit, favouring the best reasons."""
    with LOADING:  # It is slow to import, and a quick answer does not need it.
        from scipy.optimize import linear_sum_assignment

    quotes = long_enough(digest.arguments())
    vectors = embedder.embed([*map(described, aspects), *(quote.text for quote in quotes)])
    fit = vectors[: len(aspects)] @ vectors[len(aspects) :].T - _RANK_COST * np.arange(len(quotes))
    shares: dict[str, list[Quote]] = {aspect: [] for aspect in aspects}
    left = np.arange(len(quotes))
    for _ in range(_ARGUMENTS_AN_ASPECT):
        rows, columns = linear_sum_assignment(fit[:, left], maximize=True)
        for row, index in zip(rows, left[columns], strict=True):
            shares[aspects[row]].append(quotes[index])
        left = np.delete(left, columns)
    return shares
