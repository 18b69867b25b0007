"""The Collector: background on one aspect, from this thread, the project's others and the web."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from whyso.agents.branch import Branch
from whyso.agents.brief import Brief, long_enough
from whyso.agents.prompts import described
from whyso.records import Notice, Quote, WebPassage
from whyso.retrieval.search import Search
from whyso.text.words import keywords_of

if TYPE_CHECKING:
    from whyso.retrieval.web import Web

_RELEVANT = 0.35  # the least cosine at which a sentence of another thread serves as background


def collect(
    search: Search, web: "Web | None", branch: Branch, limit: int
) -> tuple[Branch, list[Notice]]:
    """The branch with at most `limit` pieces of evidence, and a warning if the web failed."""
    brief, aspect = branch.brief, branch.aspect
    phrases, from_web, warnings = list[str](), list[WebPassage](), list[Notice]()
    if web:
        # A decision that is in no tracker has only the web for background.
        share = (limit + 1) // 2 if brief.thread else limit
        topic = f"{brief.problem} {brief.decision}"
        wanted = _search_phrases(brief, aspect)
        from_web, phrases, warnings = web.passages(wanted, topic, share, brief.avoid)
    room = limit - len(from_web)
    own = _nearest(search, described(aspect), brief.arguments(), (room + 1) // 2, least=0)
    others = _from_other_threads(search, brief, aspect, room - len(own)) if brief.thread else []
    return replace(branch, evidence=[*own, *others, *from_web], searches=phrases), warnings


def _search_phrases(brief: Brief, aspect: str) -> list[str]:
    """They are made from the user's own words, so that nothing in a thread leaves the machine."""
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
    quotes = long_enough(quotes)
    if not quotes or not limit:
        return []
    wanted, *vectors = search.embedder.embed([topic, *(quote.text for quote in quotes)])
    cosines = np.array(vectors) @ wanted
    return [quotes[index] for index in np.argsort(-cosines)[:limit] if cosines[index] >= least]
