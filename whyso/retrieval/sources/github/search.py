"""GitHub's own search for issues and pull requests. It does not cover Discussions."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from whyso.errors import SourceError
from whyso.records import PostList, Thread
from whyso.retrieval.sources.github.live import GitHubPlace, Tracker, with_comments
from whyso.retrieval.sources.github.threads import rest_thread
from whyso.retrieval.sources.live import Sync
from whyso.retrieval.sources.searching import HITS_A_PAGE, Hit, TrackerSearch
from whyso.retrieval.sources.service import Refused

Json = dict[str, Any]

_EACH_KIND = (" is:issue", " is:pull-request")


class GitHubSearch(TrackerSearch):
    def __init__(self, place: GitHubPlace, sync: Sync) -> None:
        self._tracker = Tracker(place, sync)
        self.service = self._tracker.service
        self._kinds: Sequence[str] = ("",)

    def find(self, words: Sequence[str]) -> Iterator[list[Hit]]:
        try:
            for kind in self._kinds:
                yield from self._find(f"{' '.join(words)} repo:{self._tracker.repo}{kind}")
        except Refused as error:
            if error.status != 422:
                raise
            if self._kinds == _EACH_KIND or not self.service.has_token:
                raise SourceError(f"{error}; if it is private, {self.service.advice}") from error
            # A fine-grained token may search only one kind of thread at a time.
            self._kinds = _EACH_KIND
            yield from self.find(words)

    def _find(self, query: str) -> Iterator[list[Hit]]:
        found = self.service.get(
            f"{self._tracker.api}/search/issues", q=query, per_page=HITS_A_PAGE
        )
        yield [
            Hit(str(item["number"]), partial(self._thread, item), int(item.get("comments") != 0))
            for item in found["items"]
        ]
        if found.get("incomplete_results"):
            raise SourceError(f"{self.service.api.host} ran out of time for a search")

    def _thread(self, item: Json) -> Thread:
        number, lists = item["number"], self._tracker.lists
        has_none = item.get("comments") == 0
        comments, is_whole = (
            ([], True) if has_none else lists.reachable(f"issues/{number}/comments")
        )
        others: dict[PostList, str] = {"diff_comments": "comments", "reviews": "reviews"}
        for name in others.values() if "pull_request" in item else ():
            more, has_all = ([], False)
            if self.service.has_spare:
                more, has_all = lists.reachable(f"pulls/{number}/{name}")
            comments, is_whole = comments + more, is_whole and has_all
        thread = with_comments(rest_thread(item, ()), comments)
        return thread.model_copy(update={"complete": ("comments", *others) if is_whole else ()})
