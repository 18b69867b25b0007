"""Dates as trackers and spreadsheets spell them, turned into ISO 8601 in UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from dateutil import parser

from whyso.retrieval.sources.foreign_dates import in_english

_NUMERIC = re.compile(r"\s*(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b")
_ISO = re.compile(r"[1-9]\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,6})?(?:Z|[-+]\d\d:?\d\d)")
# dateutil takes GMT+2 for two hours behind Greenwich, as POSIX does. Trackers mean ahead.
_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[-+]\d)")
# Hours ahead of UTC. Abbreviations that several zones share, such as CST and IST, are left out.
_ZONES = {
    **{"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2},
    **{"EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "BRT": -3, "EST": -5},
    **{"EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_NO_DATE = datetime(1, 1, 1)
LONGEST_DATE = 100


def utc(date: str | None, day_first: bool | None = None) -> str | None:
    """Such dates sort as text. A time with no zone is taken as UTC."""
    if date and not isinstance(date, str):
        raise ValueError(f"{date!r:.40} is not a date; write dates as 2024-02-01")
    # Some tools write the first day of year 1 for "never".
    if not date or not (date := date.strip()) or date.startswith("0001-01-01"):
        return None
    english = date if _ISO.fullmatch(date) else in_english(date[:LONGEST_DATE])
    numeric = _NUMERIC.match(english)
    if numeric and day_first is None:
        day_first = day_comes_first([english])
        if day_first is None and int(numeric[1]) != int(numeric[3]):
            raise ValueError(f"{date!r:.60} could be day or month first; write dates as 2024-02-01")
    try:
        moment = _parsed(english, day_first=bool(numeric and day_first))
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, ArithmeticError) as error:
        raise ValueError(f"{date!r:.60} is not a date; write dates as 2024-02-01") from error
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def day_comes_first(dates: Iterable[str]) -> bool | None:
    """What a file's dates like 25/03/2024 show of those like 01/02/2024, if anything."""
    for numeric in filter(None, map(_NUMERIC.match, dates)):
        if int(numeric[1]) > 12 or numeric[2] == ".":
            return True
        if int(numeric[3]) > 12:
            return False
    return None


def _parsed(date: str, *, day_first: bool) -> datetime:
    if _ISO.fullmatch(date):
        return datetime.fromisoformat(date)
    moment = parser.parse(
        _BEFORE_OFFSET.sub("", date), dayfirst=day_first, default=_NO_DATE, tzinfos=_offset
    )
    if moment.year == _NO_DATE.year:
        raise ValueError("no year")
    return moment


def _offset(zone: str | None, seconds: int | None) -> int:
    return seconds if seconds is not None else _ZONES.get(zone or "", 0) * 3600
