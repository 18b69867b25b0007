"""Finds the commits that change one function, and that name a thread in the store."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from whyso.evals.repair.languages import LANGUAGES, Language
from whyso.records import Thread
from whyso.retrieval.git import GitFolder
from whyso.retrieval.sources.dates import utc
from whyso.retrieval.store import Store
from whyso.views.commit_threads import named_in, own_links, projects_of

# A model has to write the whole function again, so longer ones are left out.
_MOST_LINES = 120
_TEST_OR_DOCUMENT = re.compile(
    r"(^|/)(tests?|testing|systest|docs?|documentation)/"
    r"|(^|/)(test_[^/]*|conftest|[^/]*_test)\.py$|Tests?\.java$"
    r"|\.(txt|md|rst|adoc)$|(^|/)(CHANGES|CHANGELOG|NEWS|README)$"
)
_IMPORT = re.compile(r"^(import .*|from \S+ import (\([^()]*\)|.*))$", re.MULTILINE)
_CHANGED_FILE = re.compile(r"^:\d+ \d+ (\w+) (\w+) (\w+)\t(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Fix:
    commit: str
    language: Language
    before: str
    after: str
    thread: Thread  # as it stood when the fix was made


class _File(NamedTuple):
    old_blob: str
    new_blob: str
    status: str
    path: str


class _Commit(NamedTuple):
    hash: str
    date: str
    threads: set[int]
    files: list[_File]  # apart from tests and documents


def find_fixes(repository: GitFolder, store: Store, seed: int) -> Iterator[Fix]:
    """In a random order that the seed fixes. A file is read only when the next fix is wanted."""
    commits = list(_commits(repository, store))
    naming = Counter(id for commit in commits for id in commit.threads)
    for commit in random.Random(seed).sample(commits, len(commits)):
        if len(commit.threads) != 1 or len(commit.files) != 1:
            continue
        [id], [file] = commit.threads, commit.files
        language = LANGUAGES.get(PurePosixPath(file.path).suffix)
        # Where several commits name a thread, none of them is its whole fix.
        if naming[id] > 1 or file.status != "M" or not language:
            continue
        old, new = (repository.run("cat-file", "blob", blob) for blob in file[:2])
        if changed := changed_function(language, old, new):
            thread = as_it_stood(store.thread(id), commit.date)
            if thread.posts:
                yield Fix(commit.hash, language, *changed, thread)


def changed_function(language: Language, old: str, new: str) -> tuple[str, str] | None:
    """The function before and after, if no other code changed but imports."""
    (before, old_rest), (after, new_rest) = _split(language, old), _split(language, new)
    if len(before) != len(after):
        return None
    changed = [
        (was, now)
        for was, now in zip(before, after, strict=True)
        if was != now and language.code(was) != language.code(now)
    ]
    if len(changed) != 1 or max(text.count("\n") for text in changed[0]) >= _MOST_LINES:
        return None
    is_rest_same = old_rest == new_rest or language.code(old_rest) == language.code(new_rest)
    return changed[0] if is_rest_same else None


def as_it_stood(thread: Thread, date: str) -> Thread:
    """The thread without what was said from that date on, and without how it ended."""
    return Thread(
        key=thread.key,
        title=thread.title,
        url=thread.url,
        created=thread.created,
        tracker=thread.tracker,
        kind=thread.kind,
        bug=thread.bug,
        posts=tuple(post for post in thread.posts if post.date and post.date < date),
    )


def _split(language: Language, source: str) -> tuple[list[str], str]:
    """The text of each function, and the rest of the file without its imports."""
    source = re.sub(r"\r\n?", "\n", source.removeprefix("\ufeff"))
    lines, functions, rest, done = source.split("\n"), [], [], 0
    for start, end in language.functions(source):
        functions.append("\n".join(lines[start:end]))
        rest += lines[done:start]
        done = end
    return functions, _IMPORT.sub("", "\n".join(rest + lines[done:]))


def _commits(repository: GitFolder, store: Store) -> Iterator[_Commit]:
    """Those before HEAD that name a thread in the store."""
    log = repository.run(
        *("log", "--no-merges", "--raw", "--no-abbrev", "--no-renames", "--no-relative"),
        *("--no-color", "--no-show-signature", "--format=%x00%H %aI %cI%n%B%x00", "HEAD", "--"),
    )
    parts, projects = log.split("\0")[1:], projects_of(store, repository)
    for about, changes in zip(parts[::2], parts[1::2], strict=True):
        first, _, message = about.partition("\n")
        hash, *dates = first.split()
        names = [link.key for link in own_links(message)]
        if threads := set(named_in(store, projects, message, names).values()):
            files = map(_File._make, _CHANGED_FILE.findall(changes))
            code = [file for file in files if not _TEST_OR_DOCUMENT.search(file.path)]
            # A fix may be written long before it is committed, and the earlier date counts.
            yield _Commit(hash, min(filter(None, map(utc, dates)), default=""), threads, code)
