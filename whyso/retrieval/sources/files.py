"""Walk a file, a folder or an archive, and read the threads of each document in it."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any

from whyso.errors import SourceError
from whyso.records import Notice, Thread
from whyso.retrieval.sources.forms import File, Forms
from whyso.retrieval.sources.omissions import Omissions

MB = 1_000_000
LARGEST_DOCUMENT = 1000 * MB
# An archive may expand to this many times its size, and any archive to the lower bound.
EXPANSION, EXPANSION_BOUNDS = 200, (200 * MB, 20_000 * MB)
DEEPEST_NESTING = 3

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
        try:
            with file.open("rb") as stream:
                size = file.stat().st_size
                for name, content in _Unpacker(size).documents(str(file), stream, size):
                    try:
                        yield from forms.read(File(name, content))
                    except SourceError as error:
                        yield Notice(code="skipped", text=str(error))
        except SourceError as error:
            yield Notice(code="skipped", text=str(error))
        except _UNREADABLE as error:
            yield Notice(code="skipped", text=f"{file} could not be read to its end: {error}")
    yield from forms.finish()


class _Unpacker:
    """Members are read in memory and never written out, so their paths can do no harm."""

    def __init__(self, size: int) -> None:
        least, most = EXPANSION_BOUNDS
        self._limit = self._room = min(max(EXPANSION * size, least), most)

    def documents(
        self, name: str, stream: IO[bytes], size: int, depth: int = 0
    ) -> Iterator[tuple[str, bytes]]:
        magic = stream.read(8)
        stream.seek(0)
        decompress = next(
            (how for mark, how in _COMPRESSED.items() if magic.startswith(mark)), None
        )
        is_zip, is_tar = magic.startswith(b"PK\x03\x04"), tarfile.is_tarfile(stream)
        if not (is_zip or is_tar or decompress):
            yield name, self._read(name, stream, size, counts=False)
            return
        if depth == DEEPEST_NESTING:
            raise SourceError(
                f"{name} is nested in over {DEEPEST_NESTING} archives; unpack it first"
            )
        members = _zipped(stream) if is_zip else _tarred(stream) if is_tar else None
        for member, inner, stated in members or [("", decompress and decompress(stream), 0)]:
            full_name = f"{name}: {member}" if member else name
            content = self._read(full_name, inner, stated, counts=True)
            if not _is_hidden(member):
                yield from self.documents(full_name, io.BytesIO(content), len(content), depth + 1)

    def _read(self, name: str, stream: Any, size: int, *, counts: bool) -> bytes:
        limit = min(LARGEST_DOCUMENT, self._room) if counts else LARGEST_DOCUMENT
        content: bytes = stream.read(size or limit + 1) if size <= limit else b""
        if max(size, len(content)) > LARGEST_DOCUMENT:
            raise SourceError(f"{name} is over {LARGEST_DOCUMENT // MB:,} MB; export it in parts")
        if max(size, len(content)) > limit:
            raise SourceError(
                f"{name} expands its archive past {self._limit // MB:,} MB; unpack it first"
            )
        self._room -= len(content) * counts
        return content


def _zipped(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes], int]]:
    with zipfile.ZipFile(stream) as archive:
        if "[Content_Types].xml" in archive.namelist():
            raise zipfile.BadZipFile("it is an Office document; save it as CSV")
        for entry in archive.infolist():
            if not entry.is_dir():
                yield entry.filename, archive.open(entry), entry.file_size


def _tarred(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes], int]]:
    with tarfile.open(fileobj=stream) as archive:
        for member in archive:
            if member.isfile() and (inner := archive.extractfile(member)):
                yield member.name, inner, member.size


def _files_under(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.is_file() and not _is_hidden(file.relative_to(folder).as_posix())
    )


def _is_hidden(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return any((part.startswith(".") and part != "..") or part == "__MACOSX" for part in parts)
