"""An issue of Jira's REST API as a Thread."""

from collections.abc import Iterator
from typing import Any

from whyso.records import DESCRIPTION, Ending, Link, LinkKind, Post, Thread
from whyso.retrieval.sources.posts import make_post, make_thread, utc

Json = dict[str, Any]

_DONE = {"fixed", "done", "implemented", "delivered", "completed", "resolved"}
_CLOSED = {"closed", "resolved", "done"}
_OUTWARD: dict[str, LinkKind] = {"duplicates": "duplicates", "fixes": "fixes"}
_SUCCEEDED_BY = {"is superceded by", "is superseded by"}


def read_jira_issue(issue: Json) -> Thread:
    key, fields = issue["key"], issue["fields"]
    site, is_api, _ = (issue.get("self") or "").partition("/rest/api/")
    url = f"{site}/browse/{key}" if is_api else None
    status, resolution = _name(fields.get("status")), _name(fields.get("resolution"))
    description = make_post(
        id=DESCRIPTION,
        author=_login(fields.get("reporter") or fields.get("creator")),
        date=fields.get("created"),
        url=url,
        body=fields.get("description"),
        markup="jira",
    )
    return make_thread(
        key=key,
        tracker=site.partition("://")[2] if is_api else "",
        title=fields["summary"],
        url=url,
        state=resolution or status,
        ending=jira_ending(status, resolution),
        created=description.date,
        updated=utc(fields.get("updated")),
        closed=utc(fields.get("resolutiondate")),
        versions=tuple(map(_name, fields.get("fixVersions") or ())),
        links=_links(fields),
        posts=[description, *_comments(fields, url), *_relayed_work_log(fields, url)],
    )


def jira_ending(status: str, resolution: str) -> Ending:
    if resolution and resolution.lower() != "unresolved":
        return "done" if resolution.lower() in _DONE else "dropped"
    return "closed" if status.lower() in _CLOSED else "open"


def _comments(fields: Json, url: str | None) -> Iterator[Post]:
    for comment in (fields.get("comment") or {}).get("comments") or ():
        yield make_post(
            id=comment["id"],
            author=_login(comment.get("author")),
            date=comment.get("created"),
            url=url and f"{url}?focusedCommentId={comment['id']}#comment-{comment['id']}",
            body=comment.get("body"),
            markup="jira",
        )


def _relayed_work_log(fields: Json, url: str | None) -> Iterator[Post]:
    """Apache's bot files many pull request comments as work log entries."""
    for entry in (fields.get("worklog") or {}).get("worklogs") or ():
        post = make_post(
            id=f"worklog-{entry['id']}",
            author=_login(entry.get("author")),
            date=entry.get("created"),
            url=url and f"{url}?focusedWorklogId={entry['id']}#worklog-{entry['id']}",
            body=entry.get("comment"),
            markup="jira",
        )
        if post.markup == "relay":
            yield post


def _links(fields: Json) -> Iterator[Link]:
    for link in fields.get("issuelinks") or ():
        direction = "outward" if "outwardIssue" in link else "inward"
        sense = link["type"].get(direction, "").lower()
        kind = "continued_in" if sense in _SUCCEEDED_BY else _OUTWARD.get(sense, "relates")
        yield Link(kind=kind, key=link[f"{direction}Issue"]["key"])


def _name(value: Json | None) -> str:
    return str((value or {}).get("name") or "")


def _login(user: Json | None) -> str | None:
    return (user.get("name") or user.get("displayName")) if user else None
