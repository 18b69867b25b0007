"""Which commits gave lines their meaning, and which merges brought those commits in."""

import codecs
import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from whyso.errors import SourceError
from whyso.records import Commit
from whyso.retrieval.sources.dates import utc

_BLAMED = re.compile(
    r"^([0-9a-f]{40,64}) (\d+) (\d++).*\n((?:[^\t].*\n){0,30})\t(.*)", re.MULTILINE
)
_HUNK = re.compile(r"^@@ -(\d++)\S* \+(\d++)\S* @@.*\n((?:[-+\\].*\n?)*)", re.MULTILINE)
# What a formatter adds and takes away: space, a last comma, and the kind of quotation mark.
_LAYOUT = re.compile(r"\s+|,\s*$|,(?=\s*[)\]}])|['\"]")
_NEIGHBOURS = 10
_IGNORED_REVISIONS = ".git-blame-ignore-revs"
_HASH_OR_NOTHING = re.compile(r"(?:[0-9a-fA-F]{40}|[0-9a-fA-F]{64})?")

# git's output is parsed here, so these override each setting of the user's that would change it.
_SETTINGS = ("-c", "core.quotePath=false", "-c", "i18n.logOutputEncoding=UTF-8")
_PLAIN_DIFF = (
    *("-U0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--text", "-O/dev/null"),
    *("--no-color", "--no-ext-diff", "--no-textconv"),
)


class Line(NamedTuple):
    """A line as it stood in the commit that last touched it."""

    commit: str
    number: int
    path: str
    before: tuple[str, str] | None  # the file's commit and path before that
    text: str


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

    def names(self) -> list[str]:
        """`owner/repo` of each remote."""
        remotes = self.run("remote", "-v")
        return re.findall(r"(?<![\w.-])([\w.-]+/[\w.-]+?)(?:\.git)?/? \(fetch\)", remotes)

    def run(self, *arguments: str, may_find_nothing: bool = False) -> str:
        # A partial clone would otherwise fetch from its remote without a word.
        environment = os.environ | {"GIT_NO_LAZY_FETCH": "1"}
        environment.pop("GIT_DIFF_OPTS", None)  # It would override the options of `git diff`.
        command = ["git", "-C", str(self.top), *_SETTINGS, *arguments]
        try:
            ran = subprocess.run(
                command, capture_output=True, stdin=subprocess.DEVNULL, env=environment
            )
        except FileNotFoundError as error:
            raise SourceError("git is not installed, and this command needs it") from error
        if ran.returncode and not (may_find_nothing and ran.returncode == 1):
            cause = ran.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise SourceError(f"git, in {self.top}: {cause.removeprefix('fatal: ')}")
        return ran.stdout.decode(errors="replace")


class Repository(GitFolder):
    def __init__(self, file: Path) -> None:
        if not file.is_file():
            raise SourceError(f"{file} is not a file; give FILE, FILE:LINE or FILE:LINE-LINE")
        super().__init__(file.resolve().parent)
        self.top = Path(self.run("rev-parse", "--show-toplevel").strip()).resolve()
        self._path = file.resolve().relative_to(self.top).as_posix()

    def origins(self, span: tuple[int, int] | None) -> dict[str | None, list[str]]:
        """The lines' texts, by the commit that last changed their meaning. None: not committed."""
        found: dict[str | None, list[str]] = defaultdict(list)
        lines = self._blame(None, self._path, [span] if span else [])
        lines = [line for line in lines if line.text.strip()] or lines
        while lines:
            groups = defaultdict(list)
            for line in lines:
                groups[line.commit, line.path, line.before].append(line)
            lines = []
            for (commit, path, before), group in groups.items():
                committed = bool(commit.strip("0"))
                hunks = self._hunks(before, (commit, path)) if before and committed else []
                earlier = set()
                for line in group:
                    numbers = (hunk.earlier_number(line.number) for hunk in hunks)
                    if number := next(filter(None, numbers), None):
                        earlier.add(number)
                    else:
                        found[commit if committed else None].append(line.text)
                if before and earlier:
                    lines += self._blame(*before, [(number, number) for number in earlier])
        return found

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

    def is_shallow(self) -> bool:
        return self.run("rev-parse", "--is-shallow-repository").strip() == "true"

    def _blame(self, commit: str | None, path: str, spans: Sequence[tuple[int, int]]) -> list[Line]:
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
        return [
            line
            for number, line in _lines(shown)
            if not spans or any(start <= number <= end for start, end in spans)
        ]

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
        diff = self.run("diff", *_PLAIN_DIFF, ":".join(before), ":".join(after), "--")
        return [
            _Hunk(int(old), int(new), *(re.findall(rf"(?m)^[{sign}](.*)", body) for sign in "-+"))
            for old, new, body in _HUNK.findall(diff)
        ]


def _lines(porcelain: str) -> Iterator[tuple[int, Line]]:
    """Each with its number in the file that was asked about."""
    for commit, number, asked, header, text in _BLAMED.findall(porcelain):
        fields = dict(row.partition(" ")[::2] for row in header.split("\n"))
        previous, _, path = fields.get("previous", "").partition(" ")
        before = (previous, _unquoted(path)) if previous else None
        yield int(asked), Line(commit, int(number), _unquoted(fields["filename"]), before, text)


def _unquoted(path: str) -> str:
    """git writes a path that holds a quotation mark, a backslash or a tab as a string of C."""
    if not path.startswith('"'):
        return path
    return codecs.decode(path[1:-1].encode(), "unicode_escape").encode("latin-1").decode()
