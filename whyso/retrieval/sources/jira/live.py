"""Jira Cloud and Data Center. Issues are read in the order of their last change."""

import os
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self
from urllib.parse import SplitResult, parse_qs, quote, urlsplit

from whyso.progress import Reporter
from whyso.records import Thread
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.jira.issues import read_jira_issue
from whyso.retrieval.sources.jira.tokens import jira_authorization
from whyso.retrieval.sources.live import Batch, Place, Sync
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.sources.service import Service

Json = dict[str, Any]

_FIELDS = (
    "summary,description,comment,worklog,reporter,creator,created,updated,"
    "issuetype,status,resolution,resolutiondate,fixVersions,issuelinks"
)
_PAGE = 100
# Search lags behind writes, so a sync begins a little before the last one ended.
_OVERLAP_MS = 10 * 60 * 1000
_PATH = re.compile(
    r"(?P<base>.*?)/(?:jira/(?:software|core|servicedesk)(?:/c)?/)?"
    r"(?:(?:browse|projects)/(?P<project>[A-Z][A-Z0-9_]*)(?:(?:/issues/[A-Z0-9_]+)?-(?P<number>\d+))?"
    r"(?:/.*)?|issues/?|secure/IssueNavigator\.jspa)"
)
_ORDER = re.compile(r'\s*\border\s+by\b[^"\']*$', re.IGNORECASE)


@dataclass(frozen=True)
class JiraPlace(Place):
    """One issue if it has a `key`, and otherwise a search, which may be for a whole `project`."""

    addresses = "a Jira project (.../browse/KEY), a Jira search (.../issues/?jql=...)"

    site: str
    jql: str = ""
    project: str = ""
    key: str = ""

    @classmethod
    def at_url(cls, url: SplitResult) -> Self | None:
        page = _PATH.fullmatch(url.path)
        # The address of a list of issues on GitHub ends just like that of a search in Jira.
        if not page or url.netloc.removeprefix("www.") == "github.com":
            return None
        site, project = f"{url.scheme}://{url.netloc}{page['base']}", page["project"]
        if page["number"]:
            return cls(site, key=f"{project}-{page['number']}")
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        saved = f"filter = {query['filter']}" if query.get("filter", "").isdigit() else ""
        if jql := _ORDER.sub("", query.get("jql") or query.get("jqlQuery") or saved).strip():
            return cls(site, jql)
        return cls(site, f'project = "{project}"', project) if project else None

    @property
    def name(self) -> str:
        return self.key or self.project or urlsplit(self.site).netloc

    @property
    def location(self) -> str:
        if self.key or self.project:
            return f"{self.site}/browse/{self.name}"
        return f"{self.site}/issues/?jql={quote(self.jql)}"

    def changes(self, sync: Sync) -> Iterator[Batch]:
        tracker = _Tracker(self, sync.omissions, sync.reporter)
        with closing(tracker.service):
            yield from tracker.changes(sync.cursor)


class _Tracker:
    def __init__(self, place: JiraPlace, omissions: Omissions, reporter: Reporter) -> None:
        self._place, self._omissions = place, omissions
        authorization, cloud = jira_authorization(place.site), os.environ.get("JIRA_CLOUD_ID")
        scoped = authorization and cloud
        api = f"https://api.atlassian.com/ex/jira/{cloud}" if scoped else place.site
        advice = f"set JIRA_URL={place.site} and JIRA_TOKEN, and for Jira Cloud JIRA_EMAIL"
        self.service = Service(f"{api}/rest/api/", authorization, advice, reporter)
        self._version = 2

    def changes(self, cursor: Json) -> Iterator[Batch]:
        if self.service.has_token:
            self.service.get("2/myself")
        if self.service.get("2/serverInfo").get("deploymentType") == "Cloud":
            self._version = 3
        if self._place.key:
            issue = self.service.get(f"{self._version}/issue/{self._place.key}", fields=_FIELDS)
            yield Batch([self._thread(issue)])
            return
        since = max(cursor.get("updated", 0) - _OVERLAP_MS, 0)
        for issues in (self._cloud_pages if self._version == 3 else self._server_pages)(since):
            yield Batch(list(map(self._thread, issues)), {"updated": _updated(issues[-1])})

    def _cloud_pages(self, since: int) -> Iterator[list[Json]]:
        token: dict[str, str] = {}
        while True:
            page = self._search("3/search/jql", since, **token)
            if page["issues"]:
                yield page["issues"]
            if not page.get("nextPageToken"):
                return
            token = {"nextPageToken": page["nextPageToken"]}

    def _server_pages(self, since: int) -> Iterator[list[Json]]:
        """Each page starts at the last one's time: an edit meanwhile would shift an offset."""
        start = 0
        while issues := (page := self._search("2/search", since, startAt=start))["issues"]:
            yield issues
            start += len(issues)
            if start >= page["total"]:
                return
            if _updated(issues[-1]) > since:
                since, start = _updated(issues[-1]), 0

    def _search(self, path: str, since: int, **paging: object) -> Any:
        # A date in JQL is read in the account's time zone; milliseconds are not.
        changed = f" AND updated >= {since}" if since else ""
        jql = f"({self._place.jql}){changed} ORDER BY updated ASC, key ASC"
        return self.service.get(path, jql=jql, fields=_FIELDS, maxResults=_PAGE, **paging)

    def _thread(self, issue: Json) -> Thread:
        held = issue["fields"].get("comment") or {"total": 1}
        if held.get("total", 0) > len(held.get("comments", ())):
            issue["fields"]["comment"] = {"comments": self._all_comments(issue["key"])}
        return read_jira_issue(issue, self._omissions, self._place.site)

    def _all_comments(self, key: str) -> list[Json]:
        comments: list[Json] = []
        while True:
            page = self.service.get(
                f"{self._version}/issue/{key}/comment",
                startAt=len(comments),
                maxResults=_PAGE,
                orderBy="created",
            )
            comments += page["comments"]
            if not page["comments"] or len(comments) >= page["total"]:
                return comments


def _updated(issue: Json) -> int:
    return int(datetime.fromisoformat(utc(issue["fields"]["updated"]) or "").timestamp() * 1000)
