"""Tell a file's form from its content, and hand it to the kind of source that reads that form."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bs4 import UnicodeDammit

from whyso.errors import SourceError
from whyso.records import Notice, Thread
from whyso.retrieval.sources import kinds
from whyso.retrieval.sources.malformed import MALFORMED, cause_of, skipped
from whyso.retrieval.sources.omissions import Omissions

_SPACE = re.compile(r"\s*")
_JSON_OPENING = re.compile(r'\s*(?:\{|\[\s*[\[\]{"\d])')


@dataclass
class File:
    """A file, or a member of an archive. Such a member is named `ARCHIVE: MEMBER`."""

    name: str
    content: bytes

    @cached_property
    def text(self) -> str:
        return decoded(self.content)

    @property
    def is_json(self) -> bool:
        return bool(_JSON_OPENING.match(self.text))


class FileReader:
    """How one kind of source reads files. One instance sees all the files of an import.

    A kind overrides `takes_file` and `read_file` if it reads whole files, and `takes_item` and
    `read_item` if it reads JSON objects, which may come alone, in a list or as JSON Lines.
    """

    forms: str  # what it reads, in words that go into a list after "give"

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


class Forms:
    """The readers of all kinds of source, for the length of one import."""

    def __init__(self, omissions: Omissions) -> None:
        self._readers: list[FileReader] = [each(omissions) for each in kinds.classes("files")]

    def read(self, file: File) -> Iterator[Thread | Notice]:
        """The threads in one file. A thread that cannot be read is a Notice; the rest go on."""
        if reader := next((each for each in self._readers if each.takes_file(file)), None):
            try:
                yield from reader.read_file(file)
            except MALFORMED as error:
                yield skipped(file.name, error)
        elif file.is_json:
            yield from self._read_json(file)
        elif not file.text.strip():
            raise SourceError(f"{file.name} is empty; export it again")
        elif file.text.lstrip().startswith("<"):
            raise self._unknown(file, "is XML or HTML of an unknown form")
        else:
            raise self._unknown(file, "is of an unknown form")

    def finish(self) -> Iterator[Thread | Notice]:
        for reader in self._readers:
            yield from reader.finish()

    def _read_json(self, file: File) -> Iterator[Thread | Notice]:
        items = (item for document in _json_documents(file) for item in _items(document))
        for number, item in enumerate(items, 1):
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


def decoded(content: bytes) -> str:
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _json_documents(file: File) -> Iterator[Any]:
    """One document, or several in a row, as in JSON Lines and `gh api --paginate`."""
    decoder, text, position = json.JSONDecoder(strict=False), file.text, 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            document, position = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            raise SourceError(
                f"{file.name} is not well-formed JSON ({cause_of(error)}); export it again"
            ) from error
        yield document


def _items(document: Any) -> Iterator[Any]:
    """The objects in a document, out of the list or the search reply that may wrap them."""
    for each in document if isinstance(document, list) else [document]:
        if isinstance(each, dict) and isinstance(each.get("issues"), list):
            yield from each["issues"]
            yield from each["pulls"] if isinstance(each.get("pulls"), list) else ()
        else:
            yield from each if isinstance(each, list) else [each]
