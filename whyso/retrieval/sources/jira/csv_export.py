"""Jira's CSV export as Threads. Several of its columns have the same name."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from whyso.records import DESCRIPTION, Notice, Post, Thread
from whyso.retrieval.sources.dates import LONGEST_DATE, day_comes_first, utc
from whyso.retrieval.sources.forms import File
from whyso.retrieval.sources.jira.csv_rows import CsvRow, csv_rows
from whyso.retrieval.sources.jira.custom_fields import field_posts
from whyso.retrieval.sources.jira.issues import Progress, jira_thread
from whyso.retrieval.sources.malformed import MALFORMED, skipped
from whyso.retrieval.sources.omissions import Omissions, no_comments
from whyso.retrieval.sources.posts import make_post

Row = dict[str, list[str]]

_KEY = "issue key"
_KEY_SPELLINGS = {_KEY, "work item key", "key"}
_LINES_ABOVE_HEADER = 100
_PEOPLE = ("reporter", "creator", "assignee", "project lead", "watchers")
_ISSUE_KEY = re.compile(r"\S+-\d+")
# A date, which has two digits at least, an author and a body.
_COMMENT = re.compile(
    rf"\s*+(?=[^;\n\d]*\d[^;\n\d]*\d)([^;\n]{{2,{LONGEST_DATE}}});([^;\n]*);(.*)", re.DOTALL
)
_ACCOUNT = re.compile(r"\[~accountid:([^\]]{1,200})\]")
_CUSTOM_FIELD = re.compile(r"custom field \((.+)\)")
# As data tools rename a repeated column: Comment_1, Comment.1, Comment (2), Comment...7 and so on.
_NUMBERED = re.compile(r"(.{0,200}?)[ .#:(\[-]{0,4}(?:duplicated )?\d{1,6}[)\]]?")
_COMMENT_SPELLINGS = {"comment", "comments", "comment body"}
# Their cells begin with a date and an author, as those of comments do.
_NOT_COMMENTS = {"attachment", "log work"}
_LINK_SENSES = {
    "outward issue link (duplicate)": "duplicates",
    "inward issue link (duplicate)": "is duplicated by",
    "inward issue link (supercedes)": "is superceded by",
}
_NO_COMMENTS = no_comments("export 'CSV (all fields)' or XML")
_NO_TITLE = Notice(
    code="no_titles", text="threads came with no title; export the Summary column too"
)
_MAY_BE_RESTRICTED = Notice(
    code="restrictions_unknown",
    text="threads came from a CSV, which cannot say whether a comment is restricted, so all their "
    "comments were kept; export XML or JSON to leave restricted ones out",
)


def is_csv_export(file: File) -> bool:
    return _header(file) is not None


def read_csv_export(file: File, omissions: Omissions) -> Iterator[Thread | Notice]:
    header = _header(file)
    assert header
    lines = list(file.open_text())
    # Exports that were joined into one file repeat the header.
    found = [
        row
        for row in csv_rows(lines, header.line, header.delimiter, header.begins_row)
        if row.damage or (row.cells != header.titles and any(map(str.strip, row.cells)))
    ]
    if found and _stops_short(found, len(header.names), last_line=lines[-1]):
        if len(found) > 1:
            found[-1] = found[-1]._replace(damage="the file ends too early, within this row")
        else:
            # With no other row to go by, this one may only have left its empty cells off.
            yield Notice(code="cut_off", text=f"{file.name} seems to end too early, within its row")
    rows = {row.line: _row(header.names, row.cells) for row in found if not row.damage}
    sheet = _Sheet(_names(rows), day_comes_first(_dates(rows)), header.custom_fields())
    for line, _, damage in found:
        try:
            if damage:
                raise ValueError(damage)
            yield sheet.read(rows[line], omissions)
        except MALFORMED as error:
            yield skipped(f"{file.name}, line {line},", error)
    if unread := _unread_comment_columns(rows.values()):
        yield Notice(
            code="columns_left_out",
            text=f"{file.name} seems to have comments in columns that were left out "
            f"({', '.join(unread)}); name each of them Comment",
        )


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    titles: list[str]  # as they are written
    names: list[str]  # in one spelling

    def begins_row(self, cells: list[str]) -> bool:
        place = self.names.index(_KEY)
        return place < len(cells) and bool(_ISSUE_KEY.fullmatch(cells[place].strip()))

    def custom_fields(self) -> dict[str, str]:
        """The name of each, by its column."""
        return {
            name: title.partition("(")[2].strip().removesuffix(")")
            for name, title in reversed(list(zip(self.names, self.titles, strict=True)))
            if _CUSTOM_FIELD.fullmatch(name)
        }


@dataclass(frozen=True)
class _Sheet:
    """What the rows of a file show together, and each row needs in order to be read."""

    names: dict[str, str]  # of people, by account id
    day_first: bool | None
    custom_fields: dict[str, str]

    def read(self, row: Row, omissions: Omissions) -> Thread:
        def cell(column: str) -> str:
            return next(iter(row.get(column, ())), "").strip()

        if "" in row:
            raise ValueError("it has more cells than the header; is a quotation mark missing?")
        if not _ISSUE_KEY.fullmatch(cell(_KEY)):
            raise ValueError(f"{cell(_KEY)[:40]!r} is not an issue key")
        omissions.note(_NO_TITLE, "summary" not in row)
        omissions.note(_NO_COMMENTS, "comment" not in row)
        author = cell("reporter") or cell("creator")
        description = self._post(DESCRIPTION, cell("created"), author, cell("description"))
        comments = list(self._comments(row))
        omissions.note(_MAY_BE_RESTRICTED, bool(comments) and not omissions.keep_restricted)
        return jira_thread(
            omissions,
            key=cell(_KEY),
            tracker_id=cell("issue id") or cell("work item id"),
            url=None,
            title=cell("summary") or cell(_KEY),
            issue_type=cell("issue type") or cell("work type"),
            progress=Progress(cell("status"), cell("status category"), cell("resolution")),
            has_security_level=cell("security level").lower() not in ("", "none"),
            updated=utc(cell("updated"), self.day_first),
            closed=utc(cell("resolved"), self.day_first),
            versions=row.get("fix version/s", []) + row.get("fix versions", []),
            labels=row.get("labels", ()),
            links=[
                (_LINK_SENSES.get(column, ""), key.strip())
                for column, keys in row.items()
                for key in keys
                if key.strip() and re.match(r"(?:in|out)ward issue link", column)
            ],
            posts=[description, *self._fields(row), *comments],
            complete=["comments"] if "comment" in row else [],
        )

    def _fields(self, row: Row) -> Iterator[Post]:
        for column, name in self.custom_fields.items():
            text = "\n\n".join(filter(str.strip, row[column]))
            yield from field_posts("-".join(name.lower().split()), name, text, None, "jira")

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


def _header(file: File) -> _Header | None:
    """Jira's header, if some delimiter makes it of a row near the top."""
    top = list(islice(file.open_text(), _LINES_ABOVE_HEADER))
    for delimiter in ",;\t|":
        reader = csv.reader(top, delimiter=delimiter)
        for titles in reader:
            if names := _column_names(titles):
                return _Header(reader.line_num, delimiter, titles, names)
    return None


def _column_names(titles: list[str]) -> list[str] | None:
    """The names in one spelling, or None if the row is not Jira's header."""
    names = [" ".join(title.lower().replace("_", " ").split()) for title in titles]
    key = next((name for name in names if name in _KEY_SPELLINGS), None)
    if not key or {"summary", "description"}.isdisjoint(names):
        return None
    repeatable = {*names, *_COMMENT_SPELLINGS} - {""}

    def spelling(name: str) -> str:
        numbered = _NUMBERED.fullmatch(name)
        name = numbered[1] if numbered and numbered[1] in repeatable else name
        return _KEY if name == key else "comment" if name in _COMMENT_SPELLINGS else name

    return list(map(spelling, names))


def _stops_short(rows: list[CsvRow], width: int, last_line: str) -> bool:
    """Whether the last row lacks cells and a line break, where the rows before it have both."""
    *others, last = rows
    is_short = not last.damage and len(last.cells) < width and last_line[-1] not in "\r\n"
    return is_short and all(len(row.cells) >= width for row in others)


def _unread_comment_columns(rows: Iterable[Row]) -> list[str]:
    def is_comment(cell: str) -> bool:
        parts = _COMMENT.fullmatch(cell)
        return bool(parts and re.search(r"\d:\d\d", parts[1]))

    read = {"", "comment", "summary", "description", *_NOT_COMMENTS}
    unread = {
        column: None
        for row in rows
        for column, cells in row.items()
        if column not in read and not _CUSTOM_FIELD.fullmatch(column)
        if any(is_comment(cell) or (column.startswith("comment") and " " in cell) for cell in cells)
    }
    return list(unread)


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
