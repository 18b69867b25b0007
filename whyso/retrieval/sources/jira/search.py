"""Jira's own search. Its reply holds the issues themselves, with their first comments."""

from collections.abc import Iterator, Sequence
from functools import partial

from whyso.retrieval.sources.jira.live import JiraPlace, Tracker
from whyso.retrieval.sources.live import Sync
from whyso.retrieval.sources.searching import Hit, TrackerSearch

# Fewer than other trackers are asked for, since each comes whole.
_ISSUES_A_PAGE = 25


class JiraSearch(TrackerSearch):
    def __init__(self, place: JiraPlace, sync: Sync) -> None:
        self._tracker, self._jql = Tracker(place, sync), place.jql
        self.service, self._has_greeted = self._tracker.service, False

    def find(self, words: Sequence[str]) -> Iterator[list[Hit]]:
        if not self._has_greeted:
            self._tracker.greet()
            self._has_greeted = True
        # With no ORDER BY, the most relevant come first.
        page = self._tracker.search(f'({self._jql}) AND text ~ "{" ".join(words)}"', _ISSUES_A_PAGE)
        yield [Hit(i["key"], partial(self._tracker.thread, i), 0) for i in page["issues"]]
