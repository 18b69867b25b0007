"""An issue of Jira's REST API as a Thread, and what Jira's other forms share with it."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from whyso.records import DESCRIPTION, Ending, Link, LinkKind, Post, Thread
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.links import thread_named_by
from whyso.retrieval.sources.omissions import SOME_COMMENTS, Omissions, no_comments
from whyso.retrieval.sources.posts import make_post, make_thread

Json = dict[str, Any]

_NO_COMMENTS = no_comments("export them with fields=*all")
_DONE = {"fixed", "done", "implemented", "delivered", "completed", "resolved"}
_CLOSED = {"closed", "resolved", "done"}
_LINK_KINDS: dict[str, LinkKind] = {
    "duplicates": "duplicates",
    "fixes": "fixes",
    "is superceded by": "continued_in",
    "is superseded by": "continued_in",
}


def read_jira_issue(issue: Json, omissions: Omissions, site: str | None = None) -> Thread:
    key, fields = issue["key"], issue["fields"]
    own_site, is_api, _ = (issue.get("self") or "").partition("/rest/api/")
    url = f"{site or own_site}/browse/{key}" if site or is_api else None
    held = fields.get("comment") or {}
    comments = held.get("comments") or []
    omissions.note(_NO_COMMENTS, "comment" not in fields)
    omissions.note(SOME_COMMENTS, held.get("total", 0) > len(comments))
    author = fields.get("reporter") or fields.get("creator")
    posts = [_post(DESCRIPTION, fields | {"author": author}, "description", url)]
    for comment in comments:
        if omissions.keeps(restricted=_is_restricted(comment)):
            posts.append(_post(comment["id"], comment, "body", comment_url(url, comment["id"])))
    return jira_thread(
        key=key,
        url=url,
        title=fields["summary"],
        issue_type=_name(fields.get("issuetype")),
        status=_name(fields.get("status")),
        resolution=_name(fields.get("resolution")),
        updated=fields.get("updated"),
        closed=fields.get("resolutiondate"),
        versions=map(_name, fields.get("fixVersions") or ()),
        links=_links(fields),
        posts=[*posts, *_relayed_work_log(fields, url)],
    )


def jira_thread(
    *,
    key: str,
    url: str | None,
    title: str,
    issue_type: str,
    status: str,
    resolution: str,
    updated: str | None,
    closed: str | None,
    versions: Iterable[str],
    links: Iterable[Link],
    posts: list[Post],
) -> Thread:
    resolution = "" if resolution.lower() == "unresolved" else resolution
    ending: Ending = "closed" if status.lower() in _CLOSED else "open"
    if resolution:
        ending = "done" if resolution.lower() in _DONE else "dropped"
    named = thread_named_by(url or "")
    return make_thread(
        key=key,
        tracker=named.tracker if named else "",
        title=title,
        url=url,
        state=resolution or status,
        ending=ending,
        bug=issue_type.lower() in ("bug", "defect"),
        updated=utc(updated),
        closed=utc(closed),
        versions=sorted(filter(None, map(str.strip, versions))),
        links=links,
        posts=posts,
    )


def comment_url(url: str | None, id: str) -> str | None:
    return url and f"{url}?focusedCommentId={id}"


def jira_link(sense: str, key: str) -> Link:
    return Link(kind=_LINK_KINDS.get(sense.lower(), "relates"), key=key)


def _post(id: str, entry: Json, field: str, url: str | None) -> Post:
    body, user = entry.get(field), entry.get("author") or {}
    return make_post(
        id=id,
        author=user.get("name") or user.get("displayName"),
        date=entry.get("created"),
        url=url,
        body=json.dumps(body) if isinstance(body, dict) else body,
        markup="adf" if isinstance(body, dict) else "jira",
        bot=user.get("accountType") == "app",
    )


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
        if post.markup == "relay" and not _is_restricted(entry):
            yield post


def _links(fields: Json) -> Iterator[Link]:
    for link in fields.get("issuelinks") or ():
        direction = "outward" if "outwardIssue" in link else "inward"
        yield jira_link(link["type"].get(direction, ""), link[f"{direction}Issue"]["key"])


def _name(value: Json | None) -> str:
    return str((value or {}).get("name") or "")
