"""The rows of a CSV file, of which some may be damaged by a missing quotation mark or a cut."""

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

_MOST_READINGS = 5

csv.field_size_limit(2**31 - 1)


class CsvRow(NamedTuple):
    line: int  # on which it ends, or, if it is damaged, begins
    cells: list[str]
    damage: str = ""


def csv_rows(
    lines: Sequence[str], start: int, delimiter: str, begins_row: Callable[[list[str]], bool]
) -> Iterator[CsvRow]:
    """The rows from `lines[start]` on.

    A quotation mark that is not closed swallows the rows after it. Those are found again with
    `begins_row`, which is given the cells of a single line.
    """
    rereadings = 0
    while start < len(lines):
        cells, end, is_cut = _row_at(lines, start, delimiter)
        following = None
        if is_cut or not _is_well_quoted(lines[start:end], delimiter):
            inner = range(start + 1, end)
            starts = (n for n in inner if begins_row(_row_at([lines[n]], 0, delimiter)[0]))
            following = next(starts, None)
        if following:
            # Without a limit, a file that is full of such rows would take quadratic time.
            rereadings += end - following
            following = following if rereadings <= _MOST_READINGS * len(lines) else end
            lost = (
                f"a quotation mark in it is never closed; reading went on at line {following + 1}"
            )
            yield CsvRow(start + 1, [], lost)
        elif is_cut:
            lost = f"the file ends too early, on line {end}, inside a cell that this row quotes"
            yield CsvRow(start + 1, [], lost)
        else:
            yield CsvRow(end, cells)
        start = following or end


def _row_at(lines: Sequence[str], start: int, delimiter: str) -> tuple[list[str], int, bool]:
    """Its cells, where the next row starts, and whether the lines ran out inside a quoted cell."""
    # The reader goes on to the empty line that is added here only if a cell is still open.
    rest = chain((lines[number] for number in range(start, len(lines))), [""])
    reader = csv.reader(rest, delimiter=delimiter)
    cells = next(reader)
    end = start + reader.line_num
    return cells, min(end, len(lines)), end > len(lines)


def _is_well_quoted(lines: Sequence[str], delimiter: str) -> bool:
    try:
        next(csv.reader(lines, delimiter=delimiter, strict=True))
    except csv.Error:
        return False
    return True
