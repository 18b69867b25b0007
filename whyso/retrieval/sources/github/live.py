"""GitHub and GitHub Enterprise.

A repository is read as a few lists, each in the order of change: threads, comments, comments on
diffs, reviews and Discussions. That takes a request for a hundred items rather than several for a
thread, and finds an edited comment whose thread's own time did not move. But no list shows what
was deleted. So after the first reading, each thread that the lists show to have changed is
fetched whole.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import SplitResult, urlsplit

from whyso.errors import SourceError
from whyso.records import Notice, PostList, Thread
from whyso.retrieval.sources.backlog import Backlog, Gone, gone_if_missing
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.github.graph import Graph
from whyso.retrieval.sources.github.threads import read_node, rest_posts, rest_thread, review_posts
from whyso.retrieval.sources.github.tokens import github_authorization
from whyso.retrieval.sources.links import ThreadName
from whyso.retrieval.sources.lists import Lists
from whyso.retrieval.sources.live import HAD_TOKEN, Batch, Place, Sync, missing_token
from whyso.retrieval.sources.malformed import MALFORMED
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.sources.posts import with_posts
from whyso.retrieval.sources.service import Refused, Service, address_in, is_named

Json = dict[str, Any]

_THREADS_A_BATCH = 100
# It stands before a Discussion's key in the backlog, since a Discussion is fetched in another way.
_DISCUSSION = "Discussion "
ALL_LISTS: tuple[PostList, ...] = ("comments", "reviews", "diff_comments")
_PATH = re.compile(
    r"/(?P<repo>[\w.-]+/[\w.-]+?)(?:\.git)?"
    r"(?:/(?P<section>issues|pulls?|discussions|tree|blob)(?:/(?P<number>\d+))?(?:/.*)?)?/?"
)


@dataclass(frozen=True)
class GitHubPlace(Place):
    """A repository, or one of its threads if it has a `number`."""

    addresses = "a GitHub repository"
    kind = "github"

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

    @property
    def is_one_thread(self) -> bool:
        return bool(self.number)

    @property
    def key_prefix(self) -> ThreadName | None:
        return None if self.number else ThreadName(urlsplit(self.site).netloc, self.repo)

    @property
    def is_certain(self) -> bool:
        return self.site == "https://github.com" or self.section in ("pull", "pulls", "discussions")

    @property
    def is_set_up(self) -> bool:
        return is_named(urlsplit(self.site), address_in("GH_HOST"))

    def changes(self, sync: Sync) -> Iterator[Batch]:
        tracker = Tracker(self, sync)
        with closing(tracker.service) as service:
            # Older stores do not say whether there was a token, but reviews need one.
            had_token = sync.last_cursor.get(HAD_TOKEN, "reviews" in sync.last_cursor)
            if had_token and not service.has_token:
                raise missing_token(self, service.advice)
            if self.number:
                thread = tracker.fetch(self.number, is_discussion=self.section == "discussions")
                yield Batch([thread], {HAD_TOKEN: service.has_token})
            else:
                yield from _RepositoryReading(tracker, sync).changes()


class Tracker:
    """One repository's API."""

    def __init__(self, place: GitHubPlace, sync: Sync) -> None:
        if place.site == "https://github.com":
            api, graphql = "https://api.github.com", "https://api.github.com/graphql"
            advice = "set GH_TOKEN or run `gh auth login`"
        else:
            api, graphql = f"{place.site}/api/v3", f"{place.site}/api/graphql"
            host = place.site.partition("://")[2]
            advice = f"set GH_HOST={host} and GH_ENTERPRISE_TOKEN, or run `gh auth login`"
        self.service = Service(
            f"{api}/repos/{place.repo}/",
            github_authorization(place.site),
            advice,
            sync,
            **{"X-GitHub-Api-Version": "2022-11-28"},
        )
        self.api, self.repo = api, place.repo
        self.lists = Lists(self.service, _by_change)
        self.graph = Graph(self.service, graphql, place.repo)

    def repository(self) -> Any:
        return self.service.get(str(self.service.api).rstrip("/"))

    def fetch(self, number: int, *, is_discussion: bool) -> Thread:
        if not is_discussion:
            return self.with_all_posts(self.item(number))
        if not self.service.has_token:
            raise SourceError(f"a Discussion can be read only with a token; {self.service.advice}")
        return _discussion_thread(self.graph.discussion(number))

    def item(self, number: int) -> Any:
        """An issue or a pull request, without its comments."""
        with gone_if_missing():
            return self.service.get(f"issues/{number}")

    def with_all_posts(self, item: Json) -> Thread:
        number, repo = item["number"], "/".join(item["html_url"].split("/")[3:5])
        # An issue that was transferred has its comments only in the repository that it is in now.
        paths = [f"{self.api}/repos/{repo}/issues/{number}/comments"]
        if "pull_request" in item:
            paths += [f"pulls/{number}/reviews", f"pulls/{number}/comments"]
        comments = [comment for path in paths for comment in self.lists.whole(path)]
        thread = with_comments(rest_thread(item, ()), comments)
        return thread.model_copy(update={"complete": ALL_LISTS})


class _RepositoryReading:
    """One reading of a repository, from where its cursor stands."""

    def __init__(self, tracker: Tracker, sync: Sync) -> None:
        self._tracker, self._sync, self._cursor = tracker, sync, sync.cursor
        self._backlog = Backlog(sync.cursor, tracker.repository)
        self._repository = tracker.repository()
        # A repository may have been renamed, and its threads' links with it.
        self._home: str = self._repository["html_url"]
        self._has_pulls = True
        self._fetched_whole: set[int] = set()
        # In a reading from the very start: each thread that was listed, with the ids of its
        # stored comments that no list has shown yet. Those that remain may have been deleted.
        self._from_the_start = "issues" not in sync.cursor
        self._unconfirmed: dict[int, set[str]] = {}

    def changes(self) -> Iterator[Batch]:
        service = self._tracker.service
        yield Batch(cursor={HAD_TOKEN: service.has_token})
        for key in self._backlog.earlier:
            yield self._backlog.batch([self._whole(int(key.rpartition("#")[2]), key=key)])
        yield from self._threads()
        yield from self._comments("issues/comments", "issue_url")
        yield from self._comments_on_diffs()
        if service.has_token:
            yield from self._reviews()
            yield from self._discussions()
        else:
            text = (
                f"Review summaries and Discussions need a token and were left out; {service.advice}"
            )
            yield Batch(notices=[Notice(code="comments_missing", text=text)], hidden=_is_discussion)
        yield from self._finished_threads()
        yield Batch(cursor={"caught_up": True})

    def _threads(self) -> Iterator[Batch]:
        pages = self._tracker.lists.changed("issues", self._cursor.get("issues"), state="all")
        for items, since in pages:
            yield self._backlog.batch(list(map(self._listed, items)), {"issues": since})

    def _listed(self, item: Json) -> Thread | None:
        number = item["number"]
        known = self._known(number)
        if known:
            needs_fetching = known.updated != utc(item["updated_at"])
        else:
            # An issue that was transferred here brings comments from before the lists' cursors.
            needs_fetching = bool(self._cursor.keys() & {"issues/comments", "pulls/comments"})
        if needs_fetching:
            return self._whole(number, item)
        if self._from_the_start:
            self._unconfirmed[number] = {post.id for post in known.posts[1:]} if known else set()
        try:
            return _with_heading(known, item)
        except MALFORMED:
            return self._whole(number)

    def _comments(self, path: str, parent: str) -> Iterator[Batch]:
        for comments, since in self._tracker.lists.changed(path, self._cursor.get(path)):
            by_thread: dict[int, list[Json]] = defaultdict(list)
            for comment in comments:
                by_thread[int(comment[parent].rpartition("/")[2])].append(comment)
            threads = [self._commented(*each) for each in by_thread.items()]
            yield self._backlog.batch(threads, {path: since})

    def _comments_on_diffs(self) -> Iterator[Batch]:
        try:
            yield from self._comments("pulls/comments", "pull_request_url")
        except Refused as error:
            # The list is not there in a repository that has turned pull requests off.
            if error.status != 404:
                raise
            self._has_pulls = False
            yield Batch(hidden=lambda thread: thread.kind == "pull")

    def _commented(self, number: int, comments: list[Json]) -> Thread | None:
        if not (known := self._listed_copy(number)):
            return self._whole(number)
        try:
            thread = with_comments(known, comments)
        except MALFORMED:
            return self._whole(number)
        is_news = self._cursor.get("caught_up") and thread.posts != known.posts
        if is_news and number not in self._fetched_whole:
            return self._whole(number)
        self._unconfirmed.get(number, set()).difference_update(str(c["id"]) for c in comments)
        return thread

    def _reviews(self) -> Iterator[Batch]:
        if self._has_pulls:
            pages = self._tracker.graph.changed("pullRequests", self._cursor.get("reviews", {}))
            for pulls, after in pages:
                yield self._backlog.batch(list(map(self._reviewed, pulls)), {"reviews": after})

    def _reviewed(self, pull: Json) -> Thread | None:
        number, reviews = pull["number"], pull.get("reviews")
        known = self._listed_copy(number)
        if not known or not reviews or reviews["pageInfo"]["hasNextPage"]:
            return self._whole(number)
        posts = list(review_posts(reviews, pull["url"]))
        # Every review is listed here, and only GraphQL says which of them are hidden.
        stored = {post.id for post in known.posts if "#pullrequestreview" in (post.url or "")}
        self._unconfirmed.get(number, set()).difference_update(stored, (p.id for p in posts))
        others = [post for post in known.posts if post.id not in stored]
        return with_posts(known, [*others, *posts]) if posts or stored else None

    def _discussions(self) -> Iterator[Batch]:
        if self._repository.get("has_discussions", True):
            pages = self._tracker.graph.changed("discussions", self._cursor.get("discussions", {}))
            for nodes, after in pages:
                threads = list(map(self._discussion, nodes))
                yield self._backlog.batch(threads, {"discussions": after})

    def _discussion(self, node: Json) -> Thread | None:
        key = _DISCUSSION + self._key(node["number"])
        if not node.get("comments"):
            return self._whole(node["number"], key=key)
        graph = self._tracker.graph
        return self._backlog.attempt(key, lambda: _discussion_thread(graph.whole(node)))

    def _finished_threads(self) -> Iterator[Batch]:
        """Once every list has been read from its start, a thread is known to lack no post."""
        has_all = self._tracker.service.has_token and self._has_pulls
        numbers = [number for number in self._unconfirmed if number not in self._fetched_whole]
        for start in range(0, len(numbers), _THREADS_A_BATCH):
            threads: list[Thread | None] = []
            for number in numbers[start : start + _THREADS_A_BATCH]:
                if self._unconfirmed[number]:
                    threads.append(self._whole(number))
                elif (known := self._known(number)) and not known.complete:
                    lists = ALL_LISTS if has_all or known.kind != "pull" else ("comments",)
                    threads.append(known.model_copy(update={"complete": lists}))
            yield self._backlog.batch(threads)

    def _whole(self, number: int, item: Json | None = None, key: str = "") -> Thread | None:
        """The thread fetched afresh, unless that fails or this reading has already done it."""
        if number in self._fetched_whole:
            return None
        self._fetched_whole.add(number)

        def fetch() -> Thread:
            if key.startswith(_DISCUSSION):
                return self._tracker.fetch(number, is_discussion=True)
            found = item or self._tracker.item(number)
            if not item and not found["html_url"].startswith(f"{self._home}/"):
                raise Gone(f"it is now at {found['html_url']}")
            return self._tracker.with_all_posts(found)

        return self._backlog.attempt(key or self._key(number), fetch)

    def _listed_copy(self, number: int) -> Thread | None:
        """The stored thread, unless the whole list of threads was read and did not have it."""
        is_listed = number in self._unconfirmed or not self._from_the_start
        return self._known(number) if is_listed else None

    def _known(self, number: int) -> Thread | None:
        return self._sync.stored(f"{self._home}/issues/{number}")

    def _key(self, number: int) -> str:
        return f"{self._tracker.repo}#{number}"


def _by_change(since: str | None) -> Json:
    return {"sort": "updated", "direction": "asc"} | ({"since": since} if since else {})


def _with_heading(known: Thread | None, item: Json) -> Thread:
    """The thread as the list of threads shows it, with the comments that are already stored."""
    if not known:
        return rest_thread(item, ()).model_copy(update={"complete": ()})
    thread = rest_thread(item, (*known.posts[1:], *known.wordless_reviews))
    return thread.model_copy(update={"complete": known.complete, "withheld": known.withheld})


def with_comments(thread: Thread, comments: list[Json]) -> Thread:
    """The comments take the place of their stored versions. A hidden one leaves nothing."""
    listed, posts = {str(comment["id"]) for comment in comments}, list(rest_posts(comments))
    withheld = ({*thread.withheld} | listed) - {post.id for post in posts}
    others = [post for post in thread.posts if post.id not in listed]
    thread = thread.model_copy(update={"withheld": tuple(sorted(withheld))})
    return with_posts(thread, [*others, *posts])


def _discussion_thread(node: Json) -> Thread:
    return read_node(node, Omissions()).model_copy(update={"complete": ALL_LISTS})


def _is_discussion(thread: Thread) -> bool:
    return "/discussions/" in (thread.url or "")
