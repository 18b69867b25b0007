"""Converts the threads of an older store again, from the raw bodies that it keeps."""

from contextlib import suppress

from filelock import FileLock

from whyso.errors import DamagedStore
from whyso.progress import Reporter
from whyso.records import Link, Post, Thread
from whyso.retrieval.sources.decision_records.files import record_read_again
from whyso.retrieval.sources.jira.endings import ending_of_resolution
from whyso.retrieval.sources.links import links_in, references
from whyso.retrieval.sources.malformed import MALFORMED
from whyso.retrieval.sources.posts import converted_again
from whyso.retrieval.store.chores import Chores
from whyso.retrieval.store.copies import Copies
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.scrubbing import drop_outdated
from whyso.retrieval.store.threads import CONVERSION, outdated_threads, write_posts, write_thread

_THREADS_A_COMMIT = 100
_JIRA_MARKUPS = ("jira", "adf", "html")
_TASK = "Converting the stored threads for this version of whyso"


def convert_again(db: Database, reporter: Reporter) -> None:
    """Commits as it goes. Each thread is wholly old or wholly new, and the next run goes on."""
    # Another process may be at this for longer than SQLite's own lock is waited for.
    with FileLock(f"{db.path}.lock", mode=0o600):
        waiting = outdated_threads(db)
        for start in range(0, len(waiting), _THREADS_A_COMMIT):
            reporter.step(_TASK, start, len(waiting))
            with db.transaction():
                for id in waiting[start : start + _THREADS_A_COMMIT]:
                    _convert(db, id)
                Chores(db).note("embed")
                if start + _THREADS_A_COMMIT >= len(waiting):
                    drop_outdated(db)
        if waiting:
            reporter.step(_TASK, len(waiting), len(waiting))


def _convert(db: Database, id: int) -> None:
    copies = Copies(db)
    db.rows("UPDATE threads SET conversion = ? WHERE id = ?", [CONVERSION, id])
    try:
        before = copies.shown(id)
        held = copies.of(id, before)
    except DamagedStore:
        return  # One damaged thread must not lock the user out of all the others.
    after = _converted(before)
    write_thread(db, id, after, before)
    if after.posts == before.posts:
        write_posts(db, id, after)  # Its words may be indexed in another way all the same.
    for copy in held:
        if copy.thread != before:
            copies.keep(id, copy._replace(thread=_converted(copy.thread)), after)


def _converted(thread: Thread) -> Thread:
    if thread.kind == "record":
        with suppress(*MALFORMED):
            return record_read_again(thread)
    posts = tuple(map(_converted_post, thread.posts))
    ending = thread.ending
    # An older whyso took every resolution of Jira's that it did not know for "dropped".
    if ending == "dropped" and any(post.markup in _JIRA_MARKUPS for post in posts):
        ending = ending_of_resolution(thread.state, id="")
    thread = thread.model_copy(update={"posts": posts, "ending": ending})
    return thread.model_copy(update={"links": _true_links(thread)})


def _true_links(thread: Thread) -> tuple[Link, ...]:
    """An older whyso took the numbers in a stack trace for mentions of threads."""
    written = {key for post in thread.posts for _, key in references(post.raw, thread.key)}
    pasted = written - {link.key for link in links_in(thread)}
    return tuple(link for link in thread.links if link.kind != "mentions" or link.key not in pasted)


def _converted_post(post: Post) -> Post:
    """A body that today's converter refuses keeps the text that it has."""
    with suppress(*MALFORMED):
        return converted_again(post)
    return post
