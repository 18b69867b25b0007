"""The Collector: for one aspect, what this thread, the project's others and the web say."""

from dataclasses import dataclass, field

import numpy as np

from whyso.agents.brief import Brief
from whyso.agents.prompts import ASPECTS
from whyso.records import Evidence, Notice, Quote
from whyso.retrieval.search import Search
from whyso.retrieval.web import Web
from whyso.text.words import keywords_of

_RANK_COST = 0.03
_ARGUMENTS_AN_ASPECT = 3  # about one restatement in four is faithful enough to stand
_RELEVANT = 0.35
_FEWEST_CHARACTERS = 40


@dataclass(frozen=True)
class Collected:
    evidence: list[Evidence]
    searches: list[str] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)


def nearest_aspects(search: Search, brief: Brief) -> list[str]:
    """All the aspects, by how near they are to what was said."""
    said = [brief.problem, brief.decision, *(quote.text for quote in brief.arguments()[:5])]
    vectors = search.embedder.embed([*map(_described, ASPECTS), *said])
    cosines = vectors[: len(ASPECTS)] @ vectors[len(ASPECTS) :].T
    nearness = dict(zip(ASPECTS, cosines.max(axis=1) + cosines.mean(axis=1), strict=True))
    return sorted(ASPECTS, key=lambda aspect: -nearness[aspect])


def share_out(search: Search, brief: Brief, aspects: list[str]) -> dict[str, list[Quote]]:
    """Deals the recorded arguments to the aspects that they fit, favouring the best reasons."""
    from scipy.optimize import linear_sum_assignment

    quotes = [quote for quote in brief.arguments() if len(quote.text) >= _FEWEST_CHARACTERS]
    vectors = search.embedder.embed([*map(_described, aspects), *(quote.text for quote in quotes)])
    fit = vectors[: len(aspects)] @ vectors[len(aspects) :].T - _RANK_COST * np.arange(len(quotes))
    shares: dict[str, list[Quote]] = {aspect: [] for aspect in aspects}
    left = np.arange(len(quotes))
    for _ in range(_ARGUMENTS_AN_ASPECT):
        rows, columns = linear_sum_assignment(fit[:, left], maximize=True)
        for row, index in zip(rows, left[columns], strict=True):
            shares[aspects[row]].append(quotes[index])
        left = np.delete(left, columns)
    return shares


def collect_evidence(
    search: Search, web: Web | None, brief: Brief, aspect: str, limit: int
) -> Collected:
    topic = f"{brief.problem} {brief.decision}"
    from_web = Collected([])
    if web:
        phrases = search_phrases(brief, aspect)
        passages, warnings = web.passages(
            phrases, topic, (limit + 1) // 2 if brief.thread else limit, brief.avoid
        )
        from_web = Collected(list(passages), phrases, warnings)
    room = limit - len(from_web.evidence)
    own = _nearest(search, _described(aspect), brief.arguments(), (room + 1) // 2, least=0)
    others = _from_other_threads(search, brief, aspect, room - len(own)) if brief.thread else []
    return Collected([*own, *others, *from_web.evidence], from_web.searches, from_web.warnings)


def search_phrases(brief: Brief, aspect: str) -> list[str]:
    """Made from the user's own words, so that nothing in a thread can leave the machine."""
    subject = " ".join(keywords_of(brief.subject)[:8])
    return [f"{subject} {aspect}", f"{subject} {aspect} trade-offs", f"{subject} {aspect} problems"]


def _from_other_threads(search: Search, brief: Brief, aspect: str, limit: int) -> list[Quote]:
    topic = f"{brief.subject} {aspect}"
    passages = search.background(topic, 2 * limit, without=brief.thread)
    sentences = [q for id, passage in passages for q in passage.quotes(search.store.thread(id))]
    return _nearest(search, f"{topic} {brief.decision}", sentences, limit, least=_RELEVANT)


def _nearest(
    search: Search, topic: str, quotes: list[Quote], limit: int, least: float
) -> list[Quote]:
    quotes = [quote for quote in quotes if len(quote.text) >= _FEWEST_CHARACTERS]
    if not quotes or not limit:
        return []
    wanted, *vectors = search.embedder.embed([topic, *(quote.text for quote in quotes)])
    cosines = np.array(vectors) @ wanted
    return [quotes[index] for index in np.argsort(-cosines)[:limit] if cosines[index] >= least]


def _described(aspect: str) -> str:
    return f"{aspect}: {ASPECTS[aspect]}"
