"""How a matter evolved: a dated, quoted line for each thread that changed or debated it."""

from typing import TYPE_CHECKING

from whyso.agents.mining import Mined, Mining
from whyso.records import Change, History
from whyso.retrieval import lineage
from whyso.retrieval.gaps import gaps, missing_comments
from whyso.text.words import without_urls

if TYPE_CHECKING:
    from whyso.retrieval.search import Hit, Search

MOST_CHANGES = 12

_CANDIDATES = 60
_LINK_BONUS = 0.04
_SETTLED_BONUS = {"done": 0.06, "closed": 0.03, "dropped": 0.0, "open": 0.0}
_OPENING_BONUS = 0.25
_OUTCOME_BONUS = {"adopted": 0.2, "open": 0.0, "rejected": -0.1}
_LEAST_COSINE = 0.3
_SPREAD = 0.3


def history_of(search: "Search", mining: Mining, topic: str) -> History:
    named = lineage.named_in(search.store, topic)
    subject = " ".join([topic, *(search.store.heading(id).title for id in named)])
    near = [*named, *(other for id in named for other in lineage.neighbours(search.store, id))]
    hits = search.shortlist(subject, including=near)
    hits = [
        hit
        for place, hit in enumerate(hits)
        if hit.thread in near or (place < _CANDIDATES and _is_about(hit))
    ]
    scores = _scores(search, hits)
    best = sorted(scores, key=lambda id: (id not in named, -scores[id]))[:MOST_CHANGES]
    chosen = [id for id in best if id in named or scores[id] >= max(scores.values()) - _SPREAD]
    changes = [_change(search, subject, mining.mined(id)) for id in chosen]
    changes.sort(key=lambda change: change.date or "")
    return History(
        topic=topic,
        changes=tuple(changes),
        searched=search.store.coverage(),
        warnings=(*gaps(search), *missing_comments(search.store)),
    )


def _is_about(hit: "Hit") -> bool:
    features = hit.features
    return features["coverage"] >= 0.5 and features["cosine"] >= _LEAST_COSINE


def _scores(search: "Search", hits: list["Hit"]) -> dict[int, float]:
    """A thread belongs if it is about the topic throughout, links to others, and was settled."""
    ids = {hit.thread for hit in hits}
    scores = {}
    for hit in hits:
        features = hit.features
        about = (features["opening_cosine"] + features["cosine"] + features["thread_words"]) / 3
        links = min(len(ids & {*lineage.neighbours(search.store, hit.thread)}), 3)
        settled = _SETTLED_BONUS[search.store.heading(hit.thread).ending]
        scores[hit.thread] = about + _LINK_BONUS * links + settled + features["length"] / 10
    return scores


def _change(search: "Search", topic: str, mined: Mined) -> Change:
    """Quotes the option or the problem that best says what the thread did about the topic."""
    thread = mined.thread
    outcomes = {
        quote: solution.outcome for solution in thread.solutions for quote in solution.quotes
    }
    quotes = [*outcomes, *thread.problem] or thread.sentences()[:1]
    asked, titled, *vectors = search.embedder.embed(
        [topic, thread.title, *(without_urls(quote.text) for quote in quotes)]
    )
    fits = {
        quote: vector @ (asked / 2 + titled)
        + mined.rationale.roles[quote.id][0] / 4
        + _OPENING_BONUS * (quote.post == thread.opening_id)
        + _OUTCOME_BONUS[outcomes.get(quote, "open")]
        for quote, vector in zip(quotes, vectors, strict=True)
    }
    quote = max(fits, key=lambda quote: fits[quote], default=None)
    return Change(
        date=lineage.date_of(thread) or None,
        thread=thread,
        quote=quote,
        outcome=outcomes.get(quote, "open") if quote else "open",
    )
