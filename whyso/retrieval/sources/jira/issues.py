"""An issue of Jira's REST API as a Thread, and what Jira's other forms share with it."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from whyso.records import DESCRIPTION, Ending, Link, LinkKind, Post, PostList, Thread
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.jira import endings
from whyso.retrieval.sources.jira.custom_fields import field_posts
from whyso.retrieval.sources.links import thread_named_by
from whyso.retrieval.sources.omissions import SOME_COMMENTS, Omissions, no_comments
from whyso.retrieval.sources.posts import FIELD_PREFIX, make_post
from whyso.retrieval.sources.screening import screened_thread

Json = dict[str, Any]

_NO_COMMENTS = no_comments("export them with fields=*all")
_LINK_KINDS: dict[str, LinkKind] = {
    "duplicates": "duplicates",
    "fixes": "fixes",
    "is superceded by": "continued_in",
    "is superseded by": "continued_in",
}


class Progress(NamedTuple):
    """Where an issue stands, in its site's own words. An export may lack any of them."""

    status: str
    status_category: str
    resolution: str
    resolution_id: str = ""


def read_jira_issue(issue: Json, omissions: Omissions, site: str | None = None) -> Thread:
    key, fields = issue["key"], issue["fields"]
    own_site, is_api, _ = (issue.get("self") or "").partition("/rest/api/")
    url = f"{site or own_site}/browse/{key}" if site or is_api else None
    held = fields.get("comment") or {}
    omissions.note(_NO_COMMENTS, "comment" not in fields)
    omissions.note(SOME_COMMENTS, _is_cut_short(held, "comments"))
    author = fields.get("reporter") or fields.get("creator")
    description = _post(DESCRIPTION, fields | {"author": author}, "description", url)
    comments = (
        _post(comment["id"], comment, "body", comment_url(url, comment["id"]))
        for comment in held.get("comments") or ()
    )
    complete: list[PostList] = []
    if _is_whole(held, "comments"):
        complete.append("comments")
    if _is_whole(fields.get("worklog") or {}, "worklogs"):
        complete.append("worklog")
    return jira_thread(
        omissions,
        key=key,
        tracker_id=str(issue.get("id") or ""),
        former_keys=_former_keys(issue),
        url=url,
        title=fields["summary"] or key,
        issue_type=_name(fields.get("issuetype")),
        progress=_progress(fields),
        has_security_level=bool(fields.get("security")),
        updated=fields.get("updated"),
        closed=fields.get("resolutiondate"),
        versions=map(_name, fields.get("fixVersions") or ()),
        labels=[label for label in fields.get("labels") or () if isinstance(label, str)],
        resolver=_resolver(issue),
        links=_links(fields),
        posts=[description, *_fields(issue, url), *comments, *_relayed_work_log(fields, url)],
        complete=complete,
    )


def jira_thread(
    omissions: Omissions,
    *,
    key: str,
    tracker_id: str,
    former_keys: Iterable[str] = (),
    url: str | None,
    title: str,
    issue_type: str,
    progress: Progress,
    has_security_level: bool,
    updated: str | None,
    closed: str | None,
    versions: Iterable[str],
    labels: Iterable[str],
    resolver: str | None = None,
    links: Iterable[tuple[str, str]],
    posts: list[Post],
    complete: Iterable[PostList],
) -> Thread:
    """`posts` includes the restricted ones, which are left out here unless they were asked for.

    Each of `links` is Jira's words for its sense, such as "duplicates", and the other issue's key.
    """
    named = thread_named_by(url or "")
    status, category, resolution, resolution_id = progress
    if endings.is_resolved(resolution, resolution_id):
        state, ending = resolution, endings.ending_of_resolution(resolution, resolution_id)
    else:
        state, ending = status, endings.ending_of_status(status, category)
    return screened_thread(
        omissions,
        private_as="issues with a security level" if has_security_level else None,
        key=key,
        tracker=named.tracker if named else "",
        tracker_id=tracker_id,
        former_keys=tuple(former_keys),
        url=url,
        updated=utc(updated),
        title=title,
        state=state,
        ending=ending,
        bug=endings.is_bug(issue_type),
        closed=utc(closed),
        versions=sorted(filter(None, map(str.strip, versions))),
        labels=sorted(filter(None, map(str.strip, labels))),
        closed_by=None if ending == "open" else resolver,
        links=_directed(list(links), ending, endings.is_duplicate(state)),
        posts=posts,
        complete=tuple(complete),
    )


def comment_url(url: str | None, id: str) -> str | None:
    return url and f"{url}?focusedCommentId={id}"


def _directed(links: list[tuple[str, str]], ending: Ending, is_duplicate: bool) -> Iterator[Link]:
    """People often draw a duplicate's link backwards. The resolution shows which is the copy."""
    kinds = dict(_LINK_KINDS)
    if ending == "done":
        del kinds["duplicates"]
    elif is_duplicate and all(sense.lower() != "duplicates" for sense, _ in links):
        kinds["is duplicated by"] = "duplicates"
    return (Link(kind=kinds.get(sense.lower(), "relates"), key=key) for sense, key in links)


def _resolver(issue: Json) -> str | None:
    """Who last set the resolution. Only an export with the changelog says."""
    resolving = [
        entry
        for entry in (issue.get("changelog") or {}).get("histories") or ()
        if any(change.get("field") == "resolution" for change in entry.get("items") or ())
    ]
    last: Json = max(resolving, key=lambda entry: utc(entry.get("created")) or "", default={})
    user = last.get("author") or {}
    return None if user.get("accountType") == "app" else _login(user)


def _login(user: Json) -> str | None:
    return user.get("name") or user.get("displayName") or None


def _post(id: str, entry: Json, field: str, url: str | None) -> Post:
    body, user = entry.get(field), entry.get("author") or {}
    return make_post(
        id=id,
        author=_login(user),
        date=entry.get("created"),
        url=url,
        body=json.dumps(body) if isinstance(body, dict) else body,
        markup="adf" if isinstance(body, dict) else "jira",
        bot=user.get("accountType") == "app" or None,
        restricted=_is_restricted(entry),
    )


def _is_cut_short(page: Json, listed: str) -> bool:
    return int(page.get("total") or 0) > len(page.get(listed) or ())


def _is_whole(page: Json, listed: str) -> bool:
    return isinstance(page.get(listed), list) and not _is_cut_short(page, listed)


def _progress(fields: Json) -> Progress:
    status, resolution = fields.get("status") or {}, fields.get("resolution") or {}
    category = (status.get("statusCategory") or {}).get("key") or ""
    return Progress(_name(status), category, _name(resolution), str(resolution.get("id") or ""))


def _fields(issue: Json, url: str | None) -> Iterator[Post]:
    names = issue.get("names") or {}
    for id, value in issue["fields"].items():
        if id.startswith(FIELD_PREFIX):
            yield from field_posts(id, names.get(id) or "", value, url, "jira")


def _former_keys(issue: Json) -> list[str]:
    changes = (
        change
        for entry in (issue.get("changelog") or {}).get("histories") or ()
        for change in entry.get("items") or ()
    )
    keys = (change.get("fromString") for change in changes if change.get("field") == "Key")
    return [key for key in dict.fromkeys(keys) if key and key != issue["key"]]


def _is_restricted(entry: Json) -> bool:
    return (
        bool(entry.get("visibility"))
        or entry.get("jsdPublic") is False
        or any(
            each.get("key") == "sd.public.comment"
            and each["value"].get("internal") in (True, "true")
            for each in entry.get("properties") or ()
        )
    )


def _relayed_work_log(fields: Json, url: str | None) -> Iterator[Post]:
    """Apache's bot files many pull request comments as work log entries."""
    for entry in (fields.get("worklog") or {}).get("worklogs") or ():
        link = url and f"{url}?focusedWorklogId={entry['id']}"
        post = _post(f"worklog-{entry['id']}", entry, "comment", link)
        if post.markup == "relay":
            yield post


def _links(fields: Json) -> Iterator[tuple[str, str]]:
    for link in fields.get("issuelinks") or ():
        direction = "outward" if "outwardIssue" in link else "inward"
        yield link["type"].get(direction, ""), link[f"{direction}Issue"]["key"]


def _name(value: Json | None) -> str:
    return str((value or {}).get("name") or "")
