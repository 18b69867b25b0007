"""Tell a file's form from its content, and hand it to the kind of source that reads that form."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import IO, Any

from whyso.errors import SourceError
from whyso.records import Notice, Thread
from whyso.retrieval.sources import kinds
from whyso.retrieval.sources.decoding import Encoding, encoding_of, sample_of
from whyso.retrieval.sources.json_entries import json_entries
from whyso.retrieval.sources.malformed import MALFORMED, cause_of, skipped
from whyso.retrieval.sources.omissions import Omissions

_OPENING_BYTES = 100_000
_JSON_OPENING = re.compile(r'\s*(?:\{|\[\s*[\[\]{"\d])')


class File:
    """A file, or a member of an archive. Such a member is named `ARCHIVE: MEMBER`.

    It may be too large for memory, so a reader tells its form from its opening where it can.
    """

    def __init__(self, name: str, content: bytes | IO[bytes]) -> None:
        self.name = name
        self._stream = io.BytesIO(content) if isinstance(content, bytes) else content
        self.opening_bytes = self.read_bytes(_OPENING_BYTES)

    @cached_property
    def encoding(self) -> Encoding:
        return encoding_of(sample_of(self._stream))

    @cached_property
    def opening(self) -> str:
        return self.opening_bytes.decode(self.encoding.name, errors="replace")

    @cached_property
    def text(self) -> str:
        return self.open_text().read()

    @property
    def is_json(self) -> bool:
        return bool(_JSON_OPENING.match(self.opening))

    def entries(self) -> Iterator[Any]:
        """Its JSON objects, out of the lists and replies around them."""
        try:
            yield from json_entries(self.open_text())
        except (ValueError, RecursionError) as error:
            raise SourceError(
                f"{self.name} is not well-formed JSON ({cause_of(error)}); export it again"
            ) from error

    def read_bytes(self, size: int = -1) -> bytes:
        self._stream.seek(0)
        return self._stream.read(size)

    def open_text(self) -> IO[str]:
        """The text from its start. Any other reading of the file loses this one's place."""
        name = self.encoding.name
        self._stream.seek(0)
        return _TextView(self._stream, name, errors="replace", newline="")


class _TextView(io.TextIOWrapper):
    def close(self) -> None:
        """The bytes stay open, so that they can be read again."""


class FileReader:
    """How one kind of source reads files. One instance sees all the files of an import.

    A kind overrides `takes_file` and `read_file` if it reads whole files, and `takes_item` and
    `read_item` if it reads JSON objects, which may come alone, in a list or as JSON Lines.
    """

    forms: str  # what it reads, in words that go into a list after "give"
    decodes_for_itself = False  # as mail does, each part of which states its own encoding

    def __init__(self, omissions: Omissions) -> None:
        self.omissions = omissions

    def takes_file(self, file: File) -> bool:
        return False

    def read_file(self, file: File) -> Iterable[Thread | Notice]:
        """The file's threads, and a Notice for each that is bad. SourceError skips the rest."""
        return ()

    def takes_item(self, item: dict[str, Any]) -> bool:
        return False

    def read_item(self, item: dict[str, Any], where: str) -> Iterable[Thread]:
        """`where` names the file and the entry, for a reader that reports on them later."""
        return ()

    def finish(self) -> Iterable[Thread | Notice]:
        """After the last file: the threads that were held back because they may span files."""
        return ()


def with_whole_numbers(entry: dict[str, Any], *fields: str) -> dict[str, Any]:
    """A script may have saved an id as "12" or 12.0, and pieces are joined by their ids."""
    return entry | {name: int(entry[name]) for name in fields if entry.get(name) is not None}


class Forms:
    """The readers of all kinds of source, for the length of one import."""

    def __init__(self, omissions: Omissions) -> None:
        self._readers: list[FileReader] = [each(omissions) for each in kinds.classes("files")]

    def read(self, file: File) -> Iterator[Thread | Notice]:
        """The threads in one file. A thread that cannot be read is a Notice; the rest go on."""
        reader = next((each for each in self._readers if each.takes_file(file)), None)
        if reader or file.is_json:
            try:
                yield from reader.read_file(file) if reader else self._read_json(file)
            except MALFORMED as error:
                yield skipped(file.name, error)
            if not ((reader and reader.decodes_for_itself) or file.encoding.is_sure):
                yield file.encoding.doubt(file.name)
        elif not file.text.strip():
            raise SourceError(f"{file.name} is empty; export it again")
        elif file.opening.lstrip().startswith("<"):
            raise self._unknown(file, "is XML or HTML of an unknown form")
        else:
            raise self._unknown(file, "is of an unknown form")

    def finish(self) -> Iterator[Thread | Notice]:
        for reader in self._readers:
            yield from reader.finish()

    def _read_json(self, file: File) -> Iterator[Thread | Notice]:
        for number, item in enumerate(file.entries(), 1):
            where, fields = f"{file.name}, entry {number},", item if isinstance(item, dict) else {}
            if reader := next((each for each in self._readers if each.takes_item(fields)), None):
                try:
                    yield from reader.read_item(fields, where)
                except MALFORMED as error:
                    yield skipped(where, error)
            elif number > 1:
                yield skipped(where, ValueError("it is not an issue or a pull request"))
            elif "comments" in fields:
                raise self._unknown(file, "holds comments without their issue")
            else:
                raise self._unknown(file, "is JSON of an unknown form")

    def _unknown(self, file: File, what: str) -> SourceError:
        *others, last = (reader.forms for reader in self._readers)
        return SourceError(f"{file.name} {what}; give {', '.join(others)}, or {last}")
