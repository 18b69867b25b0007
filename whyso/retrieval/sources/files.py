"""Walk a file, a folder or an archive, and read the threads of each document in it."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from whyso.errors import SourceError
from whyso.records import Notice, Thread
from whyso.retrieval.sources.forms import read_document

_UNREADABLE = (
    OSError,
    EOFError,
    tarfile.TarError,
    zipfile.BadZipFile,
    lzma.LZMAError,
    zlib.error,
)


def read_path(path: Path) -> Iterator[Thread | Notice]:
    """Every thread at `path`, and a Notice for each file or entry that was skipped."""
    if not path.exists():
        raise SourceError(f"{path} does not exist; give a file, a folder or an archive")
    files = [path] if not path.is_dir() else _files_under(path)
    for file in files:
        try:
            for name, content in _documents(file):
                try:
                    yield from read_document(name, content)
                except SourceError as error:
                    yield Notice(code="skipped", text=str(error))
        except _UNREADABLE as error:
            yield Notice(code="skipped", text=f"{file} could not be read to its end: {error}")


def _files_under(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if file.is_file() and not _is_hidden(file.relative_to(folder).as_posix())
    )


def _documents(file: Path) -> Iterator[tuple[str, bytes]]:
    # Members are read in memory and never unpacked, so their paths cannot do harm.
    if tarfile.is_tarfile(file):
        with tarfile.open(file) as tar:
            for member in tar:
                wanted = member.isfile() and not _is_hidden(member.name)
                if wanted and (stream := tar.extractfile(member)):
                    yield f"{file}: {member.name}", stream.read()
    elif zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                if not entry.is_dir() and not _is_hidden(entry.filename):
                    yield f"{file}: {entry.filename}", archive.read(entry)
    else:
        yield str(file), file.read_bytes()


def _is_hidden(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return any((part.startswith(".") and part != "..") or part == "__MACOSX" for part in parts)
