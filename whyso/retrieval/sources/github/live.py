"""GitHub and GitHub Enterprise.

A repository is read as a few lists, each in the order of change: threads, comments, comments on
diffs, reviews and Discussions. That takes a request for a hundred items rather than several for a
thread, and finds an edited comment whose thread's own time did not move.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self
from urllib.parse import SplitResult

from whyso.errors import SourceError
from whyso.progress import Reporter
from whyso.records import DESCRIPTION, Notice, Post, Thread
from whyso.retrieval.sources.github.graph import Graph
from whyso.retrieval.sources.github.threads import read_node, rest_posts, rest_thread, review_posts
from whyso.retrieval.sources.github.tokens import github_authorization
from whyso.retrieval.sources.live import Batch, Place, Sync
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.sources.posts import with_posts
from whyso.retrieval.sources.service import Service

Json = dict[str, Any]

_PAGE = 100
_COMMENT_LISTS = {"issues/comments": "issue_url", "pulls/comments": "pull_request_url"}
_PATH = re.compile(
    r"/(?P<repo>[\w.-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/(?P<section>issues|pulls?|discussions|tree|blob)(?:/(?P<number>\d+))?(?:/.*)?)?/?"
)


@dataclass(frozen=True)
class GitHubPlace(Place):
    """A repository, or one of its threads if it has a `number`."""

    addresses = "a GitHub repository"

    site: str
    repo: str
    section: str | None = None
    number: int | None = None

    @classmethod
    def at_url(cls, url: SplitResult) -> Self | None:
        if not (page := _PATH.fullmatch(url.path)):
            return None
        is_public = url.netloc.removeprefix("www.") == "github.com"
        site = "https://github.com" if is_public else f"{url.scheme}://{url.netloc}"
        is_thread = page["number"] and page["section"] in ("issues", "pull", "discussions")
        return cls(site, page["repo"], page["section"], int(page["number"]) if is_thread else None)

    @property
    def name(self) -> str:
        return f"{self.repo}#{self.number}" if self.number else self.repo

    @property
    def location(self) -> str:
        thread = f"/{self.section}/{self.number}" if self.number else ""
        return f"{self.site}/{self.repo}{thread}"

    def changes(self, sync: Sync) -> Iterator[Batch]:
        tracker = _Tracker(self, sync.stored, sync.reporter)
        with closing(tracker.service):
            yield from tracker.changes(sync.cursor)
            if sync.full:
                yield from tracker.without_deleted_posts()


class _Tracker:
    def __init__(
        self,
        place: GitHubPlace,
        stored: Callable[[str], Thread | None],
        reporter: Reporter,
    ) -> None:
        """`stored` gives what the store has for a thread's URL: changes are merged into that."""
        self._place, self._stored = place, stored
        if place.site == "https://github.com":
            api, graphql = "https://api.github.com", "https://api.github.com/graphql"
            self._advice = "set GH_TOKEN or run `gh auth login`"
        else:
            api, graphql = f"{place.site}/api/v3", f"{place.site}/api/graphql"
            host = place.site.partition("://")[2]
            self._advice = f"set GH_HOST={host} and GH_ENTERPRISE_TOKEN, or run `gh auth login`"
        self.service = Service(
            f"{api}/repos/{place.repo}/",
            github_authorization(place.site),
            self._advice,
            reporter,
            **{"X-GitHub-Api-Version": "2022-11-28"},
        )
        self._graph = Graph(self.service, graphql, place.repo)
        self._home = place.location
        self._seen: dict[int, set[str]] = defaultdict(set)

    def changes(self, cursor: Json) -> Iterator[Batch]:
        if self._place.number:
            yield Batch([self._one(self._place.number)])
            return
        # A repository may have been renamed, and its threads' links with it.
        repository = self.service.get(str(self.service.api).rstrip("/"))
        self._home = repository["html_url"]
        for items, since in self._changed("issues", cursor.get("issues"), state="all"):
            yield Batch(list(map(self._with_known_comments, items)), {"issues": since})
        for path, parent in _COMMENT_LISTS.items():
            for comments, since in self._changed(path, cursor.get(path)):
                by_thread: dict[int, list[Post]] = defaultdict(list)
                for comment in comments:
                    by_thread[int(comment[parent].rpartition("/")[2])] += rest_posts([comment])
                yield Batch([self._merged(*each) for each in by_thread.items()], {path: since})
        if not self.service.has_token:
            text = (
                f"Review summaries and Discussions need a token and were left out; {self._advice}"
            )
            yield Batch(notices=[Notice(code="comments_missing", text=text)], hidden=_is_discussion)
            return
        for pulls, after in self._graph.changed("pullRequests", cursor.get("reviews", {})):
            threads = [self._merged(pull["number"], self._reviews(pull)) for pull in pulls]
            yield Batch(threads, {"reviews": after})
        if repository.get("has_discussions", True):
            for nodes, after in self._graph.changed("discussions", cursor.get("discussions", {})):
                threads = [read_node(self._graph.whole(node), Omissions()) for node in nodes]
                yield Batch(threads, {"discussions": after})

    def without_deleted_posts(self) -> Iterator[Batch]:
        """After reading everything: the threads that hold posts which no list had."""
        for number, seen in self._seen.items():
            if thread := self._known(number):
                kept = [post for post in thread.posts if post.id in seen or self._unlisted(post)]
                if len(kept) < len(thread.posts):
                    yield Batch([with_posts(thread, kept)])

    def _unlisted(self, post: Post) -> bool:
        return not self.service.has_token and "#pullrequestreview" in (post.url or "")

    def _one(self, number: int) -> Thread:
        if self._place.section == "discussions":
            if not self.service.has_token:
                raise SourceError(f"a Discussion can be read only with a token; {self._advice}")
            return read_node(self._graph.discussion(number), Omissions())
        item = self.service.get(f"issues/{number}")
        paths = [f"issues/{number}/comments"]
        if "pull_request" in item:
            paths += [f"pulls/{number}/reviews", f"pulls/{number}/comments"]
        return rest_thread(item, rest_posts(c for path in paths for c in self._all(path)))

    def _known(self, number: int) -> Thread | None:
        return self._stored(f"{self._home}/issues/{number}")

    def _with_known_comments(self, item: Json) -> Thread:
        self._seen[item["number"]].add(DESCRIPTION)
        known = self._known(item["number"])
        return rest_thread(item, known.posts[1:] if known else ())

    def _merged(self, number: int, posts: Iterable[Post]) -> Thread:
        known, posts = self._known(number), list(posts)
        if known is None:
            return self._one(number)
        self._seen[number] |= {DESCRIPTION, *(post.id for post in posts)}
        return with_posts(known, [*known.posts, *posts])

    def _reviews(self, pull: Json) -> Iterable[Post]:
        if pull["reviews"]["pageInfo"]["hasNextPage"]:
            return rest_posts(self._all(f"pulls/{pull['number']}/reviews"))
        return review_posts(pull["reviews"], pull["url"])

    def _changed(
        self, path: str, since: str | None, **query: str
    ) -> Iterator[tuple[list[Json], str]]:
        """Each page starts at the last one's time: deep pages are refused, and edits shift them."""
        link = None
        while True:
            asked = {"sort": "updated", "direction": "asc", "per_page": _PAGE, **query}
            asked |= {"since": _just_before(since)} if since else {}
            response = self.service.send("GET", link or path, params=None if link else asked)
            if not (items := self.service.json(response)):
                return
            last = max(item["updated_at"] for item in items)
            yield items, last
            if "next" not in response.links:
                return
            link = response.links["next"]["url"] if since and last <= since else None
            since = max(last, since or last)

    def _all(self, path: str) -> Iterator[Json]:
        response = self.service.send("GET", path, params={"per_page": _PAGE})
        yield from self.service.json(response)
        while "next" in response.links:
            response = self.service.send("GET", response.links["next"]["url"])
            yield from self.service.json(response)


def _is_discussion(thread: Thread) -> bool:
    return "/discussions/" in (thread.url or "")


def _just_before(moment: str) -> str:
    return f"{datetime.fromisoformat(moment) - timedelta(seconds=1):%Y-%m-%dT%H:%M:%SZ}"
