"""The lists of a REST API that links each page to the next, as GitHub's and GitLab's do."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import Any

from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.paging import Paging
from whyso.retrieval.sources.service import Service, TooHeavy

Json = dict[str, Any]

_LARGEST_PAGE = 100
_SMALLEST_PAGE = 10


class Lists:
    def __init__(self, service: Service, by_change: Callable[[str | None], Json]) -> None:
        """`by_change` gives the query for what changed since a time, the oldest first."""
        self._service, self._by_change = service, by_change

    def whole(self, path: str) -> list[Json]:
        """A short list, such as one thread's comments."""
        return self.reachable(path)[0]

    def reachable(self, path: str) -> tuple[list[Json], bool]:
        """As much of a short list as there are requests to spare for, and whether that is all."""
        size = _LARGEST_PAGE
        while True:
            try:
                return self._from_the_start(path, size)
            except TooHeavy as error:
                size = _halved(size, error)

    def changed(
        self, path: str, since: str | None, **query: str
    ) -> Iterator[tuple[list[Json], str]]:
        """Pages of what changed, the oldest first, each with the time that it reaches.

        Each page starts at the last one's time: deep pages are refused, and edits shift them.
        Only when a whole page has the same time is the link to the next one followed.
        """
        link, size, paging = None, _LARGEST_PAGE, Paging(self._service.api.host)
        while True:
            asked = self._by_change(since and _just_before(since)) | {"per_page": size, **query}
            try:
                items, following = self._page(link or path, None if link else asked)
            except TooHeavy as error:
                link, size, paging = None, _halved(size, error), Paging(self._service.api.host)
                continue
            if not items:
                return
            last = max(utc(item["updated_at"]) or "" for item in items)
            link = following if since and last <= since else None
            since = max(last, since or last)
            yield items, since
            if not following:
                return
            paging.turn((item.get("number") or item["id"] for item in items), link)

    def _from_the_start(self, path: str, size: int) -> tuple[list[Json], bool]:
        paging = Paging(self._service.api.host)
        page, following = self._page(path, {"per_page": size})
        items = [*page]
        while following and self._service.has_spare:
            paging.turn((item["id"] for item in page), following)
            page, following = self._page(following, None)
            items += page
        return items, not following

    def _page(self, path: str, query: Json | None) -> tuple[list[Json], str | None]:
        """A page's items, and the link to the next page."""
        response = self._service.send("GET", path, params=query)
        link = response.links.get("next", {}).get("url")
        # Behind a proxy, GitLab's links may name a host that is not the one that was asked.
        if number := response.headers.get("x-next-page"):
            link = str(response.url.copy_set_param("page", number))
        return self._service.json(response), link


def _halved(size: int, error: TooHeavy) -> int:
    if size // 2 < _SMALLEST_PAGE:
        raise error
    return size // 2


def _just_before(moment: str) -> str:
    return f"{datetime.fromisoformat(moment) - timedelta(seconds=1):%Y-%m-%dT%H:%M:%SZ}"
