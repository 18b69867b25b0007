"""The files of one commit, read from git's objects and never from the working tree."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from whyso.retrieval.git import GitFolder

_REGULAR = b"100"  # the start of the mode of a file that is no symbolic link or submodule


class Entry(NamedTuple):
    path: str
    exact_path: bytes  # a name need not be UTF-8
    blob: str
    size: int | None  # None if the clone lacks its content


def entries_of(git: GitFolder, commit: str) -> dict[str, Entry]:
    """By path."""
    with git.running("ls-tree", "-r", "-l", "-z", "--full-tree", commit) as output:
        rows = [row.partition(b"\t") for row in output.read().split(b"\0")]
    entries = {}
    for about, _, exact in rows:
        if about.startswith(_REGULAR):
            blob, size = about.decode().split()[2:]
            path = exact.decode(errors="backslashreplace")
            entries[path] = Entry(path, exact, blob, int(size) if size.isdigit() else None)
    return entries


def contents_of(git: GitFolder, entries: Sequence[Entry]) -> Iterator[tuple[Entry, bytes]]:
    """As they were committed: no filter of the repository's is run on them."""
    wanted = "".join(f"{entry.blob}\n" for entry in entries).encode()
    with git.running("cat-file", "--batch=%(objectsize)", "--buffer", given=wanted) as output:
        for entry in entries:
            size = output.readline().strip()
            if size.isdigit():
                yield entry, output.read(int(size) + 1)[:-1]
