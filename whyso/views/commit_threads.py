"""The threads that a commit came from. The commit itself need not be in the store."""

import re
from datetime import datetime, timedelta

from whyso.records import REPOSITORY, Commit, Link, Thread
from whyso.retrieval import ties
from whyso.retrieval.git import GitFolder, Repository
from whyso.retrieval.keywords import threads_with_prefix
from whyso.retrieval.sources.github.links import project_of
from whyso.retrieval.sources.names import names_in
from whyso.retrieval.sources.repository.claims import links_of
from whyso.retrieval.store import Store
from whyso.text.words import words

_THREADS_A_COMMIT = 2
# A name with a version, such as `kafka-3.4`, is not a key.
_KEY_IN_ANY_CASE = re.compile(r"\b[A-Za-z]\w+-\d+\b(?!\.\d)")
_NUMBERING_PROJECTS = """
SELECT DISTINCT lower(tracker || '/' || rtrim(rtrim(key, '0123456789'), '#!')) FROM threads
WHERE rtrim(key, '0123456789') GLOB '*[#!]'
"""
# How long before or after its commits were dated a pull request may have been closed.
_SOONEST, _LATEST = timedelta(days=-1), timedelta(days=14)
_SAME_MOMENT = timedelta(seconds=5)
_SHORT_HASH = 7


def threads_of(
    store: Store, repository: Repository, commit: Commit
) -> tuple[list[int], tuple[str, ...]]:
    """The stored threads that a commit came from, and the keys that it names but are not stored."""
    merges = [repository.commit(merge).message for merge in repository.merges(commit.hash)]
    message, *merges = (_with_keys_in_capitals(store, each) for each in (commit.message, *merges))
    merge = next(filter(_came_from, merges), "")
    own, projects = _came_from(message), projects_of(store, repository)
    pulls = [link.key for link in own if link.kind == "merges"]
    pulls = pulls or [link.key for link in _came_from(merge)]
    # A commit that fixes several issues must not crowd out its pull request.
    names = [*(link.key for link in own[:1]), *pulls, *(link.key for link in own)]
    # A key in the middle of a message is more often a passing mention, so it counts last.
    names = names or [link.key for link in links_of(message) if link.kind == "mentions"]
    found = named_in(store, projects, message, names) | named_in(store, projects, merge, pulls)
    ids = [found[name] for name in names if name in found]
    if not pulls and (pull := _rebased_pull(store, repository, projects, commit)):
        ids.insert(0, pull)
    missing = (name for name in names if name not in found and _is_key(store, name))
    return list(dict.fromkeys(ids))[:_THREADS_A_COMMIT], tuple(dict.fromkeys(missing))


def own_links(message: str) -> list[Link]:
    """To the threads in a commit's subject, and to those that it says it fixes or merges."""
    in_subject = {each.name for each in names_in(message.partition("\n")[0])}
    links = links_of(message)
    return [link for link in links if link.key in in_subject or link.kind in ("fixes", "merges")]


def named_in(store: Store, projects: list[str], message: str, names: list[str]) -> dict[str, int]:
    """The stored thread that each of these names in a commit's message stands for."""
    opening = " ".join(message.split("\n", 3)[:3])  # where a merge has its pull request's title
    commit = Thread(key="", title=opening, kind="commit", tracker=REPOSITORY)
    return ties.resolved(store, commit, projects, names)


def projects_of(store: Store, repository: GitFolder) -> list[str]:
    """The clone's remotes. If none is stored, also the one project that it seems a fork of."""
    remotes = [f"{each.host}/{each.project}".lower() for each in repository.remotes().values()]
    stored = store.db.column(_NUMBERING_PROJECTS)
    paths = {remote.partition("/")[2] for remote in remotes}
    folder = repository.top.name.lower().removesuffix(".git")
    names = {folder, *(path.rpartition("/")[2] for path in paths)}
    alike = (
        [project for project in stored if project.partition("/")[2] in paths]
        or [project for project in stored if project.rpartition("/")[2] in names]
        or ([] if remotes else stored)
    )
    return remotes + alike * (len(alike) == 1)


def _came_from(message: str) -> list[Link]:
    """The reasons for a change are no reasons for its revert."""
    return [link for link in own_links(message) if link.kind != "reverts"]


def _with_keys_in_capitals(store: Store, message: str) -> str:
    """`job-1` becomes `JOB-1` if that thread is stored. Most words of that shape are no keys."""
    return _KEY_IN_ANY_CASE.sub(
        lambda word: word[0].upper() if store.find(word[0].upper()) else word[0], message
    )


def _is_key(store: Store, name: str) -> bool:
    """UTF-8 and SHA-256 look like Jira's keys."""
    project = name.rpartition("/")[2].rpartition("-")[0]
    return project_of(name) is not None or store.has_project(project)


def _rebased_pull(
    store: Store, repository: Repository, projects: list[str], commit: Commit
) -> int | None:
    """The pull request that brought in a commit with no merge, and no number in its message.

    It closed at about the time that the commit landed, and has the commit's subject as its title,
    or that of a commit that landed with it. Or it names the commit, or was merged that very moment.
    """
    date, subjects = repository.landing(commit.hash)
    landed = datetime.fromisoformat(date)
    near = store.db.column(
        "SELECT id FROM threads WHERE json_extract(fields, '$.kind') = 'pull'"
        " AND julianday(json_extract(fields, '$.closed')) - julianday(?) BETWEEN ? AND ?",
        [date, _SOONEST.days, _LATEST.days],
    )
    titles = [words(subject) for subject in subjects]
    naming = threads_with_prefix(store.db, commit.hash[:_SHORT_HASH]) if near else []
    ranked = []
    for id in near:
        pull = store.heading(id)
        delay = abs(datetime.fromisoformat(pull.closed or date) - landed)
        merged = pull.ending == "done"
        signs = (
            words(pull.title) == words(commit.subject),
            words(pull.title) in titles,
            # One that was opened later and names the commit is more likely to be mending it.
            id in naming and (pull.created or "") < date and merged,
            delay <= _SAME_MOMENT and merged,
        )
        number = pull.key.removeprefix(project_of(pull.key) or "")
        if any(signs) and id in named_in(store, projects, "", [number]).values():
            ranked.append(((signs[-1], *signs, merged, -delay), id))
    return max(ranked)[1] if ranked else None
