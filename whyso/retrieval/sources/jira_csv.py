"""Jira's CSV export as Threads. Several of its columns have the same name."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from whyso.records import DESCRIPTION, Post, Thread
from whyso.retrieval.sources.dates import day_comes_first, utc
from whyso.retrieval.sources.intake import Intake
from whyso.retrieval.sources.jira import jira_link, jira_thread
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

csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Sheet:
    rows: dict[int, Row]  # by the line on which each ends
    names: dict[str, str]  # of people, by account id
    day_first: bool | None

    def read(self, row: Row, intake: Intake) -> Thread:
        def cell(column: str) -> str:
            return next(iter(row.get(column, ())), "").strip()

        if "" in row:
            raise ValueError("it has more cells than the header; is a quotation mark missing?")
        if not re.fullmatch(r"\S+-\d+", cell(_KEY)):
            raise ValueError(f"{cell(_KEY)[:40]!r} is not an issue key")
        intake.note("title", "summary" not in row)
        intake.note("csv_comments", "comment" not in row)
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


def read_sheet(text: str) -> Sheet | None:
    """None if no row near the top is a header with an issue key, whatever the delimiter."""
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        for cells in islice(reader, _ROWS_ABOVE_HEADER):
            header = [" ".join(cell.lower().replace("_", " ").split()) for cell in cells]
            key = next((name for name in header if name in _KEY_SPELLINGS), None)
            if key and {"summary", "description"} & set(header):
                header = [_KEY if name == key else name for name in header]
                rows = {}
                for row in reader:
                    if row != cells and any(map(str.strip, row)):
                        rows[reader.line_num] = _row(header, row)
                return Sheet(rows, _names(rows), day_comes_first(_dates(rows)))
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
