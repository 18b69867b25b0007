"""Dates as trackers and spreadsheets spell them, turned into ISO 8601 in UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from dateutil import parser

_NUMERIC = re.compile(r"\s*(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b")
_UTC = re.compile(r"\d{4}-[01]\d-[0-3]\dT[0-2]\d:\d\d:\d\dZ")
_NO_DATE = datetime(1, 1, 1)


def utc(date: str | None, day_first: bool | None = None) -> str | None:
    """Such dates sort as text. A time with no zone is taken as UTC."""
    if not date or not date.strip():
        return None
    if _UTC.fullmatch(date) and date > "1":
        return date
    numeric = _NUMERIC.match(date)
    if numeric and day_first is None:
        day_first = day_comes_first([date])
        if day_first is None and int(numeric[1]) != int(numeric[3]):
            raise ValueError(f"{date!r} could be day or month first; write dates as 2024-02-01")
    try:
        moment = parser.parse(date, dayfirst=bool(numeric and day_first), default=_NO_DATE)
        if moment.year == _NO_DATE.year:
            # Some tools write the first day of year 1 for "never".
            if date.startswith("0001-01-01"):
                return None
            raise ValueError("no year")
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{date!r} is not a date; write dates as 2024-02-01") from error
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def day_comes_first(dates: Iterable[str]) -> bool | None:
    """What a file's dates like 25/03/2024 show of those like 01/02/2024, if anything."""
    for numeric in filter(None, map(_NUMERIC.match, dates)):
        if int(numeric[1]) > 12 or numeric[2] == ".":
            return True
        if int(numeric[3]) > 12:
            return False
    return None
