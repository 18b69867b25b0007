"""The threads that may have had an idea, and what search and the record know of each.

If the search ends at a date, each thread is seen as it stood then. So a later comment, such as
"see also the duplicate #12", cannot give a thread away.
"""

import json
from collections.abc import Iterator
from datetime import datetime
from math import log1p
from statistics import fmean
from typing import NamedTuple

from whyso.agents.precedents.idea import Idea
from whyso.records import LinkKind, Nearness, Thread
from whyso.retrieval import lineage
from whyso.retrieval.search import Hit, Search
from whyso.retrieval.store import Store

_SAME_CHANGE: tuple[LinkKind, ...] = ("duplicates", "continued_in", "fixes")
_SHORTLIST = 25
_TRACED = 5  # the threads whose twins are listed too
_KEYWORD_SHARE = 0.2


class Listed(NamedTuple):
    thread: Thread
    features: dict[str, float]
    twins: list[int]
    neighbours: list[int]  # the threads with any link to it or from it


def shortlist(search: Search, idea: Idea) -> dict[int, Listed]:
    """By thread id, the nearest first."""
    store, moment = search.store, search.searched().before
    near = dict(_nearness(search, search.shortlist(idea.as_query()), moment))
    ids = sorted(near, key=lambda id: -near[id]["near"])[:_SHORTLIST]
    ids += [twin for id in ids[:_TRACED] for twin in twins_of(store, id) if twin in near]
    listed = {}
    for id in dict.fromkeys(ids):
        thread = store.thread(id)
        citing = list(filter(search.covers, lineage.linked(store, id, incoming=True)))
        features = near[id] | _standing(thread, moment) | {"cited": log1p(len(citing))}
        neighbours = [*citing, *lineage.linked(store, id)]
        listed[id] = Listed(thread, features, twins_of(store, id), neighbours)
    return listed


def twins_of(store: Store, id: int) -> list[int]:
    """The threads that people have tied to this one as being about the same change."""
    outgoing = lineage.linked(store, id, *_SAME_CHANGE)
    return [*outgoing, *lineage.linked(store, id, *_SAME_CHANGE, incoming=True)]


def _nearness(
    search: Search, hits: list[Hit], moment: str | None
) -> Iterator[tuple[int, dict[str, float]]]:
    late = set(
        search.store.db.rows(
            "SELECT thread, position FROM posts WHERE thread IN (SELECT value FROM json_each(?))"
            " AND position > 0 AND fields ->> 'date' >= ?",
            [json.dumps([hit.thread for hit in hits]), moment],
        )
    )
    said: dict[int, list[Nearness]] = {
        hit.thread: [p for p in hit.passages.values() if (hit.thread, p.post) not in late]
        for hit in hits
    }
    best_words = max((p.words for passages in said.values() for p in passages), default=0) or 1
    for id, passages in said.items():
        if opening := [passage for passage in passages if passage.post == 0]:
            cosines = [max(p.cosine for p in own) for own in (opening, passages)]
            words = [max(p.words for p in own) / best_words for own in (opening, passages)]
            features = {
                "opening_cosine": cosines[0],
                "cosine": cosines[1],
                "mean_cosine": fmean(passage.cosine for passage in passages),
                "opening_words": words[0],
                "words": words[1],
                "near": sum(cosines) + _KEYWORD_SHARE * sum(words),
            }
            yield id, features


def _standing(thread: Thread, moment: str | None) -> dict[str, float]:
    """What is raised at a known moment more often repeats a thread that was open and new then."""
    posts = [p for p in thread.posts if not (p.bot or (moment and (p.date or "") >= moment))]
    is_pull, dated = thread.kind == "pull", float(moment is not None)
    was_open = thread.ending == "open" or bool(moment and (thread.closed or "") >= moment)
    people = log1p(len({post.author for post in posts}))
    return {
        "people": people,
        "pull": float(is_pull),
        "open": float(was_open),
        "dated": dated,
        "dated_people": dated * people,
        "dated_pull": dated * is_pull,
        "dated_open": dated * was_open,
        "dated_age": log1p(_days_between(thread.created, moment)),
    }


def _days_between(start: str | None, end: str | None) -> float:
    if not (start and end):
        return 0
    # The end may be only a year or a month.
    first, last = (datetime.fromisoformat(f"{date}-01-01"[:10]) for date in (start, end))
    return max((last - first).days, 0)
