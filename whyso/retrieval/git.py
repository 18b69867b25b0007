"""Which commits gave lines their meaning, and which merges brought those commits in."""

import codecs
import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple, cast

from whyso.errors import SourceError
from whyso.records import Commit
from whyso.retrieval.remotes import Remote, remote_at
from whyso.retrieval.sources.dates import utc

_BLAMED = re.compile(
    r"^([0-9a-f]{40,64}) (\d+) (\d++).*\n((?:[^\t].*\n){0,30})\t(.*)", re.MULTILINE
)
_HUNK = re.compile(r"^@@ -(\d++)\S* \+(\d++)\S* @@.*\n((?:[-+\\].*\n?)*)", re.MULTILINE)
# What a formatter adds and takes away: space, a last comma, and the kind of quotation mark.
_LAYOUT = re.compile(r"\s+|,\s*$|,(?=\s*[)\]}])|['\"]")
_NEIGHBOURS = 10
_VERSIONS = 30
_AT_ONCE = 5  # seconds
_IGNORED_REVISIONS = ".git-blame-ignore-revs"
_HASH_OR_NOTHING = re.compile(r"(?:[0-9a-fA-F]{40}|[0-9a-fA-F]{64})?")

# git's output is parsed here, so these override each setting of the user's that would change it.
_SETTINGS = ["-c", "core.quotePath=false", "-c", "i18n.logOutputEncoding=UTF-8"]
# A repository's own settings may name a program that watches its files.
_SETTINGS += ["-c", "core.fsmonitor=false"]
# These would point git at another repository, as they do in a hook, or override `git diff`.
_STEERING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_DIFF_OPTS")
# A partial clone would otherwise fetch without a word, by whatever program its settings name.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_BARE = "--no-commit-header"
_PLAIN_DIFF = (
    *("-U0", "--inter-hunk-context=0", "--diff-algorithm=myers", "-O/dev/null"),
    *("--no-color", "--no-ext-diff", "--no-textconv"),
)


class Line(NamedTuple):
    """A line as it stood in the commit that last touched it."""

    commit: str
    number: int
    path: str
    before: tuple[str, str] | None  # the file's commit and path before that
    text: str


class Written(NamedTuple):
    """The lines of one file that one commit wrote."""

    path: str  # the file's name in that commit
    numbers: list[int]  # in the version that was asked about


@dataclass(frozen=True)
class _Hunk:
    old_start: int
    new_start: int
    old: list[str]
    new: list[str]

    def earlier_number(self, number: int) -> int | None:
        """Where a line of this hunk stood before it, if only its layout changed."""
        place = number - self.new_start
        if not 0 <= place < len(self.new) or not self.old:
            return None
        old, new = ([_LAYOUT.sub("", line) for line in side] for side in (self.old, self.new))
        if "".join(old).replace(",", "") == "".join(new).replace(",", ""):
            offset = len("".join(new[:place]).replace(",", ""))
            ends = accumulate(len(line.replace(",", "")) for line in old)
            return self.old_start + min(sum(end <= offset for end in ends), len(old) - 1)
        return self.old_start + old.index(new[place]) if new[place] in old else None


class GitFolder:
    """A folder in which git is run. It may be a bare repository, which has no files of its own."""

    def __init__(self, top: Path) -> None:
        self.top = top

    def remotes(self) -> dict[str, Remote]:
        """By name, those on another machine. A fork's threads are `upstream`, so that is first."""
        listed = re.findall(r"(?m)^(\S+)\t(.+) \(fetch\)", self.run("remote", "-v"))
        listed.sort(key=lambda each: (each[0] != "upstream", each[0] != "origin"))
        return {name: remote for name, url in listed if (remote := remote_at(url))}

    def is_ancestor(self, older: str, newer: str) -> bool:
        """False too if the older commit is no longer there."""
        known = self.run("rev-parse", "-q", "--verify", older + "^{commit}", may_find_nothing=True)
        return bool(known) and not self.run("rev-list", "-1", f"{newer}..{older}", "--")

    def is_shallow(self) -> bool:
        return self.run("rev-parse", "--is-shallow-repository").strip() == "true"

    def run(self, *arguments: str, may_find_nothing: bool = False) -> str:
        with self.running(*arguments, may_find_nothing=may_find_nothing) as output:
            return output.read().decode(errors="replace")

    @contextmanager
    def running(
        self, *arguments: str, given: bytes = b"", may_find_nothing: bool = False
    ) -> Iterator[IO[bytes]]:
        """Its output as it comes, which must be read to its end. `given` is its input."""
        environment = {name: value for name, value in os.environ.items() if name not in _STEERING}
        command = ["git", "-C", str(self.top), "--literal-pathspecs", *_SETTINGS, *arguments]
        with TemporaryFile() as stdin, TemporaryFile() as errors:
            stdin.write(given)
            stdin.seek(0)
            try:
                git = subprocess.Popen(
                    command,
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    env=environment | _OFFLINE,
                )
            except FileNotFoundError as error:
                raise SourceError("git is not installed, and this command needs it") from error
            with git:
                yield cast(IO[bytes], git.stdout)
            if git.returncode and not (may_find_nothing and git.returncode == 1):
                errors.seek(0)
                said = errors.read().decode(errors="replace").strip().split("\n")
                cause = next((line for line in said if not line.startswith("warning")), said[0])
                raise SourceError(f"git, in {self.top}: {cause.removeprefix('fatal: ')}")


class Repository(GitFolder):
    """The clone that holds a folder. Paths are from its top."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.top = Path(self.run("rev-parse", "--show-toplevel").strip()).resolve()

    def origins(
        self, path: str, spans: Sequence[tuple[int, int]], version: str | None = None
    ) -> dict[str | None, Written]:
        """The lines, by the commit that last changed their meaning; None if not yet committed.

        With no spans it takes the whole file, and with no `version` the working tree's.
        """
        found: dict[str | None, Written] = {}
        asked = self._blame(version, path, spans)
        asked = {number: line for number, line in asked.items() if line.text.strip()} or asked
        while asked:
            groups: dict[tuple[str, str, tuple[str, str] | None], dict[int, int]] = {}
            for number, line in asked.items():
                groups.setdefault((line.commit, line.path, line.before), {})[number] = line.number
            asked = {}
            for (commit, then, before), group in groups.items():
                hash = commit if commit.strip("0") else None
                hunks = self._hunks(before, (commit, then)) if before and hash else []
                earlier = {}
                for number, own in group.items():
                    if old := next(filter(None, (h.earlier_number(own) for h in hunks)), None):
                        earlier[number] = old
                    else:
                        found.setdefault(hash, Written(then, [])).numbers.append(number)
                if before and earlier:
                    lines = self._blame(*before, spans_of(earlier.values()))
                    asked |= {number: lines[old] for number, old in earlier.items()}
        return found

    def local_diff(self) -> str:
        """The working tree against HEAD, with what is staged."""
        prefixes = ("--src-prefix=a/", "--dst-prefix=b/")
        return self.run("diff", *_PLAIN_DIFF, *prefixes, "-M", "--ignore-submodules", "HEAD", "--")

    def versions(self, path: str) -> Iterator[tuple[str, str]]:
        """A file's latest few texts, the newest first, each after the commit that holds it."""
        options = ("--first-parent", f"--max-count={_VERSIONS}")
        for commit in self.run("rev-list", *options, "HEAD", "--", path).split():
            if self.run("ls-tree", commit, "--", path).split()[1:2] == ["blob"]:
                yield commit, self.run("cat-file", "blob", f"{commit}:{path}")

    def landing(self, hash: str) -> tuple[str, list[str]]:
        """When a commit was put on its branch, and the subjects of all that were put there with it.

        A rebase gives all its commits one date, whenever they were written.
        """
        stamp, date = self.run("rev-list", "-1", _BARE, "--format=%ct %cI", hash, "--").split()
        around = (f"--max-age={int(stamp) - _AT_ONCE}", f"--min-age={int(stamp) + _AT_ONCE}")
        subjects = self.run("rev-list", *around, _BARE, "--format=%s", "HEAD", "--")
        return utc(date) or "", subjects.splitlines()

    def revert_of(self, hash: str) -> str | None:
        """The later commit that says that it reverts this one, unless it was reverted in turn."""
        saying = (f"--grep=reverts commit {hash[:7]}", "--fixed-strings", "--regexp-ignore-case")
        reverts = self.run("rev-list", *saying, "--no-merges", f"{hash}..HEAD", "--").split()
        return next((revert for revert in reverts if not self.revert_of(revert)), None)

    def commit(self, hash: str) -> Commit:
        # Unlike `git show`, this pays no heed to the user's settings for logs.
        shown = self.run("rev-list", "--max-count=1", "--format=%aN%n%aI%n%B", hash, "--")
        _, author, date, message = shown.split("\n", 3)
        return Commit(hash=hash, author=author, date=utc(date), message=message.strip())

    def merges(self, hash: str) -> list[str]:
        """The merges that brought a commit to HEAD, the nearest to it first."""
        rows = self.run("rev-list", "--ancestry-path", "--parents", f"{hash}..HEAD", "--")
        parents = {child: rest for child, *rest in map(str.split, rows.splitlines())}
        at, found = self.run("rev-parse", "HEAD").strip(), []
        while at in parents:
            towards = next(p for p in parents[at] if p == hash or p in parents)
            if towards != parents[at][0]:
                found.append(at)
            at = towards
        return found[::-1]

    def _blame(
        self, commit: str | None, path: str, spans: Sequence[tuple[int, int]]
    ) -> dict[int, Line]:
        shown = self.run(
            *("blame", "--line-porcelain", "--no-textconv", "-w", "-M", "-C"),
            # git sees a move only in a run of lines, so it is asked about their neighbours too.
            *(f"-L{start},{end + _NEIGHBOURS}" for start, end in spans),
            *(f"-L{max(start - _NEIGHBOURS, 1)},{start}" for start, _ in spans),
            "--no-ignore-revs-file",
            *(f"--ignore-revs-file={file}" for file in self._lists_of_ignored_commits),
            *([commit] if commit else []),
            *("--", path),
        )
        return {
            number: line
            for number, line in _lines(shown)
            if not spans or any(start <= number <= end for start, end in spans)
        }

    @cached_property
    def _lists_of_ignored_commits(self) -> list[Path]:
        """Those that exist: the setting is often made for all clones, and few have the file."""
        setting = "blame.ignoreRevsFile"
        named = self.run("config", "--path", "--get-all", setting, may_find_nothing=True)
        names = dict.fromkeys([_IGNORED_REVISIONS, *named.splitlines()])
        files = [self.top / name for name in names if (self.top / name).is_file()]
        for file in files:
            for number, line in enumerate(file.read_text("utf-8", "replace").split("\n"), 1):
                if not _HASH_OR_NOTHING.fullmatch(line.partition("#")[0].strip()):
                    raise SourceError(
                        f"{file} lists the commits to pass over ({setting}), and its line "
                        f"{number} is not a commit's full hash"
                    )
        return files

    def _hunks(self, before: tuple[str, str], after: tuple[str, str]) -> list[_Hunk]:
        diff = self.run("diff", *_PLAIN_DIFF, "--text", ":".join(before), ":".join(after), "--")
        return [
            _Hunk(int(old), int(new), *(re.findall(rf"(?m)^[{sign}](.*)", body) for sign in "-+"))
            for old, new, body in _HUNK.findall(diff)
        ]


def spans_of(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last of each run of line numbers."""
    own = set(numbers)
    firsts = sorted(number for number in own if number - 1 not in own)
    return list(zip(firsts, sorted(number for number in own if number + 1 not in own), strict=True))


def _lines(porcelain: str) -> Iterator[tuple[int, Line]]:
    """Each with its number in the file that was asked about."""
    for commit, number, asked, header, text in _BLAMED.findall(porcelain):
        fields = dict(row.partition(" ")[::2] for row in header.split("\n"))
        previous, _, path = fields.get("previous", "").partition(" ")
        before = (previous, unquoted(path)) if previous else None
        yield int(asked), Line(commit, int(number), unquoted(fields["filename"]), before, text)


def unquoted(path: str) -> str:
    """git writes a path that holds a quotation mark, a backslash or a tab as a string of C."""
    if not path.startswith('"'):
        return path
    return codecs.decode(path[1:-1].encode(), "unicode_escape").encode("latin-1").decode()
