"""Discourse's own search, which finds posts."""

import time
from collections.abc import Iterator, Sequence
from functools import partial

from whyso.errors import SourceError
from whyso.retrieval.sources.discourse.live import DiscoursePlace, Forum
from whyso.retrieval.sources.live import Sync
from whyso.retrieval.sources.searching import Hit, TrackerSearch

_SHORTEST_QUERY = 3  # characters; a shorter one is refused
# A visitor may search twice a second, and is not told how long to wait after that.
_SECONDS_BETWEEN = 0.6


class DiscourseSearch(TrackerSearch):
    def __init__(self, place: DiscoursePlace, sync: Sync) -> None:
        self._forum = Forum(place, sync)
        self.service, self._pause = self._forum.service, 0.0
        self._within = f" category:{place.category.rpartition('/')[2]}" if place.category else ""

    def find(self, words: Sequence[str]) -> Iterator[list[Hit]]:
        if len(query := " ".join(words)) < _SHORTEST_QUERY and query.isascii():
            return
        time.sleep(self._pause)
        self._pause = _SECONDS_BETWEEN
        found = self.service.get("search.json", q=query + self._within)
        if error := (found.get("grouped_search_result") or {}).get("error"):
            raise SourceError(f"{self.service.api.host} did not search: {str(error)[:200]}")
        # Where nothing is found, some versions leave out the lists.
        topics = {topic["id"]: topic for topic in found.get("topics") or ()}
        ids = dict.fromkeys(post["topic_id"] for post in found["posts"]) if topics else {}
        yield [Hit(str(id), partial(self._forum.listed_thread, topics[id])) for id in ids | topics]
