"""Jira's CSV export as Threads. Several of its columns have the same name."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from whyso.errors import SourceError
from whyso.records import DESCRIPTION, Notice, Post, Thread
from whyso.retrieval.sources.dates import day_comes_first, utc
from whyso.retrieval.sources.forms import File
from whyso.retrieval.sources.jira.issues import jira_link, jira_thread
from whyso.retrieval.sources.malformed import MALFORMED, skipped
from whyso.retrieval.sources.omissions import Omissions, no_comments
from whyso.retrieval.sources.posts import make_post

Row = dict[str, list[str]]

_KEY = "issue key"
_KEY_SPELLINGS = {_KEY, "work item key", "key"}
_ROWS_ABOVE_HEADER = 20
_PEOPLE = ("reporter", "creator", "assignee", "project lead", "watchers")
_COMMENT = re.compile(r"\s*([^;\n]*\d[^;\n]*\d[^;\n]*);([^;\n]*);(.*)", re.DOTALL)
_ACCOUNT = re.compile(r"\[~accountid:([^\]]+)\]")
_LINK_SENSES = {
    "outward issue link (duplicate)": "duplicates",
    "inward issue link (supercedes)": "is superceded by",
}
_NO_COMMENTS = no_comments("export 'CSV (all fields)' or XML")
_NO_TITLE = Notice(
    code="no_titles", text="threads came with no title; export the Summary column too"
)

csv.field_size_limit(2**31 - 1)


def is_csv_export(file: File) -> bool:
    return _delimiter(file) is not None


def read_csv_export(file: File, omissions: Omissions) -> Iterator[Thread | Notice]:
    lines = _lines(file, _delimiter(file) or ",")
    header, titles = next((names, cells) for _, cells in lines if (names := _as_header(cells)))
    # Exports that were joined into one file repeat the header.
    rows = {
        n: _row(header, cells)
        for n, cells in lines
        if cells != titles and any(map(str.strip, cells))
    }
    sheet = _Sheet(_names(rows), day_comes_first(_dates(rows)))
    for line, row in rows.items():
        try:
            yield sheet.read(row, omissions)
        except MALFORMED as error:
            yield skipped(f"{file.name}, line {line},", error)


@dataclass(frozen=True)
class _Sheet:
    """What the rows of a file show together, and each row needs in order to be read."""

    names: dict[str, str]  # of people, by account id
    day_first: bool | None

    def read(self, row: Row, omissions: Omissions) -> Thread:
        def cell(column: str) -> str:
            return next(iter(row.get(column, ())), "").strip()

        if "" in row:
            raise ValueError("it has more cells than the header; is a quotation mark missing?")
        if not re.fullmatch(r"\S+-\d+", cell(_KEY)):
            raise ValueError(f"{cell(_KEY)[:40]!r} is not an issue key")
        omissions.note(_NO_TITLE, "summary" not in row)
        omissions.note(_NO_COMMENTS, "comment" not in row)
        author = cell("reporter") or cell("creator")
        description = self._post(DESCRIPTION, cell("created"), author, cell("description"))
        return jira_thread(
            key=cell(_KEY),
            url=None,
            title=cell("summary") or cell(_KEY),
            issue_type=cell("issue type") or cell("work type"),
            status=cell("status"),
            resolution=cell("resolution"),
            updated=utc(cell("updated"), self.day_first),
            closed=utc(cell("resolved"), self.day_first),
            versions=row.get("fix version/s", []) + row.get("fix versions", []),
            links=[
                jira_link(_LINK_SENSES.get(column, ""), key.strip())
                for column, keys in row.items()
                for key in keys
                if key.strip() and re.match(r"(?:in|out)ward issue link", column)
            ],
            posts=[description, *self._comments(row)],
        )

    def _comments(self, row: Row) -> Iterator[Post]:
        for number, text in enumerate(filter(str.strip, row.get("comment", ())), 1):
            parts = _COMMENT.fullmatch(text)
            date, author, body = parts.groups() if parts else ("", "", text)
            yield self._post(f"comment-{number}", date, author, body)

    def _post(self, id: str, date: str, author: str, body: str) -> Post:
        return make_post(
            id=id,
            author=self.names.get(author.strip(), author.strip()),
            date=utc(date, self.day_first),
            url=None,
            body=_ACCOUNT.sub(lambda found: f"[~{self.names.get(found[1], found[1])}]", body),
            markup="jira",
        )


def _delimiter(file: File) -> str | None:
    """The delimiter with which a row near the top is Jira's header, if there is one."""
    for delimiter in ",;\t|":
        if any(
            _as_header(cells) for _, cells in islice(_lines(file, delimiter), _ROWS_ABOVE_HEADER)
        ):
            return delimiter
    return None


def _lines(file: File, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row, after the number of the line on which the row ends."""
    reader = csv.reader(io.StringIO(file.text, newline=""), delimiter=delimiter)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise SourceError(f"{file.name} is not well-formed CSV: {error}") from error


def _as_header(cells: list[str]) -> list[str] | None:
    """The columns' names in one spelling, or None if the row is not Jira's header."""
    header = [" ".join(cell.lower().replace("_", " ").split()) for cell in cells]
    key = next((name for name in header if name in _KEY_SPELLINGS), None)
    if key and {"summary", "description"} & set(header):
        return [_KEY if name == key else name for name in header]
    return None


def _row(header: list[str], cells: list[str]) -> Row:
    row: Row = defaultdict(list)
    for name, cell in zip(header, cells + [""] * len(header), strict=False):
        row[name or "unnamed"].append(cell)
    if any(map(str.strip, cells[len(header) :])):
        row[""] = cells[len(header) :]
    return dict(row)


def _names(rows: dict[int, Row]) -> dict[str, str]:
    """Comments give only an account id. Other columns give both the id and the name."""
    return {
        id.strip(): name.strip()
        for row in rows.values()
        for role in _PEOPLE
        for id, name in zip(row.get(f"{role} id", ()), row.get(role, ()), strict=False)
        if id.strip() and name.strip()
    }


def _dates(rows: dict[int, Row]) -> Iterator[str]:
    columns = ("created", "updated", "resolved", "comment")
    return (cell for row in rows.values() for name in columns for cell in row.get(name, ()))
