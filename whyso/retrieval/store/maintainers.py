"""Who maintains a project, by what only a maintainer can do: merge, or close another's thread."""

import json
import re

from whyso.records import UNKNOWN_AUTHOR, Thread
from whyso.retrieval.store.database import Database


def note_closer(db: Database, id: int, thread: Thread) -> None:
    db.rows("DELETE FROM closers WHERE thread = ?", [id])
    if not thread.closed_by:
        return
    opener = thread.posts[0].author
    is_merged = thread.kind == "pull" and thread.ending == "done"
    if is_merged or opener not in (thread.closed_by, UNKNOWN_AUTHOR):
        db.rows("INSERT INTO closers VALUES (?, ?, ?)", [id, project_of(thread), thread.closed_by])


def maintainers_in(db: Database, thread: Thread) -> tuple[str, ...]:
    authors = sorted({post.author for post in (*thread.posts, *thread.wordless_reviews)})
    sql = (
        "SELECT value FROM json_each(?) WHERE EXISTS"
        " (SELECT 1 FROM closers WHERE project = ? AND person = value)"
    )
    return tuple(db.column(sql, [json.dumps(authors), project_of(thread)]))


def project_of(thread: Thread) -> str:
    return f"{thread.tracker.lower()} {unnumbered(thread.key)}"


def unnumbered(key: str) -> str:
    """What the keys of one project have in common."""
    return re.sub(r"[#!-]?[0-9]{1,20}$", "", key).lower()
