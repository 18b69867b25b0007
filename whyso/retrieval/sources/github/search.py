"""GitHub's own search for issues and pull requests. It does not cover Discussions."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from whyso.errors import SourceError
from whyso.records import Thread
from whyso.retrieval.sources.github.live import ALL_LISTS, GitHubPlace, Tracker, with_comments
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
        """The conversation holds most reasons, so it comes even if no request is to spare."""
        number, comments, is_whole = item["number"], list[Json](), True
        conversation = f"issues/{number}/comments"
        paths = [conversation] if item.get("comments") != 0 else []
        if "pull_request" in item:
            paths += [f"pulls/{number}/comments", f"pulls/{number}/reviews"]
        for path in paths:
            is_reached = path == conversation or self.service.has_spare
            more, has_all = self._tracker.lists.reachable(path) if is_reached else ([], False)
            comments, is_whole = comments + more, is_whole and has_all
        thread = with_comments(rest_thread(item, ()), comments)
        return thread.model_copy(update={"complete": ALL_LISTS if is_whole else ()})
