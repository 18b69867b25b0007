"""Has a tracker's own search find a few threads for a question, in a bounded number of requests."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from whyso.errors import SourceError
from whyso.records import DESCRIPTION, Notice, Thread
from whyso.retrieval.sources import kinds
from whyso.retrieval.sources.live import Place, Sync
from whyso.retrieval.sources.malformed import MALFORMED, cause_of
from whyso.retrieval.sources.searching import Hit, TrackerSearch
from whyso.text.words import identifiers, keywords_of

# With the two that it may take to find out what a host is, a question takes at most 30.
_MOST_REQUESTS = 28
_MOST_THREADS = 20
_MOST_FAILURES = 3
_LONGEST_WORD = 50
# Every tracker wants all of a query's words, so the queries are parts of the four best keywords.
_QUERIES = ((0, 1, 2, 3), (0, 1), (1, 2, 3), (0,), (0, 2), (1, 2), (2, 3), (1,), (2,))
_USUAL_QUERIES, _USUAL_REQUESTS = 3, 5
# With fewer threads than this, the search goes on, for up to so many requests.
_TOO_FEW, _MOST_SEARCHING = 10, 15


class Found(NamedTuple):
    threads: list[Thread]
    words: list[str]  # all that was sent of the question
    failure: str  # why the search was not whole, if it was not
    notices: list[Notice]


def search_tracker(place: Place, question: str, sync: Sync) -> Found:
    """Raises SourceError if nothing came and something failed."""
    if not (words := _keywords(question)):
        raise SourceError(f"the question has no word that {place.name} can be searched for")
    if place.is_one_thread or not (search_class := kinds.search_of(place)):
        raise SourceError(
            f"{place.location} is not a project that can be searched; to ask about one thread, "
            "put its link in the question"
        )
    search, failures = search_class(place, sync), list[str]()
    with closing(search.service) as service:
        service.requests_left = _MOST_REQUESTS
        hits = _best_hits(search, words, failures)
        threads = list(_fetched(search, hits, failures, sync))
    if failures and not threads:
        raise SourceError(f"{place.name} could not be searched: {failures[0]}")
    threads = [thread for thread in threads if DESCRIPTION not in thread.withheld]
    restricted = [each for each in sync.omissions.notices() if each.code == "restricted_left_out"]
    notices = [*search.notices(), *restricted]
    if not any(notice.code == "comments_missing" for notice in notices):
        notices += _cut_short(threads)
    return Found(threads, words, failures[0] if failures else "", notices)


def _keywords(question: str) -> list[str]:
    """Names come first, and then long words, which tend to be the rare ones."""
    text = re.sub(r"https?://\S+", " ", question)
    names = {name.lower() for name in [*identifiers(text), *re.findall(r"(?<=\s)[A-Z]\w+", text)]}
    words = [word for word in keywords_of(text) if 1 < len(word) <= _LONGEST_WORD]
    return sorted(words, key=lambda word: (word not in names, -min(len(word), 7)))[:4]


def _best_hits(search: TrackerSearch, words: list[str], failures: list[str]) -> list[Hit]:
    """A thread counts for more the higher it stands in a list, and the stricter that list is."""
    hits: dict[str, Hit] = {}
    scores: dict[str, float] = defaultdict(float)
    fruitful: set[tuple[str, ...]] = set()
    try:
        for done, query in enumerate(_queries(words, fruitful), 1):
            for listed in search.find(query):
                for rank, hit in enumerate(listed):
                    fruitful.add(query)
                    scores[hit.key] += len(query) / (3 + rank)
                    hits[hit.key] = min(hits.get(hit.key, hit), hit, key=lambda h: h.requests)
            if _has_enough(len(hits), done, _MOST_REQUESTS - search.service.requests_left):
                break
    except (SourceError, *MALFORMED) as error:
        failures.append(_cause(error))
    return sorted(hits.values(), key=lambda hit: -scores[hit.key])[:_MOST_THREADS]


def _queries(words: list[str], fruitful: set[tuple[str, ...]]) -> Iterator[tuple[str, ...]]:
    """None is stricter than an earlier one that has not been put among the `fruitful`."""
    asked: set[tuple[str, ...]] = set()
    for places in _QUERIES:
        query = tuple(words[place] for place in places if place < len(words))
        if query and query not in asked and not any(map({*query}.issuperset, asked - fruitful)):
            asked.add(query)
            yield query


def _has_enough(threads: int, queries: int, requests: float) -> bool:
    if threads < _TOO_FEW:
        return requests >= _MOST_SEARCHING
    if queries == 1:
        return threads >= _MOST_THREADS
    return queries >= _USUAL_QUERIES and requests >= _USUAL_REQUESTS


def _fetched(
    search: TrackerSearch, hits: list[Hit], failures: list[str], sync: Sync
) -> Iterator[Thread]:
    """The requests that are to spare go to the best threads, to make them whole."""
    service = search.service
    while sum(hit.requests for hit in hits) > service.requests_left:
        hits = hits[:-1]
    for done, hit in enumerate(hits, 1):
        if len(failures) >= _MOST_FAILURES:
            return
        service.reserved = sum(later.requests for later in hits[done:])
        try:
            yield hit.fetch()
        except (SourceError, *MALFORMED) as error:
            failures.append(_cause(error))
        sync.reporter.step("Fetching the threads that were found", done, len(hits))


def _cut_short(threads: list[Thread]) -> list[Notice]:
    count = sum("comments" not in thread.complete for thread in threads)
    text = f"To save requests, {count} of these threads were read without some of their comments."
    return [Notice(code="comments_missing", text=text)] if count else []


def _cause(error: Exception) -> str:
    is_worded = isinstance(error, SourceError)
    return str(error) if is_worded else f"it sent an unexpected reply: {cause_of(error)}"
