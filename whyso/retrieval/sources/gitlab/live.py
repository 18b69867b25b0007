"""GitLab, hosted or self-managed. Issues and merge requests are read in the order of change.

GitLab has no list of a project's notes, so each thread that changed takes a request of its own.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import Any, Self
from urllib.parse import SplitResult, quote, urlsplit

from whyso.errors import SourceError
from whyso.records import Notice, Thread
from whyso.retrieval.sources.backlog import Backlog, gone_if_missing
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.gitlab.links import PROJECT
from whyso.retrieval.sources.gitlab.threads import gitlab_thread, is_merge_request, notes_in
from whyso.retrieval.sources.links import ThreadName
from whyso.retrieval.sources.lists import Lists
from whyso.retrieval.sources.live import HAD_TOKEN, KIND, Batch, Place, Sync, missing_token
from whyso.retrieval.sources.service import (
    NeedsToken,
    Refused,
    Service,
    TooHeavy,
    address_in,
    is_named,
    token_in,
)

Json = dict[str, Any]

_HOSTED = "gitlab.com"
_HOST_VARIABLES = ("GITLAB_HOST", "GITLAB_URL")
_PATH = re.compile(
    rf"/(?P<project>{PROJECT})"
    r"(?:/(?P<dash>-/)?(?P<section>issues|work_items|merge_requests)(?:/incident)?"
    r"(?:/(?P<number>\d+)(?:/.*)?)?|(?P<page>/-/.*))?/?"
)
_SIGNS = {"issues": "#", "merge_requests": "!"}
_ROLES = {50: "owner", 40: "maintainer", 30: "developer"}
# A note moves its thread's time of update only if that is over a minute old.
_OVERLAP = timedelta(minutes=2)


@dataclass(frozen=True)
class GitLabPlace(Place):
    """A project, or one of its threads if it has a `number`."""

    addresses = "a GitLab project"
    kind = "gitlab"

    site: str  # with the path under which GitLab is installed, if it has one
    project: str
    section: str = "issues"
    number: int | None = None
    has_own_form: bool = False  # only GitLab has addresses like the one that was given

    @classmethod
    def at_url(cls, url: SplitResult) -> Self | None:
        host, named = url.netloc.removeprefix("www."), address_in(*_HOST_VARIABLES)
        base = ""
        if named and url.netloc == named.netloc and host != _HOSTED:
            base = named.path.removesuffix("/api/v4")  # Some tools want the API's own address.
        if host == "github.com" or not url.path.startswith(f"{base}/"):
            return None
        if not (page := _PATH.fullmatch(url.path.removeprefix(base))):
            return None
        site = f"https://{_HOSTED}" if host == _HOSTED else f"{url.scheme}://{url.netloc}{base}"
        section = "merge_requests" if page["section"] == "merge_requests" else "issues"
        has_own_form = bool(page["dash"] or page["page"]) or section == "merge_requests"
        number = int(page["number"]) if page["number"] else None
        return cls(site, page["project"].removesuffix(".git"), section, number, has_own_form)

    @property
    def name(self) -> str:
        return f"{self.project}{_SIGNS[self.section]}{self.number}" if self.number else self.project

    @property
    def location(self) -> str:
        thread = f"/-/{self.section}/{self.number}" if self.number else ""
        return f"{self.site}/{self.project}{thread}"

    @property
    def is_one_thread(self) -> bool:
        return bool(self.number)

    @property
    def key_prefix(self) -> ThreadName | None:
        host, _, path = self.location.partition("://")[2].partition("/")
        return None if self.number else ThreadName(host, path)

    @property
    def is_certain(self) -> bool:
        return self.has_own_form or self.site == f"https://{_HOSTED}"

    @property
    def is_set_up(self) -> bool:
        return is_named(
            urlsplit(self.site), address_in(*_HOST_VARIABLES) or urlsplit(f"//{_HOSTED}")
        )

    @property
    def telltale(self) -> str:
        return f"{self.site}/api/v4/projects/{quote(self.project, safe='')}"

    def recognises(self, headers: Mapping[str, str], body: Json) -> bool:
        is_own_refusal = body.get("message") in ("404 Project Not Found", "401 Unauthorized")
        return "x-gitlab-meta" in headers or "path_with_namespace" in body or is_own_refusal

    def changes(self, sync: Sync) -> Iterator[Batch]:
        tracker = Tracker(self, sync)
        with closing(tracker.service) as service:
            if sync.last_cursor.get(HAD_TOKEN) and not service.has_token:
                raise missing_token(self, service.advice)
            access = {KIND: self.kind, HAD_TOKEN: service.has_token}
            if self.number:
                yield Batch([tracker.fetch(self.section, self.number)], access)
            else:
                yield from _changes(tracker, sync.cursor, access)
            yield Batch(notices=tracker.notices())


class Tracker:
    """One project's API."""

    def __init__(self, place: GitLabPlace, sync: Sync) -> None:
        host = "" if place.site == f"https://{_HOSTED}" else f"GITLAB_HOST={place.site} and "
        unset = "" if host or place.is_set_up else "unset GITLAB_HOST and "
        self.service = Service(
            f"{place.telltale}/",
            token_in("GITLAB_TOKEN") if place.is_set_up else None,
            f"{unset}set {host}GITLAB_TOKEN to a token with the scope read_api",
            sync,
            "PRIVATE-TOKEN",
        )
        self.place, self._omissions = place, sync.omissions
        self.lists = Lists(self.service, _by_change)
        self._shows_notes, self._wants_roles = True, self.service.has_token and not sync.is_urgent

    def project(self) -> Any:
        try:
            return self.service.get(self.place.telltale)
        except Refused as error:
            if error.status == 404:
                raise SourceError(f"{error}. If it is a group, add each of its projects") from error
            raise

    def fetch(self, section: str, number: int) -> Thread:
        with gone_if_missing():
            item = self.service.get(f"{section}/{number}")
        return self.thread(item)

    def thread(self, item: Json) -> Thread:
        is_wanted = self._omissions.keep_restricted or not item.get("confidential")
        notes, is_whole = self._notes(item) if is_wanted and self._shows_notes else ([], False)
        return gitlab_thread(
            item, notes_in(notes), self._omissions, is_whole=is_whole, roles=self._roles
        )

    def notices(self) -> list[Notice]:
        text = (
            f"GitLab shows comments only to a token, so they were left out; {self.service.advice}"
        )
        return [] if self._shows_notes else [Notice(code="comments_missing", text=text)]

    def _notes(self, item: Json) -> tuple[list[Json], bool]:
        section = "merge_requests" if is_merge_request(item) else "issues"
        try:
            with gone_if_missing():
                return self.lists.reachable(f"{section}/{item['iid']}/discussions")
        except NeedsToken:
            if self.service.has_token:
                raise
            self._shows_notes = False
            return [], False

    @cached_property
    def _roles(self) -> dict[str, str]:
        try:
            members = self.lists.whole("members/all") if self._wants_roles else []
        except (Refused, TooHeavy):  # A project may hide its members, or have too many.
            return {}
        return {
            m["username"]: _ROLES[m["access_level"]] for m in members if m["access_level"] in _ROLES
        }


def _changes(tracker: Tracker, cursor: Json, access: Json) -> Iterator[Batch]:
    project = tracker.project()
    # A first token shows notes and threads that were hidden until now, however old they are.
    sees_more = access[HAD_TOKEN] and cursor.get(HAD_TOKEN) is False
    reached = {section: None if sees_more else cursor.get(section) for section in _SIGNS}
    yield Batch(cursor=access | reached)
    backlog = Backlog(cursor, tracker.project)
    for key in backlog.earlier:
        section, number = "merge_requests" if "!" in key else "issues", re.split("[#!]", key)[-1]
        yield backlog.batch([backlog.attempt(key, partial(tracker.fetch, section, int(number)))])
    for section, since in reached.items():
        try:
            yield from _changes_in(tracker, section, since, backlog)
        except Refused as error:
            if error.status != 403:
                raise
            yield _closed_list(section, error, is_on=project.get(f"{section}_enabled", True))


def _changes_in(
    tracker: Tracker, section: str, since: str | None, backlog: Backlog
) -> Iterator[Batch]:
    start = since and utc((datetime.fromisoformat(since) - _OVERLAP).isoformat())
    read: dict[int, str] = {}  # Pages overlap.
    for items, _ in tracker.lists.changed(section, start):
        for item in items:
            if read.get(item["iid"]) != item["updated_at"]:
                read[item["iid"]] = item["updated_at"]
                key = f"{tracker.place.project}{_SIGNS[section]}{item['iid']}"
                thread = backlog.attempt(key, partial(tracker.thread, item))
                yield backlog.batch([thread], {section: utc(item["updated_at"])})


def _closed_list(section: str, refusal: Refused, *, is_on: bool) -> Batch:
    """A project may turn its issues or merge requests off, or show them to its members alone."""
    kind = "issue" if section == "issues" else "pull"
    text = f"The project's {section.replace('_', ' ')} were left out: {refusal}"
    notices = [Notice(code="skipped", text=text)] if is_on else []
    return Batch(notices=notices, hidden=lambda thread: thread.kind == kind)


def _by_change(since: str | None) -> Json:
    order = {"order_by": "updated_at", "sort": "asc", "scope": "all"}
    return order | ({"updated_after": since} if since else {})
