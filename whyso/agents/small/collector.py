"""The Collector: background on one aspect, from this thread, the project's others and the web."""

from dataclasses import replace

import numpy as np

from whyso.agents.branch import Branch
from whyso.agents.qualities import described
from whyso.agents.run import Run
from whyso.agents.small.digest import Digest, digest_of, long_enough
from whyso.records import Quote, WebPassage
from whyso.retrieval.search import Search
from whyso.text.words import keywords_of

_PASSAGES_ON_A_CPU, _PASSAGES_ELSEWHERE = 3, 10
_RELEVANT = 0.35  # the least cosine at which a sentence of another thread serves as background


def collect(run: Run, branch: Branch) -> Branch:
    brief, aspect, search = branch.brief, branch.aspect, run.extractor.search
    usual = _PASSAGES_ON_A_CPU if run.plain_chat.is_slow else _PASSAGES_ELSEWHERE
    digest, limit = digest_of(brief), run.kit.settings.passages or usual
    from_web = list[WebPassage]()
    if run.web:
        # A decision that is in no tracker has only the web for background.
        share = (limit + 1) // 2 if brief.thread else limit
        topic = f"{digest.problem} {digest.decision}"
        from_web = run.search_web(_search_phrases(digest, aspect), topic, share, brief.avoid)
    room = limit - len(from_web)
    own = _nearest(search, described(aspect), digest.arguments(), (room + 1) // 2, least=0)
    others = _from_other_threads(search, digest, branch, room - len(own)) if brief.thread else []
    return replace(branch, evidence=[*own, *others, *from_web])


def _search_phrases(digest: Digest, aspect: str) -> list[str]:
    """They are made from the user's own words, so that nothing in a thread leaves the machine."""
    subject = " ".join(keywords_of(digest.subject)[:8])
    return [f"{subject} {aspect}", f"{subject} {aspect} trade-offs", f"{subject} {aspect} problems"]


def _from_other_threads(search: Search, digest: Digest, branch: Branch, limit: int) -> list[Quote]:
    topic = f"{digest.subject} {branch.aspect}"
    passages = search.background(topic, 2 * limit, without=branch.brief.thread)
    sentences = [q for id, passage in passages for q in passage.quotes(search.store.thread(id))]
    return _nearest(search, f"{topic} {digest.decision}", sentences, limit, least=_RELEVANT)


def _nearest(
    search: Search, topic: str, quotes: list[Quote], limit: int, least: float
) -> list[Quote]:
    quotes = long_enough(quotes)
    if not quotes or not limit:
        return []
    wanted, *vectors = search.embedder.embed([topic, *(quote.text for quote in quotes)])
    cosines = np.array(vectors) @ wanted
    return [quotes[index] for index in np.argsort(-cosines)[:limit] if cosines[index] >= least]
