"""Saved replies of GitHub's REST API, as `gh api` and python-github-backup write them.

One thread may be spread over several files, in any order: its issue, its pull request and its
lists of comments. So the pieces are put aside until the last file has been read.
"""

from collections.abc import Iterator
from typing import Any

from whyso.records import Notice, PostList, Thread
from whyso.retrieval.sources.github.standing import closing_events
from whyso.retrieval.sources.github.threads import dumped_thread
from whyso.retrieval.sources.links import thread_named_by
from whyso.retrieval.sources.malformed import MALFORMED, skipped
from whyso.retrieval.sources.omissions import SOME_COMMENTS, Omissions
from whyso.retrieval.sources.pieces import Pieces

Json = dict[str, Any]

# The lists in which dumps put a thread's comments, its comments on the diff and its reviews.
_INLINE = (
    *("comment_data", "comment_regular_data", "review_data"),
    *("comments", "comments_data", "review_comments", "reviews"),
)
# Those of them that say by their name which of a thread's posts they hold.
_WHOLE_LISTS: dict[str, PostList] = {
    "comments": "comments",
    "comment_regular_data": "comments",
    "reviews": "reviews",
    "review_data": "reviews",
    "review_comments": "diff_comments",
}
# Dumps also hold events, labels, milestones and releases, which these fields give away.
_NO_DISCUSSION = (
    {"event", "actor"},
    {"event", "node_id"},
    {"color", "node_id"},
    {"due_on", "html_url"},
    {"tag_name", "html_url"},
)
# Most of a reply's bytes are in these fields, and none of them is read.
_BULKY = {"head", "base", "commit_data", "diff_hunk", "reactions", "_links"}


def is_piece(item: Json) -> bool:
    """Whether the item is something that a dump holds."""
    return (
        _is_thread(item)
        or _is_comment(item)
        or any(fields <= item.keys() for fields in _NO_DISCUSSION)
    )


class Dump:
    def __init__(self, omissions: Omissions) -> None:
        self._omissions = omissions
        self._pieces = Pieces()

    def put_aside(self, item: Json, where: str) -> None:
        if not (_is_thread(item) or _is_comment(item)):
            return
        if not (name := thread_named_by(item["html_url"])):
            raise ValueError(f"{item['html_url']!r} is not the link to an issue or a pull request")
        self._pieces.put_aside(ascii(name).lower(), where, _slim(item))

    def threads(self) -> Iterator[Thread | Notice]:
        strays: list[str] = []
        for _, places, pieces in self._pieces.groups():
            if not any(map(_is_thread, pieces)):
                strays.append(places[0])
                continue
            try:
                yield self._joined(pieces)
            except MALFORMED as error:
                yield skipped(places[0], error)
        if strays:
            others = f", as were those of {len(strays) - 1:,} more threads" * (len(strays) > 1)
            yield Notice(
                code="skipped",
                text=f"{strays[0]} is a comment without its issue and was skipped{others}; "
                "put the issues in the same folder or archive, and add that",
            )

    def _joined(self, pieces: list[Json]) -> Thread:
        copies = sorted(filter(_is_thread, pieces), key=_age)
        # A pull request that is also listed as an issue has some of its fields in each copy.
        item = {field: value for copy in copies for field, value in copy.items()}
        inline = [c for copy in copies for field in _INLINE for c in _listed(copy.get(field))]
        comments = sorted([*inline, *filter(_is_comment, pieces)], key=_age)
        self._omissions.note(SOME_COMMENTS, _lacks_comments(item, comments))
        given = [name for field, name in _WHOLE_LISTS.items() if isinstance(item.get(field), list)]
        return dumped_thread(item, comments, given)


def _lacks_comments(item: Json, comments: list[Json]) -> bool:
    on_diff = {comment["id"] for comment in comments if "path" in comment}
    conversation = {c["id"] for c in comments if "path" not in c and "submitted_at" not in c}
    counts = ((item.get("comments"), conversation), (item.get("review_comments"), on_diff))
    if any(isinstance(stated, int) and stated > len(found) for stated, found in counts):
        return True
    # GitHub's list of pull requests gives no counts, so only a list shows that none is missing.
    return not conversation and {"comments", "comment_regular_data"}.isdisjoint(item)


def _is_thread(item: Json) -> bool:
    return {"html_url", "number"} <= item.keys() and "due_on" not in item


def _is_comment(item: Json) -> bool:
    has_parent = "issue_url" in item or "pull_request_url" in item
    return has_parent and "html_url" in item and "number" not in item


def _listed(value: object) -> list[Json]:
    return value if isinstance(value, list) else []


def _age(piece: Json) -> str:
    return piece.get("updated_at") or ""


def _slim(item: Json) -> Json:
    kept = {field: value for field, value in item.items() if field not in _BULKY}
    if "event_data" in kept:
        kept["event_data"] = closing_events(kept["event_data"])
    return kept | {f: list(map(_slim, item[f])) for f in _INLINE if _listed(item.get(f))}
