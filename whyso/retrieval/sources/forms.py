"""Tell a file's form from its content, and read its threads."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from xml.etree.ElementTree import ParseError

from bs4 import UnicodeDammit
from defusedxml import DefusedXmlException, ElementTree

from whyso.errors import SourceError
from whyso.records import Notice, Thread
from whyso.retrieval.sources import decision_records, github, github_dumps
from whyso.retrieval.sources.intake import Intake
from whyso.retrieval.sources.jira import read_jira_issue
from whyso.retrieval.sources.jira_csv import read_sheet
from whyso.retrieval.sources.jira_xml import read_xml_item
from whyso.retrieval.sources.malformed import MALFORMED, cause_of
from whyso.retrieval.sources.plain import read_plain

KNOWN_FORMS = "Jira's JSON, XML or CSV, GitHub's JSON, or Markdown decision records"

# Where in its file a thread stands, and how to read it.
Entry = tuple[str, Callable[[Intake], Thread | None]]


_SPACE = re.compile(r"\s*")


def read_document(
    name: str, content: bytes, intake: Intake, dump: github_dumps.Dump | None = None
) -> Iterator[Thread | Notice]:
    """The threads in one file. A thread that cannot be read is a Notice; the rest go on."""
    pieces = dump or github_dumps.Dump(intake)
    for place, read in _entries(name, decoded(content), pieces):
        try:
            if thread := read(intake):
                yield thread
        except MALFORMED as error:
            yield Notice(code="skipped", text=f"{name}{place} was skipped: {cause_of(error)}")
    if not dump:
        yield from pieces.threads()


def decoded(content: bytes) -> str:
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def _entries(name: str, text: str, dump: github_dumps.Dump) -> Iterator[Entry]:
    opening = text.lstrip()[:1]
    if not opening:
        raise SourceError(f"{name} is empty; export it again")
    if re.match(r'\s*(?:\{|\[\s*[\[\]{"\d])', text):
        yield from _json_entries(name, text, dump)
    elif opening == "<" and not decision_records.is_decision_record(text):
        yield from _xml_entries(name, text.lstrip())
    else:
        yield from _text_entries(name, text)


def _text_entries(name: str, text: str) -> Iterator[Entry]:
    try:
        sheet = read_sheet(text)
    except csv.Error as error:
        raise SourceError(f"{name} is not well-formed CSV: {error}") from error
    if sheet:
        for line, row in sheet.rows.items():
            yield f", line {line},", partial(sheet.read, row)
    elif decision_records.is_decision_record(text):
        yield "", partial(decision_records.read_decision_record, name, text)
    else:
        raise SourceError(
            f"{name} is of an unknown form, with no 'Issue key' column and no 'Decision' heading; "
            f"give {KNOWN_FORMS}"
        )


def _xml_entries(name: str, text: str) -> Iterator[Entry]:
    try:
        root = ElementTree.fromstring(text)
    except DefusedXmlException as error:
        raise SourceError(f"{name} declares XML entities, which are not expanded") from error
    except ParseError as error:
        raise SourceError(f"{name} is not well-formed XML ({error}); export it again") from error
    if root.tag != "rss":
        raise SourceError(f"{name} is XML of an unknown form; give {KNOWN_FORMS}")
    for number, item in enumerate(root.iterfind("channel/item"), 1):
        yield f", item {number},", partial(read_xml_item, item)


def _json_entries(name: str, text: str, dump: github_dumps.Dump) -> Iterator[Entry]:
    items = (item for document in _json_documents(name, text) for item in _items(document))
    for number, item in enumerate(items, 1):
        reader = _reader_for(item)
        if (
            reader in (_unknown, github.read_node)
            and isinstance(item, dict)
            and github_dumps.is_piece(item)
        ):
            yield f", entry {number},", partial(_put_aside, dump, f"{name}, entry {number},", item)
            continue
        if reader is _unknown and number == 1:
            lacking = isinstance(item, dict) and "comments" in item
            what = "holds comments without their issue" if lacking else "is JSON of an unknown form"
            raise SourceError(f"{name} {what}; give {KNOWN_FORMS}")
        yield f", entry {number},", partial(reader, item)


def _json_documents(name: str, text: str) -> Iterator[Any]:
    """One document, or several in a row, as in JSON Lines and `gh api --paginate`."""
    decoder, position = json.JSONDecoder(strict=False), 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            document, position = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            cause = cause_of(error)
            raise SourceError(
                f"{name} is not well-formed JSON ({cause}); export it again"
            ) from error
        yield document


def _items(document: Any) -> Iterator[Any]:
    for each in document if isinstance(document, list) else [document]:
        if isinstance(each, dict) and isinstance(each.get("issues"), list):
            yield from each["issues"]
            yield from each["pulls"] if isinstance(each.get("pulls"), list) else ()
        else:
            yield from each if isinstance(each, list) else [each]


def _reader_for(item: Any) -> Callable[[Any, Intake], Thread]:
    keys = item.keys() if isinstance(item, dict) else set()
    if "posts" in keys:
        return read_plain
    if "fields" in keys and ("key" in keys or "id" in keys):
        return read_jira_issue
    if any(isinstance(item[key], dict) for key in keys & {"pull", "issue"}):
        return github.read_backup
    if "number" in keys or {"url", "title"} <= keys:
        return github.read_node
    return _unknown


def _put_aside(dump: github_dumps.Dump, place: str, item: Any, _: Intake) -> None:
    dump.put_aside(place, item)


def _unknown(_item: object, _intake: Intake) -> Thread:
    raise ValueError("it is not an issue or a pull request")
