"""Reads the commits that say something: those with a body, and those that name a thread."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from whyso.records import DESCRIPTION, Link, Notice, Thread
from whyso.retrieval.git import GitFolder
from whyso.retrieval.remotes import Remote
from whyso.retrieval.sources.malformed import MALFORMED, skipped
from whyso.retrieval.sources.names import COMMIT_KEY
from whyso.retrieval.sources.posts import make_post
from whyso.retrieval.sources.repository.claims import links_of
from whyso.retrieval.sources.repository.items import has_prose, item

_FORMAT = "--format=%H%n%P%n%aN%n%at%n%ct%n%B%x00"
_BLOCK = 1 << 16
_LONGEST_MESSAGE = 200_000
_LONGEST_TITLE = 300


class _Logged(NamedTuple):
    hash: str
    parents: str
    author: str
    written: str
    committed: str
    message: str


class _Landing(NamedTuple):
    """The commit on HEAD's own line that brought a commit in: itself, or a merge."""

    place: int  # the older, the higher
    commit: _Logged
    pulls: tuple[str, ...]


def read_commits(
    git: GitFolder, span: str, tracker: str, remote: Remote | None
) -> Iterator[Thread | Notice]:
    """`span` is a commit, for all its history, or `OLD..NEW`."""
    brought: dict[str, _Landing] = {}
    next_on_line = ""
    for place, commit in enumerate(_log(git, span)):
        links, parents = links_of(commit.message), commit.parents.split()
        landing = brought.pop(commit.hash, None)
        if landing is None or commit.hash == next_on_line:
            pulls = tuple(link.key for link in links if link.kind == "merges")
            landing = _Landing(place, commit, pulls)
            next_on_line = parents.pop(0) if parents else ""
        else:
            links += _links_through(landing, commit, links)
        # Children come before their parents, so each hears of every merge that could reach it.
        for parent in parents:
            brought[parent] = max(landing, brought.get(parent, landing))
        try:
            if thread := _thread(commit, links, landing.commit, tracker, remote):
                yield thread
        except MALFORMED as error:
            yield skipped(f"the commit {commit.hash[:COMMIT_KEY]}", error)


def _log(git: GitFolder, span: str) -> Iterator[_Logged]:
    with git.running("rev-list", "--topo-order", "--no-commit-header", _FORMAT, span, "--") as log:
        pending = b""
        for block in iter(partial(log.read, _BLOCK), b""):
            *whole, pending = (pending[:_LONGEST_MESSAGE] + block).split(b"\0")
            for record in whole:
                yield _Logged(*record.decode(errors="replace").lstrip("\n").split("\n", 5))


def _links_through(landing: _Landing, commit: _Logged, own: tuple[Link, ...]) -> tuple[Link, ...]:
    """A commit of a merged branch is its pull request's main change if they have one title."""
    subject = commit.message.partition("\n")[0].strip()
    merge_subject, *body = landing.commit.message.split("\n", 3)
    is_main = bool(subject) and (merge_subject.endswith(f": {subject}") or subject in body)
    named = {link.key for link in own}
    return tuple(
        Link(kind="merges" if is_main else "relates", key=pull)
        for pull in landing.pulls
        if pull not in named
    )


def _thread(
    commit: _Logged, links: tuple[Link, ...], landed: _Logged, tracker: str, remote: Remote | None
) -> Thread | None:
    subject, _, body = commit.message.partition("\n")
    post = make_post(
        id=DESCRIPTION,
        author=commit.author,
        date=_date(commit.written),
        url=remote.commit_url(commit.hash) if remote else None,
        body=body.strip("\n"),
        markup="commit",
    )
    if post.bot or not (has_prose(post) or any(link.kind != "relates" for link in links)):
        return None
    return item(
        post,
        kind="commit",
        state="committed",
        tracker=tracker,
        key=commit.hash[:COMMIT_KEY],
        tracker_id=commit.hash,
        title=" ".join(subject[:_LONGEST_TITLE].split()),
        closed=_date(landed.committed),
        links=links,
    )


def _date(stamp: str) -> str | None:
    """Old tools wrote dates that are no dates, and the message is still worth having."""
    try:
        return datetime.fromtimestamp(int(stamp), UTC).isoformat()[:19] + "Z"
    except (ValueError, OverflowError, OSError):
        return None
