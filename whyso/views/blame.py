"""From lines of code to their commits, from those to the threads, and to the reasons there."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from whyso.errors import WhysoError
from whyso.records import Answer, Blame, Notice, Origin, Solution, Thread
from whyso.retrieval import lineage
from whyso.retrieval.git import GitFolder, Repository
from whyso.retrieval.sources.links import references
from whyso.retrieval.store import Store
from whyso.settings import expand_home

if TYPE_CHECKING:
    from whyso.agents.extractor import Extractor

MOST_COMMITS = 3

_THREADS_A_COMMIT = 2
_MOST_TURNED_DOWN = 4
_MOST_LATER = 5
_CODE_CHARACTERS = 200
_PLACE = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?")
# A name with a version, such as `kafka-3.4`, is not a key.
_KEY_IN_ANY_CASE = re.compile(r"\b[A-Za-z]\w+-\d+\b(?!\.\d)")
_OWNS = re.compile(r"(?i)^\W*(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|issue|jira|pr)\b.*")


def blame(store: Store, extractor: Callable[[], "Extractor"], place: str) -> Blame:
    """`extractor` is called only if a thread is found, so that no model loads otherwise."""
    file, span = _parse(place)
    repository = Repository(file)
    lines = repository.origins(span)
    warnings = []
    if lines.pop(None, None):
        warnings.append(Notice(code="uncommitted", text=f"{place} has lines not yet committed."))
    if repository.is_shallow():
        text = "This clone is shallow, so old lines are laid to its oldest commit."
        warnings.append(Notice(code="shallow_clone", text=text))
    origins, answers = [], dict[int, Answer]()
    for hash in sorted(filter(None, lines), key=lambda hash: -len(lines[hash]))[:MOST_COMMITS]:
        commit, merges = repository.commit(hash), map(repository.commit, repository.merges(hash))
        messages = [commit.message, *(merge.message for merge in merges)]
        ids, missing = _threads_named(store, repository, messages)
        code = " ".join(" ".join(lines[hash]).split())[:_CODE_CHARACTERS]
        for id in ids:
            if id not in answers:
                answers[id] = _answer(extractor(), id, f"{commit.subject} {code}")
        keys = tuple(store.heading(id).key for id in ids)
        origins.append(Origin(commit=commit, lines=len(lines[hash]), threads=keys, missing=missing))
    return Blame(
        place=place,
        origins=tuple(origins),
        total=len(lines),
        answers=tuple(answers.values()),
        turned_down=tuple(
            [s for a in answers.values() for s in _turned_down(a)][:_MOST_TURNED_DOWN]
        ),
        later=tuple(_later(store, list(answers))),
        searched=store.coverage(),
        warnings=tuple(
            dict.fromkeys([*warnings, *(w for a in answers.values() for w in a.warnings)])
        ),
    )


def _answer(extractor: "Extractor", id: int, change: str) -> Answer:
    """The commit says that this is its thread, so the best sentences there are always given."""
    answer, first = extractor.answer(extractor.find(change, within=[id]), insist=True)
    if not answer.sure:  # A commit's subject is a vague question, so the miner's outcomes stand.
        answer = answer.model_copy(update={"outcome": "open"})
    return answer if first is None else extractor.with_options(answer, first)


def _parse(place: str) -> tuple[Path, tuple[int, int] | None]:
    found = None if Path(place).is_file() else _PLACE.fullmatch(place)
    if not found:
        return expand_home(place), None
    start, end = int(found[2]), int(found[3] or found[2])
    if not 1 <= start <= end:
        raise WhysoError(f"{place}: lines count from 1, and the first of a range comes first")
    return expand_home(found[1]), (start, end)


def _threads_named(
    store: Store, repository: Repository, messages: list[str]
) -> tuple[list[int], tuple[str, ...]]:
    """The stored threads that a commit and its nearest merge came from, and the keys not stored.

    A key in the middle of a message is more often a passing mention, so it counts last.
    """
    ids: list[int] = []
    missing: list[str] = []
    messages = [_with_keys_in_capitals(store, message) for message in messages]
    own, *merges = (list(dict.fromkeys(owned_keys(message))) for message in messages)
    keys = own + next(filter(None, merges), [])
    for key in keys or list(_keys(messages[0])):
        found = threads_with_key(store, repository, key)
        ids += found
        # UTF-8 and SHA-256 look like Jira keys.
        if not found and ("#" in key or store.has_project(key.rpartition("-")[0])):
            missing.append(key)
    return list(dict.fromkeys(ids))[:_THREADS_A_COMMIT], tuple(dict.fromkeys(missing))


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
    if key.startswith("#"):
        remotes = [name.lower() for name in repository.names()]
        repos = {id: store.heading(id).key.rpartition("#")[0].lower() for id in found}
        names = {name.rpartition("/")[2] for name in [*remotes, repository.top.name.lower()]}
        akin = [id for id in found if repos[id].rpartition("/")[2] in names]
        found = [id for id in akin if repos[id] in remotes] or akin or ([] if remotes else found)
    return found if len(found) == 1 else []


def _turned_down(answer: Answer) -> list[Solution]:
    """The options that were rejected, then those argued against and not shown as adopted."""
    others = [solution for solution in answer.solutions() if solution.id != answer.decision]
    near = [s for s in others if s.outcome == "open" and s.argued("con")]
    return [s for s in answer.threads[0].solutions if s.outcome == "rejected"] + near


def _later(store: Store, ids: list[int]) -> list[Thread]:
    """Newer threads that link to these; first those that went in."""
    newer = {
        other: thread
        for id in ids
        for other in lineage.neighbours(store, id)
        if other not in ids and lineage.is_later(thread := store.heading(other), store.heading(id))
    }
    best = sorted(newer.values(), key=lambda thread: thread.ending != "done")[:_MOST_LATER]
    return sorted(best, key=lineage.date_of)
