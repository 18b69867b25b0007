"""The CSV sheets that go out to a judge, and come back filled in. The first column is `id`."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from whyso.errors import SourceError
from whyso.retrieval.sources.decoding import decoded

# What a judge may write as a verdict, in lower case.
YES_OR_NO = {"yes": True, "y": True, "no": False, "n": False}


def write_sheet(path: Path, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The file must be new, since an old one may hold somebody's work."""
    with path.open("x", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(map(_as_text, row) for row in rows)


def read_sheet(path: Path) -> Iterator[dict[str, str]]:
    """A spreadsheet may have changed the encoding, the delimiter and the case of the headings."""
    text = decoded(path.read_bytes())
    header = re.search(r'(?im)^"?id"?([,;\t])', text)
    if not header:
        raise SourceError(f"{path} is not a sheet that --export wrote: it has no id column")
    rows = io.StringIO(text[header.start() :], newline="")
    for row in csv.DictReader(rows, delimiter=header[1], restval=""):
        yield {name.strip().lower(): cell.strip() for name, cell in row.items() if name}


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that begins like a formula."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
