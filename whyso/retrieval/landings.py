"""What the commits say became of a thread: which went in for it, and whether it was reverted.

This is the record's own word, so it comes before the tracker's state and before any model.
"""

import re
from typing import NamedTuple

from whyso.records import LinkKind, Thread
from whyso.retrieval import lineage, ties
from whyso.retrieval.store import Store

_MERGE = re.compile(r"(?:Auto merge|Rollup merge|Merged?) ")
_MOST_SHOWN = 3
_DEEPEST = 10  # reverts of reverts


class Landing(NamedTuple):
    commits: dict[int, Thread]  # all that ever went in for it, the oldest first
    went_in: tuple[Thread, ...]  # one for each time that a change went in and stayed
    reverts: dict[int, Thread]  # empty unless all that went in was taken out again


def landing_of(store: Store, id: int) -> Landing:
    """Of a commit itself, only `reverts` says anything."""
    # One answer asks this several times: for its candidates, its fate, what went in and reverts.
    return store.db.until_changed(("landing", id), lambda: _landing_of(store, id))


def went_in_with(store: Store, id: int) -> tuple[Thread, ...]:
    """The merged pull requests that fix an issue, and the commits that came another way.

    For a commit, the threads that it settled or came through.
    """
    thread = store.heading(id)
    if thread.kind == "commit":
        named = ties.named_by(store, id).items()
        own = [other for other, kind in named if kind not in ("mentions", "reverts")]
        return tuple(map(store.heading, own[:_MOST_SHOWN]))
    if thread.kind == "pull" and thread.ending == "done":
        return ()
    fixing = lineage.linked(store, id, "fixes", incoming=True) if thread.kind == "issue" else []
    pulls = {o: t for o in fixing if (t := store.heading(o)).kind == "pull" and t.ending == "done"}
    through = {
        commit.key for other in pulls for commit in landing_of(store, other).commits.values()
    }
    return (*pulls.values(), *(c for c in landing_of(store, id).went_in if c.key not in through))


def reverting_commits(store: Store, id: int, besides: set[int]) -> list[Thread]:
    """The last revert that took a thread's change out, unless it came through one of `besides`."""
    reverts = landing_of(store, id).reverts
    if any(besides & ties.named_by(store, other).keys() for other in reverts):
        return []
    last = sorted(reverts, key=lambda other: (lineage.date_of(reverts[other]), other))[-1:]
    return list(map(store.thread, last))


def as_landed(thread: Thread, landing: Landing) -> Thread:
    """The thread as done if a commit says that its change went in, whatever its tracker says."""
    return thread.model_copy(update={"ending": "done"}) if landing.commits else thread


def _landing_of(store: Store, id: int) -> Landing:
    thread = store.heading(id)
    if thread.in_repository:
        return Landing({}, (), _reverts_of(store, id))
    naming = ties.in_repository_naming(store, id)
    commits = {
        o: store.heading(o) for o, kind in naming.items() if _delivers(store, o, kind, thread)
    }
    commits = dict(sorted(commits.items(), key=lambda each: lineage.date_of(each[1])))
    # What went in at one moment is one change, such as a merge and the commits that it brought.
    changes: dict[str, list[int]] = {}
    for other, commit in commits.items():
        changes.setdefault(lineage.date_of(commit), []).append(other)
    # A revert that names its commit undoes only that. One that names only the thread undoes all.
    of_all = {
        other: store.heading(other)
        for other, kind in naming.items()
        if kind == "reverts" and not _reverts_of(store, other)
        if not lineage.linked(store, other, "reverts")
    }
    went_in, reverts = [], dict(of_all)
    for date, ids in changes.items():
        undoing = {other: _reverts_of(store, other) for other in ids}
        reverts |= {other: revert for own in undoing.values() for other, revert in own.items()}
        merges = [other for other in ids if _MERGE.match(commits[other].title)]
        parts = [other for other in ids if other not in merges] or merges
        standing = [other for other in parts if not undoing[other]]
        is_later = all(lineage.date_of(revert) < date for revert in of_all.values())
        if standing and is_later and not any(map(undoing.get, merges)):
            went_in.append(commits[(merges or standing)[0]])
    distinct = {commit.key: commit for commit in went_in}  # Two clones hold the same commits.
    return Landing(commits, tuple(distinct.values())[:_MOST_SHOWN], {} if went_in else reverts)


def _delivers(store: Store, id: int, kind: LinkKind, thread: Thread) -> bool:
    # "Closes #12" also closes a rival pull request, whose own change did not go in.
    if kind == "fixes" and thread.kind == "pull" and thread.ending != "done":
        return ties.holds_title(store.thread(id), thread)
    return kind in ("fixes", "merges")


def _reverts_of(store: Store, id: int, depth: int = 0) -> dict[int, Thread]:
    """Those that were not reverted in their turn."""
    found = lineage.linked(store, id, "reverts", incoming=True) if depth < _DEEPEST else []
    return {o: store.heading(o) for o in found if not _reverts_of(store, o, depth + 1)}
