"""Why lines of code are as they are: from them to their commits, threads and reasons."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from whyso.errors import ModelError, SourceError, WhysoError
from whyso.lazy import LOADING
from whyso.records import (
    Answer,
    Blame,
    Commit,
    LineReason,
    Notice,
    Origin,
    Reversal,
    Solution,
    Thread,
)
from whyso.retrieval.git import Repository, Written
from whyso.retrieval.store import Store
from whyso.settings import expand_home
from whyso.text.allowance import TangledCodeError
from whyso.views.commit_threads import threads_of
from whyso.views.main_decision.decider import Decider

if TYPE_CHECKING:
    from whyso.agents.extractor import Extractor
    from whyso.text.code_comments import CodeComment

MOST_COMMITS = 3

_MOST_TURNED_DOWN = 4
_PLACE = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?")


class File(NamedTuple):
    path: str  # from the top of its clone
    version: str | None  # a commit, or None for the working tree
    text: str


class Lines(NamedTuple):
    """Some lines of a file, and the commit that wrote them."""

    file: File
    hash: str
    written: Written


class Blamer:
    def __init__(
        self, store: Store, decider: Decider, extractor: Callable[[], "Extractor"]
    ) -> None:
        """`extractor` is called only if there is something to read, so no model loads otherwise."""
        self.store, self._decider, self._extractor = store, decider, extractor

    def blame(self, place: str) -> Blame:
        """For `FILE`, `FILE:LINE` or `FILE:LINE-LINE`."""
        path, span = _parse(place)
        if not path.is_file():
            raise SourceError(f"{path} is not a file; give FILE, FILE:LINE or FILE:LINE-LINE")
        repository = Repository(path.resolve().parent)
        name = path.resolve().relative_to(repository.top).as_posix()
        origins = repository.origins(name, [span] if span else [])
        warnings = shallowness(repository)
        if None in origins:
            text = f"{place} has lines not yet committed."
            warnings.insert(0, Notice(code="uncommitted", text=text))
        file = File(name, None, path.read_bytes().decode(errors="replace"))
        lines = [Lines(file, hash, written) for hash, written in origins.items() if hash]
        lines.sort(key=lambda each: -len(each.written.numbers))
        found = self.trace(repository, place, lines[:MOST_COMMITS])
        warnings += found.warnings
        return found.model_copy(update={"total": len(lines), "warnings": tuple(warnings)})

    def trace(self, repository: Repository, place: str, lines: Sequence[Lines]) -> Blame:
        """What is on record about each of these commits' lines."""
        origins, answers, warnings = [], dict[int, Answer](), list[Notice]()
        for own in lines:
            commit = repository.commit(own.hash)
            ids, missing = threads_of(self.store, repository, commit)
            comments = _comments_on(own, warnings)
            try:
                reasons, read = self._read(repository, own, commit, ids, comments)
            except ModelError as error:
                if ids:
                    raise
                # With no thread, the commit's message says most of what there is.
                reasons, read = [], {}
                warnings.append(Notice(code="model_failed", text=f"No reason was read: {error}"))
            answers |= {id: answer for id, answer in read.items() if id not in answers}
            revert = repository.revert_of(commit.hash)
            reversals = [reversal for id in ids for reversal in self._reversals(id)]
            reversals = [each for each in reversals if each.thread.tracker_id != revert]
            origins.append(
                Origin(
                    commit=commit,
                    lines=len(own.written.numbers),
                    threads=tuple(self.store.heading(id).key for id in ids),
                    missing=missing,
                    reasons=tuple(reasons),
                    reverted_by=repository.commit(revert) if revert else None,
                    reversals=tuple({r.thread.key: r for r in reversals}.values()),
                )
            )
        threads = [answer.threads[0] for answer in answers.values()]
        warnings += [warning for answer in answers.values() for warning in answer.warnings]
        later = {r.thread.key: r.thread for origin in origins for r in origin.reversals}
        return Blame(
            place=place,
            origins=tuple(origins),
            total=len(origins),
            answers=tuple(answers.values()),
            turned_down=tuple([s for t in threads for s in _turned_down(t)][:_MOST_TURNED_DOWN]),
            later=tuple(later.values()),
            searched=self.store.coverage(),
            warnings=tuple(dict.fromkeys(warnings)),
        )

    def _read(
        self,
        repository: Repository,
        lines: Lines,
        commit: Commit,
        ids: Sequence[int],
        comments: list["CodeComment"],
    ) -> tuple[list[LineReason], dict[int, Answer]]:
        """The reasons for the lines, and each thread's answer to them as a question."""
        with LOADING:
            from whyso.views import line_reasons

        file, numbers = lines.file, sorted(lines.written.numbers)
        texts = file.text.split("\n")
        change = line_reasons.Change(
            commit=commit,
            paths=(file.path, lines.written.path),
            code=" ".join(text for number in numbers for text in texts[number - 1 : number]),
            comments=comments,
        )
        answers = {id: self._answer(id, change.question()) for id in ids}
        reasons = line_reasons.reasons_for(
            change, list(answers.values()), lambda *asked: self._extractor().reader.mark(*asked)
        )
        return [_signed(reason, repository, file) for reason in reasons], answers

    def _answer(self, id: int, question: str) -> Answer:
        """The commit says that this is its thread, so the best sentences there are always given."""
        extractor = self._extractor()
        answer, first = extractor.answer(extractor.find(question, within=[id]), insist=True)
        if not answer.sure:  # Lines of code are a vague question, so the thread's outcomes stand.
            answer = answer.model_copy(update={"outcome": "open"})
        threads = (self._decider.decision_of(id), *answer.threads[1:])
        answer = answer.model_copy(update={"threads": threads})
        return answer if first is None else extractor.with_options(answer, first)

    def _reversals(self, id: int) -> list[Reversal]:
        with LOADING:
            from whyso.agents.reversals import reversals_of

        return reversals_of(self._extractor().search, id)


def shallowness(repository: Repository) -> list[Notice]:
    text = "This clone is shallow, so old lines are laid to its oldest commit."
    return [Notice(code="shallow_clone", text=text)] if repository.is_shallow() else []


def _parse(place: str) -> tuple[Path, tuple[int, int] | None]:
    found = None if Path(place).is_file() else _PLACE.fullmatch(place)
    if not found:
        return expand_home(place), None
    start, end = int(found[2]), int(found[3] or found[2])
    if not 1 <= start <= end:
        raise WhysoError(f"{place}: lines count from 1, and the first of a range comes first")
    return expand_home(found[1]), (start, end)


def _comments_on(lines: Lines, warnings: list[Notice]) -> list["CodeComment"]:
    with LOADING:
        from whyso.text.code_comments import comments_on

    try:
        return comments_on(set(lines.written.numbers), lines.file.path, lines.file.text)
    except TangledCodeError as error:
        warnings.append(Notice(code="skipped", text=f"{lines.file.path}: {error}"))
        return []


def _signed(reason: LineReason, repository: Repository, file: File) -> LineReason:
    """Gives a quote from a comment the author and date of the commit that wrote the comment."""
    if reason.line is None:
        return reason
    [hash] = repository.origins(file.path, [(reason.line, reason.line)], file.version)
    if hash is None:
        return reason
    commit = repository.commit(hash)
    quote = reason.quote.model_copy(update={"author": commit.author, "date": commit.date})
    return reason.model_copy(update={"quote": quote})


def _turned_down(thread: Thread) -> list[Solution]:
    """The decision's alternatives that were rejected, then those that were argued against."""
    solutions = {solution.id: solution for solution in thread.solutions}
    alternatives = thread.decision.alternatives if thread.decision else ()
    opposed = [a for a in alternatives if a.argument and a.argument.stance == "con"]
    rejected = [a for a in alternatives if a.outcome == "rejected"]
    return [solutions[a.solution] for a in rejected + [a for a in opposed if a.outcome == "open"]]
