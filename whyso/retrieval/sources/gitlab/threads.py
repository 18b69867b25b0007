"""An issue or a merge request of GitLab's REST API, with its notes, as a thread."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from whyso.records import DESCRIPTION, Ending, Link, LinkKind, Post, Thread, Verdict
from whyso.retrieval.sources.bots import is_bot_on_github
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.sources.github.links import project_of
from whyso.retrieval.sources.github.standing import label_names
from whyso.retrieval.sources.links import ThreadName, thread_named_by
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.sources.posts import make_post
from whyso.retrieval.sources.screening import screened_thread

Json = dict[str, Any]

_WITHOUT_DASH = re.compile(r"(?<!/-)(?=/issues/\d+$)")
# The account behind a project's or a group's access token.
_TOKEN_USER = re.compile(r"(?:project|group)_\d+_bot")
# GitLab writes its system notes in English, whatever the language of its pages.
_VERDICTS: dict[str, Verdict] = {
    "approved this merge request": "approved",
    "unapproved this merge request": "dismissed",
    "requested changes": "changes_requested",
}
_SENSES: dict[str, LinkKind] = {
    "a duplicate of": "duplicates",
    "moved to": "continued_in",
    "related to": "relates",
}
_LINKING = re.compile(
    rf"(?:marked this \w+ as )?(?P<sense>{'|'.join(_SENSES)}) (?P<project>[\w./-]*)(?P<number>#\d+)"
)
_CLOSING = re.compile(r"closed (?:via|with) commit (?:[\w./-]+@)?([0-9a-f]{7,64})")
_DELETED = "ghost"


def is_merge_request(item: Json) -> bool:
    return "source_branch" in item or "merge_requests/" in (item.get("web_url") or "")


def name_of(item: Json) -> ThreadName:
    if url := item.get("web_url"):
        if not (name := thread_named_by(_WITHOUT_DASH.sub("/-", url))):
            raise ValueError(f"{url!r} is not the link to an issue or a merge request")
        return name
    number = f"{'!' if is_merge_request(item) else '#'}{item['iid']}"
    return ThreadName("", (item.get("references") or {}).get("full") or number)


def notes_in(entries: Iterable[Json]) -> Iterator[Json]:
    """The notes of discussions, or bare ones. A reply gains the id of its discussion's first."""
    for entry in entries:
        notes = entry.get("notes", [entry])
        yield from notes[:1]
        yield from (reply | {"reply_to": notes[0]["id"]} for reply in notes[1:])


def gitlab_thread(
    item: Json,
    notes: Iterable[Json],
    omissions: Omissions,
    *,
    is_whole: bool,
    roles: Mapping[str, str] | None = None,
) -> Thread:
    """`roles` says what each member of the project is, by user name."""
    name, url, is_request = name_of(item), item.get("web_url"), is_merge_request(item)
    notes = sorted({note["id"]: note for note in notes}.values(), key=lambda note: note["id"])
    events = [note.get("body") or "" for note in notes if note.get("system")]
    links = list(_links(events, name.key))
    opening = item | {"id": DESCRIPTION, "body": item.get("description"), "confidential": False}
    posts = [
        _post(opening, url, roles or {}, opens_request=is_request),
        *(
            _post(note, url and f"{url}#note_{note['id']}", roles or {})
            for note in notes
            if not note.get("system") or note.get("body") in _VERDICTS
        ),
    ]
    kind = "pull" if is_request else "issue"
    milestone = (item.get("milestone") or {}).get("title")
    return screened_thread(
        omissions,
        private_as="confidential issues" if item.get("confidential") else None,
        key=name.key,
        tracker=name.tracker,
        tracker_id=f"{kind}-{item['id']}" if "id" in item else "",
        kind=kind,
        title=item["title"],
        url=url,
        updated=utc(item.get("updated_at")),
        versions=(milestone,) if milestone else (),
        labels=label_names(item),
        posts=posts,
        links=links,
        complete=("comments",) if is_whole else (),
        **_progress(item, events, links),
    )


def _progress(item: Json, events: list[str], links: list[Link]) -> Json:
    """The fields of a Thread that say how it ended."""
    state = item["state"]
    if state not in ("merged", "closed"):
        return {"state": "open"}
    is_duplicate = any(link.kind == "duplicates" for link in links) or bool(
        (item.get("_links") or {}).get("closed_as_duplicate_of")
    )
    ending: Ending = "dropped" if is_merge_request(item) or is_duplicate else "closed"
    mergers = (item.get("merge_user"), item.get("merged_by")) if state == "merged" else ()
    closer = next((user["username"] for user in (*mergers, item.get("closed_by")) if user), None)
    commits = [found[1] for event in events if (found := _CLOSING.match(event))]
    return {
        "state": state,
        "ending": "done" if state == "merged" else ending,
        "closed": utc(item.get("merged_at") or item.get("closed_at")),
        "closed_by": None if closer == _DELETED else closer,
        "state_reason": "duplicate" if is_duplicate else None,
        "closing_commit": commits[-1] if commits else None,
    }


def _post(
    note: Json, url: str | None, roles: Mapping[str, str], *, opens_request: bool = False
) -> Post:
    author = note.get("author") or {}
    login = author.get("username")
    is_app = bool(author.get("bot") or _TOKEN_USER.match(login or ""))
    position = note.get("position") or {}
    return make_post(
        id=note["id"],
        author=login,
        date=note.get("created_at"),
        url=url,
        body="" if note.get("system") else note.get("body"),
        markup="gitlab",
        bot=is_bot_on_github(login, is_app, opens_request),
        reply_to=note.get("reply_to"),
        path=position.get("new_path") or position.get("old_path"),
        # Before GitLab 15.3 an internal note was called confidential.
        restricted=bool(note.get("internal") or note.get("confidential")),
        association=roles.get(login or ""),
        verdict=_VERDICTS[note["body"]] if note.get("system") else None,
    )


def _links(events: list[str], own_key: str) -> Iterator[Link]:
    own = project_of(own_key) or ""
    for found in filter(None, map(_LINKING.match, events)):
        project = found["project"] or own
        # A project of the same group is named without the group.
        if "/" not in project and "/" in own:
            project = f"{own.rpartition('/')[0]}/{project}"
        yield Link(kind=_SENSES[found["sense"]], key=project + found["number"])
