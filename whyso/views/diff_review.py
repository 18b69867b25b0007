"""The recorded decisions that the lines of a local change came from."""

from collections import defaultdict
from pathlib import Path

from whyso.records import Blame, DiffReview, Notice
from whyso.retrieval.diffs import Hunk, hunks_by_file, removed_from
from whyso.retrieval.git import Repository, spans_of
from whyso.views.blame import Blamer, File, Lines, shallowness

_MOST_COMMITS = 10
_MOST_PLACES = 5


def review_diff(blamer: Blamer, folder: Path, diff: str | None) -> DiffReview:
    """`folder` is in the clone. Without a `diff`, the change is its working tree against HEAD."""
    repository = Repository(folder)
    by_commit: dict[str, list[Lines]] = defaultdict(list)
    warnings = shallowness(repository)
    for name, hunks in hunks_by_file(repository.local_diff() if diff is None else diff).items():
        if before := _before(repository, name, hunks):
            file, numbers = before
            origins = repository.origins(file.path, spans_of(numbers), file.version)
            for hash in filter(None, origins):
                by_commit[hash].append(Lines(file, hash, origins[hash]))
        else:
            text = f"The diff of {name} fits no recent version of a file in {repository.top}."
            warnings.append(Notice(code="skipped", text=text))
    largest = sorted(by_commit.values(), key=lambda own: -sum(map(_size, own)))
    touched = [_traced(blamer, repository, own) for own in largest[:_MOST_COMMITS]]
    warnings += [warning for blame in touched for warning in blame.warnings]
    return DiffReview(
        touched=tuple(sorted(touched, key=lambda blame: not blame.origins[0].reasons)),
        total=len(by_commit),
        searched=blamer.store.coverage(),
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _before(repository: Repository, name: str, hunks: list[Hunk]) -> tuple[File, list[int]] | None:
    """The newest version of a file that the hunks fit, and the lines that they take from it.

    That is an older one than HEAD's if the change is committed already.
    """
    # Most diffs put a folder such as `a/` before each path.
    for path in (name.partition("/")[2], name):
        if path and not Path(path).is_absolute() and ".." not in Path(path).parts:
            for commit, text in repository.versions(path):
                if numbers := removed_from(text, hunks):
                    return File(path, commit, text), numbers
    return None


def _traced(blamer: Blamer, repository: Repository, lines: list[Lines]) -> Blame:
    """One commit's lines. Those of the file that has the most are the question."""
    place = _shortened([f"{own.file.path}:{_ranges(own)}" for own in lines], "; ")
    found = blamer.trace(repository, place, [max(lines, key=_size)])
    origin = found.origins[0].model_copy(update={"lines": sum(map(_size, lines))})
    return found.model_copy(update={"origins": (origin,)})


def _ranges(lines: Lines) -> str:
    spans = spans_of(lines.written.numbers)
    return _shortened([f"{a}-{b}" if b > a else str(a) for a, b in spans], ", ")


def _shortened(places: list[str], separator: str) -> str:
    return separator.join(places[:_MOST_PLACES]) + (" and more" if places[_MOST_PLACES:] else "")


def _size(lines: Lines) -> int:
    return len(lines.written.numbers)
