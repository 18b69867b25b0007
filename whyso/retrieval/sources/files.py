"""Walk a file, a folder or an archive, and read the threads of each document in it."""

import bz2
import gzip
import lzma
import os
import struct
import tarfile
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from whyso.errors import SourceError
from whyso.records import Notice, Thread
from whyso.retrieval.sources.forms import File, Forms
from whyso.retrieval.sources.omissions import Omissions
from whyso.text.words import well_formed

MB = 1_000_000
LARGEST_DOCUMENT = 1000 * MB
# An archive may expand to this many times its size, and any archive to the lower bound.
EXPANSION, EXPANSION_BOUNDS = 200, (200 * MB, 20_000 * MB)
DEEPEST_NESTING = 3
_LARGEST_IN_MEMORY = 20 * MB
# What a member expanded to before it was refused is not held against the others, this many times.
_FORGIVEN_MEMBERS = 3

_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# zipfile raises RuntimeError for a password, and its subclass for an unknown compression.
_UNREADABLE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
    struct.error,
    tarfile.TarError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
)


def read_path(path: Path, omissions: Omissions | None = None) -> Iterator[Thread | Notice]:
    """Every thread at `path`, and a Notice for each file or entry that was skipped."""
    if not path.exists():
        raise SourceError(f"{path} does not exist; give a file, a folder, an archive or a URL")
    forms = Forms(omissions or Omissions())
    for file in _files_under(path) if path.is_dir() else [path]:
        if isinstance(file, Notice):
            yield file
        else:
            yield from _Unpacker(forms).read(file)
    yield from forms.finish()


class _Member(NamedTuple):
    name: str
    open: Callable[[], Any]
    stated_size: int = 0


class _Unpacker:
    """Reads one file, and all that it holds if it is an archive.

    A member is unpacked into memory or a nameless temporary file, so its path can do no harm.
    """

    def __init__(self, forms: Forms) -> None:
        self._forms = forms
        self._limit = self._expanded = self._refusals = 0

    def read(self, file: Path) -> Iterator[Thread | Notice]:
        return _unless_unreadable(str(file), self._read_file(file))

    def _read_file(self, file: Path) -> Iterator[Thread | Notice]:
        least, most = EXPANSION_BOUNDS
        self._limit = min(max(EXPANSION * file.stat().st_size, least), most)
        with file.open("rb") as stream:
            yield from self._read_stream(str(file), stream, depth=0)

    def _read_stream(self, name: str, stream: IO[bytes], depth: int) -> Iterator[Thread | Notice]:
        members = _members_of(stream)
        if members is None:
            _check_size(name, stream.seek(0, os.SEEK_END))
            yield from self._forms.read(File(well_formed(name), stream))
        elif depth == DEEPEST_NESTING:
            raise SourceError(
                f"{name} is nested in over {DEEPEST_NESTING} archives; unpack it first"
            )
        else:
            for member in members:
                full_name = f"{name}: {member.name}" if member.name else name
                if not _is_hidden(member.name):
                    found = self._read_member(full_name, member, depth + 1)
                    yield from _unless_unreadable(full_name, found)

    def _read_member(self, name: str, member: _Member, depth: int) -> Iterator[Thread | Notice]:
        self._check_room(name, member.stated_size)
        with SpooledTemporaryFile(_LARGEST_IN_MEMORY) as copy, member.open() as packed:
            try:
                while block := packed.read(MB):
                    copy.write(block)
                    self._check_room(name, copy.tell())
            except (SourceError, *_UNREADABLE):
                self._refusals += 1
                self._expanded += copy.tell() if self._refusals > _FORGIVEN_MEMBERS else 0
                raise
            self._expanded += copy.tell()
            yield from self._read_stream(name, copy, depth)

    def _check_room(self, name: str, size: int) -> None:
        _check_size(name, size)
        if self._expanded + size > self._limit:
            raise SourceError(
                f"{name} expands its archive past {self._limit // MB:,} MB; unpack it first"
            )


def _check_size(name: str, size: int) -> None:
    if size > LARGEST_DOCUMENT:
        raise SourceError(f"{name} is over {LARGEST_DOCUMENT // MB:,} MB; export it in parts")


def _unless_unreadable(name: str, found: Iterator[Thread | Notice]) -> Iterator[Thread | Notice]:
    """What is found in one file or member. A failure ends only that one, with a Notice."""
    try:
        yield from found
    except SourceError as error:
        yield _skipped(str(error))
    except _UNREADABLE as error:
        yield _skipped(f"{name} could not be read to its end: {error}")


def _skipped(text: str) -> Notice:
    return Notice(code="skipped", text=well_formed(text))


def _members_of(stream: IO[bytes]) -> Iterator[_Member] | None:
    """None if it is not an archive. A compressed file has one member, which has no name."""
    stream.seek(0)
    magic = stream.read(8)
    if magic.startswith(b"PK\x03\x04"):
        return _zipped(stream)
    stream.seek(0)
    is_tar = tarfile.is_tarfile(stream)
    stream.seek(0)
    if is_tar:
        return _tarred(stream)
    decompress = next((how for mark, how in _COMPRESSED.items() if magic.startswith(mark)), None)
    return iter([_Member("", partial(decompress, stream))]) if decompress else None


def _zipped(stream: IO[bytes]) -> Iterator[_Member]:
    with zipfile.ZipFile(stream) as archive:
        if {"[Content_Types].xml", "META-INF/manifest.xml"} & set(archive.namelist()):
            raise zipfile.BadZipFile("it is an Office document; save it as CSV")
        for entry in archive.infolist():
            if not entry.filename.endswith("/"):
                yield _Member(entry.filename, partial(archive.open, entry), entry.file_size)


def _tarred(stream: IO[bytes]) -> Iterator[_Member]:
    with tarfile.open(fileobj=stream) as archive:
        for member in archive:
            if member.isfile():
                yield _Member(member.name, partial(archive.extractfile, member), member.size)


def _files_under(top: Path) -> list[Path | Notice]:
    """Each file once, however many symbolic links lead to it, and what could not be followed."""
    files: list[Path] = []
    notices: list[Notice] = []
    seen: set[Path] = set()
    above = set(top.resolve().parents)
    # Links wait until last, so that a file goes by its own name if it has one under `top`.
    waiting = deque([top])
    while waiting:
        path = waiting.popleft()
        try:
            real = path.resolve(strict=True)
            if real in above:
                notices.append(_skipped(f"{path} was skipped: it links to a folder above {top}"))
            elif real not in seen and real.is_dir():
                for child in sorted(path.iterdir()):
                    if not _is_hidden(child.name):
                        (waiting.append if child.is_symlink() else waiting.appendleft)(child)
            elif real not in seen and real.is_file():
                files.append(path)
            seen.add(real)
        except (OSError, RuntimeError) as error:  # a loop of links is a RuntimeError
            notices.append(_skipped(f"{path} could not be read: {error}"))
    return [*sorted(files), *notices]


def _is_hidden(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return any((part.startswith(".") and part != "..") or part == "__MACOSX" for part in parts)
