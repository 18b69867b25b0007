"""How a matter evolved: a dated, quoted line for each thread that changed or debated it."""

from typing import TYPE_CHECKING

from whyso.records import Change, History, MainDecision, Thread
from whyso.retrieval import lineage
from whyso.retrieval.gaps import gaps, missing_comments
from whyso.views.main_decision.decider import Decider

if TYPE_CHECKING:
    from whyso.retrieval.search import Hit, Search

MOST_CHANGES = 12

_CANDIDATES = 60
_LINK_BONUS = 0.04
_SETTLED_BONUS = {"done": 0.06, "closed": 0.03, "dropped": 0.0, "open": 0.0}
_LEAST_COSINE = 0.3
_LEAST_COVERAGE_BY_WORDS = 0.6
_SPREAD = 0.3


def history_of(search: "Search", decider: Decider, topic: str) -> History:
    named = lineage.named_in(search.store, topic)
    subject = " ".join([topic, *(search.store.heading(id).title for id in named)])
    linked = (other for id in named for other in lineage.neighbours(search.store, id))
    near = [*named, *filter(search.covers, linked)]
    hits = search.shortlist(subject, including=near)
    hits = [
        hit
        for place, hit in enumerate(hits)
        if hit.thread in near or (place < _CANDIDATES and _is_about(hit))
    ]
    hits += _commits_on(search, subject, near)
    scores = _scores(search, hits)
    best = sorted(scores, key=lambda id: (id not in named, -scores[id]))[:MOST_CHANGES]
    chosen = [id for id in best if id in named or scores[id] >= max(scores.values()) - _SPREAD]
    changes = [_change(decider.as_it_stands(id)) for id in chosen]
    changes.sort(key=lambda change: change.date or "")
    return History(
        topic=topic,
        changes=tuple(changes),
        searched=search.searched(),
        warnings=(*gaps(search), *missing_comments(search.store)),
    )


def _commits_on(search: "Search", subject: str, besides: list[int]) -> list["Hit"]:
    """Those that no stored thread stands for. A comment in code has no date, so no place here."""
    store = search.store
    hits = search.hits(search.look_up(subject, in_repository=True))[:_CANDIDATES]
    commits = [hit for hit in hits if store.heading(hit.thread).kind == "commit"]
    return [
        hit
        for hit in commits
        if hit.thread not in besides and _is_about(hit) and not lineage.origins(store, hit.thread)
    ]


def _is_about(hit: "Hit") -> bool:
    features = hit.features
    if not all(passage.cosine for passage in hit.passages.values()):  # It is not embedded yet.
        return features["coverage"] >= _LEAST_COVERAGE_BY_WORDS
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


def _change(thread: Thread) -> Change:
    """Quotes the option, or else its reason. A thread with no decision shows its problem."""
    decision = thread.decision or MainDecision()
    quotes = [*filter(None, [decision.choice]), *decision.reasons]
    if not decision.is_stated:
        quotes += decision.problem
    return Change(
        date=lineage.date_of(thread) or None,
        thread=thread,
        quote=next(iter(quotes), None),
        outcome=decision.outcome,
    )
