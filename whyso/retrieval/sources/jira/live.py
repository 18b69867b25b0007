"""Jira Cloud and Data Center. Issues are read in the order of their last change."""

import os
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, Self
from urllib.parse import SplitResult, parse_qs, quote, urlsplit

from whyso.records import Thread
from whyso.retrieval.sources.backlog import Backlog, gone_if_missing
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.jira.issues import read_jira_issue
from whyso.retrieval.sources.jira.tokens import jira_authorization
from whyso.retrieval.sources.links import ThreadName
from whyso.retrieval.sources.live import HAD_TOKEN, Batch, Place, Sync, missing_token
from whyso.retrieval.sources.paging import Paging
from whyso.retrieval.sources.service import Service

Json = dict[str, Any]

# A site's own fields may hold prose too, and `names` says what each is called.
# Only the changelog says who resolved an issue.
_CONTENT = {"fields": "*all", "expand": "names,changelog"}
_PAGE = 100
# Search lags behind writes, so a sync begins a little before the last one ended.
_OVERLAP_MS = 10 * 60 * 1000
_PATH = re.compile(
    r"(?P<base>.*?)/(?:jira/(?:software|core|servicedesk)(?:/c)?/)?"
    r"(?:(?:browse|projects)/(?P<project>[A-Z][A-Z0-9_]*)(?:(?:/issues/[A-Z0-9_]+)?-(?P<number>\d+))?"
    r"(?:/.*)?|issues/?|secure/IssueNavigator\.jspa)"
)
_ORDER = re.compile(r'\border\s+by\b[^"\']{0,500}$', re.IGNORECASE)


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

    @property
    def is_one_thread(self) -> bool:
        return bool(self.key)

    @property
    def key_prefix(self) -> ThreadName | None:
        return ThreadName(self.site.partition("://")[2], self.project) if self.project else None

    def changes(self, sync: Sync) -> Iterator[Batch]:
        tracker = Tracker(self, sync)
        with closing(tracker.service) as service:
            if sync.last_cursor.get(HAD_TOKEN) and not service.has_token:
                raise missing_token(self, service.advice)
            yield from tracker.changes(sync.cursor)


class Tracker:
    def __init__(self, place: JiraPlace, sync: Sync) -> None:
        self._place, self._omissions = place, sync.omissions
        authorization, cloud = jira_authorization(place.site), os.environ.get("JIRA_CLOUD_ID")
        scoped = authorization and cloud
        api = f"https://api.atlassian.com/ex/jira/{cloud}" if scoped else place.site
        advice = f"set JIRA_URL={place.site} and JIRA_TOKEN, and for Jira Cloud JIRA_EMAIL"
        self.service = Service(f"{api}/rest/api/", authorization, advice, sync)
        self._version = 2

    def changes(self, cursor: Json) -> Iterator[Batch]:
        self.greet()
        access = {HAD_TOKEN: self.service.has_token}
        if self._place.key:
            yield Batch([self._fetch(self._place.key)], access)
            return
        # A first token shows issues that were hidden until now, however old they are.
        sees_more = self.service.has_token and cursor.get(HAD_TOKEN) is False
        reached = 0 if sees_more else cursor.get("updated", 0)
        yield Batch(cursor=access | {"updated": reached})
        backlog = Backlog(cursor, self.greet)
        for key in backlog.earlier:
            yield backlog.batch([backlog.attempt(key, partial(self._fetch, key))])
        pages = self._cloud_pages if self._version == 3 else self._server_pages
        for issues in pages(max(reached - _OVERLAP_MS, 0)):
            threads = [backlog.attempt(i["key"], partial(self.thread, i)) for i in issues]
            yield backlog.batch(threads, {"updated": _updated(issues[-1])})

    def greet(self) -> None:
        """Checks that the site answers and takes the token, and finds out which API it has."""
        if self.service.has_token:
            self.service.get("2/myself")
        if self.service.get("2/serverInfo").get("deploymentType") == "Cloud":
            self._version = 3

    def _cloud_pages(self, since: int) -> Iterator[list[Json]]:
        token: dict[str, str] = {}
        paging = Paging(self.service.api.host)
        while True:
            page = self._changed(since, **token)
            if page["issues"]:
                yield page["issues"]
            if not page.get("nextPageToken"):
                return
            paging.turn((issue["key"] for issue in page["issues"]), page["nextPageToken"])
            token = {"nextPageToken": page["nextPageToken"]}

    def _server_pages(self, since: int) -> Iterator[list[Json]]:
        """Each page starts at the last one's time: an edit meanwhile would shift an offset."""
        start, paging = 0, Paging(self.service.api.host)
        while issues := (page := self._changed(since, startAt=start))["issues"]:
            yield issues
            start += len(issues)
            if start >= page["total"]:
                return
            paging.turn(issue["key"] for issue in issues)
            if _updated(issues[-1]) > since:
                since, start = _updated(issues[-1]), 0

    def _changed(self, since: int, **paging: object) -> Any:
        # A date in JQL is read in the account's time zone; milliseconds are not.
        changed = f" AND updated >= {since}" if since else ""
        jql = f"({self._place.jql}){changed} ORDER BY updated ASC, key ASC"
        return self.search(jql, _PAGE, **paging)

    def search(self, jql: str, most: int, **paging: object) -> Any:
        path = "3/search/jql" if self._version == 3 else "2/search"
        page = self.service.get(path, jql=jql, maxResults=most, **_CONTENT, **paging)
        for issue in page["issues"]:
            issue.setdefault("names", page.get("names"))
        return page

    def _fetch(self, key: str) -> Thread:
        with gone_if_missing():
            issue = self.service.get(f"{self._version}/issue/{key}", **_CONTENT)
        return self.thread(issue)

    def thread(self, issue: Json) -> Thread:
        """Jira puts only the first few comments and work log entries inside an issue."""
        key, fields = issue["key"], issue["fields"]
        lacks_comments = not fields.get("comment") or _is_cut_short(fields["comment"], "comments")
        if lacks_comments and self.service.has_spare:
            fields["comment"] = self._whole_list(key, "comment", orderBy="created")
        if _is_cut_short(fields.get("worklog") or {}, "worklogs") and self.service.has_spare:
            fields["worklog"] = self._whole_list(key, "worklog")
        return read_jira_issue(issue, self._omissions, self._place.site)

    def _whole_list(self, key: str, field: str, **query: str) -> Json:
        """An issue's "comment" or "worklog" field, with every entry in it."""
        entries: dict[str, Json] = {}
        name, start, paging = f"{field}s", 0, Paging(self.service.api.host)
        while True:
            page = self.service.get(
                f"{self._version}/issue/{key}/{field}", startAt=start, maxResults=_PAGE, **query
            )
            entries |= {entry["id"]: entry for entry in page[name]}
            start += len(page[name])
            if not page[name] or len(entries) >= page["total"]:
                return {name: list(entries.values()), "total": len(entries)}
            if not self.service.has_spare:
                return {name: list(entries.values()), "total": page["total"]}
            paging.turn(entry["id"] for entry in page[name])


def _is_cut_short(field: Json, name: str) -> bool:
    return bool(field.get("total", 0) > len(field.get(name, ())))


def _updated(issue: Json) -> int:
    return int(datetime.fromisoformat(utc(issue["fields"]["updated"]) or "").timestamp() * 1000)
