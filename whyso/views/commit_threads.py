"""The threads that a commit came from."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from whyso.records import Commit
from whyso.retrieval.git import GitFolder, Repository
from whyso.retrieval.keywords import threads_with_prefix
from whyso.retrieval.sources.github.links import project_of
from whyso.retrieval.sources.links import references
from whyso.retrieval.sources.names import is_bare
from whyso.retrieval.store import Store
from whyso.text.words import words

_THREADS_A_COMMIT = 2
# A name with a version, such as `kafka-3.4`, is not a key.
_KEY_IN_ANY_CASE = re.compile(r"\b[A-Za-z]\w+-\d+\b(?!\.\d)")
_OWNS = re.compile(
    r"(?i)^\W*(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|issue|jira|pr|see merge request)\b.*"
)
# How long before or after its commits were dated a pull request may have been closed.
_SOONEST, _LATEST = timedelta(days=-1), timedelta(days=14)
_SAME_MOMENT = timedelta(seconds=5)
_SHORT_HASH = 7


def threads_of(
    store: Store, repository: Repository, commit: Commit
) -> tuple[list[int], tuple[str, ...]]:
    """The stored threads that a commit came from, and the keys that it names but are not stored."""
    merges = [repository.commit(merge).message for merge in repository.merges(commit.hash)]
    ids, missing = threads_named(store, repository, [commit.message, *merges])
    # A commit that fixes an issue may also have come through a pull request that it does not name.
    is_named = any(_own_keys(store, merges)) or "#" in commit.subject
    if not is_named and (pull := _rebased_pull(store, repository, commit)):
        ids = list(dict.fromkeys([pull, *ids]))[:_THREADS_A_COMMIT]
    return ids, missing


def threads_named(
    store: Store, repository: Repository, messages: list[str]
) -> tuple[list[int], tuple[str, ...]]:
    """The stored threads that a commit and its nearest merge came from, and the keys not stored.

    A key in the middle of a message is more often a passing mention, so it counts last.
    """
    ids: list[int] = []
    missing: list[str] = []
    own, *merges = _own_keys(store, messages)
    # A commit that fixes several issues must not crowd out its pull request.
    keys = own[:1] + next(filter(None, merges), []) + own[1:]
    for key in keys or list(_keys(_with_keys_in_capitals(store, messages[0]))):
        found = threads_with_key(store, repository, key)
        ids += found
        # UTF-8 and SHA-256 look like Jira keys.
        if not found and (project_of(key) is not None or store.has_project(key.rpartition("-")[0])):
            missing.append(key)
    return list(dict.fromkeys(ids))[:_THREADS_A_COMMIT], tuple(dict.fromkeys(missing))


def _own_keys(store: Store, messages: list[str]) -> list[list[str]]:
    return [list(owned_keys(_with_keys_in_capitals(store, message))) for message in messages]


def _with_keys_in_capitals(store: Store, message: str) -> str:
    """`job-1` becomes `JOB-1` if that thread is stored. Most words of that shape are no keys."""
    return _KEY_IN_ANY_CASE.sub(
        lambda word: word[0].upper() if store.find(word[0].upper()) else word[0], message
    )


def owned_keys(message: str) -> Iterator[str]:
    """The keys in a commit's subject, and in lines such as "Fixes #12"."""
    subject, *body = message.splitlines() or [""]
    for line in [subject, *filter(_OWNS.match, body)]:
        yield from _keys(line)


def _keys(text: str) -> Iterator[str]:
    yield from (key for own in ("", "#") for _, key in references(text, own))


def threads_with_key(store: Store, repository: GitFolder, key: str) -> list[int]:
    """A bare `#12` is this repository's, or that of the one it was forked from."""
    found = store.find(key)
    if is_bare(key):
        remotes = [remote.project.lower() for remote in repository.remotes().values()]
        repos = {id: store.heading(id).key.removesuffix(key).lower() for id in found}
        names = {name.rpartition("/")[2] for name in [*remotes, repository.top.name.lower()]}
        akin = [id for id in found if repos[id].rpartition("/")[2] in names]
        found = [id for id in akin if repos[id] in remotes] or akin or ([] if remotes else found)
    return found if len(found) == 1 else []


def _rebased_pull(store: Store, repository: Repository, commit: Commit) -> int | None:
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
        if any(signs) and id in threads_with_key(store, repository, number):
            ranked.append(((signs[-1], *signs, merged, -delay), id))
    return max(ranked)[1] if ranked else None
