"""Jira writes the dates of its XML and CSV exports in the language of whoever exports them."""

import re
from functools import cache

from whyso.lazy import LOADING

_LANGUAGES = "en cs da de es et fi fr hu is it ja ko nb nl pl pt ro ru sk sv th tr uk zh"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# Older versions of Java, on which Jira runs, have these spellings, which Babel's tables lack.
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_OLDER_MONTHS = {"mrz": "Mar", **dict(zip(_ROMAN, _MONTHS, strict=True))}
_OLDER_HALVES_OF_DAY = {"vorm": "AM", "nachm": "PM"}
# As in `Di, 10 Okt 2023 14:05:00 +0200` and `15/ene/24 9:10 AM`.
_JIRA_DATE = re.compile(
    r"(?P<weekday>[^\d,]{1,15}, ?)?(?P<day>\d\d?)\.?[ /-](?P<month>[^\s/-]{1,12})[ /-]"
    r"(?P<year>\d{4}|\d\d),?"
    r"(?: (?P<before>\D{1,8})?(?P<time>\d\d?:\d\d(?::\d\d)?)(?P<after>.*))?"
)
_ZONE = re.compile(r"(?:[-+]\d|\b[A-Z]{3,4}\b|\bZ$).*")


def in_english(date: str) -> str:
    """The date with its month and its AM or PM in English. Any other text comes back as it is."""
    date = " ".join(date.split())
    if not (parts := _JIRA_DATE.fullmatch(date)):
        return date
    after = parts["after"] or ""
    zone = found[0] if (found := _ZONE.search(after)) else ""
    words = _plain((parts["before"] or "") + after.removesuffix(zone))
    half = words.upper() if words in ("", "am", "pm") else _halves_of_day().get(words)
    # In Japanese and Korean, a month's short name is just its number.
    is_named = not parts["month"].isdigit() or parts["weekday"] or not words.isascii()
    month = _month(_plain(parts["month"])) if is_named else None
    if half is None or not month:
        return date
    return f"{parts['day']}/{month}/{parts['year']} {parts['time'] or ''} {half} {zone}".strip()


def _month(word: str) -> str | None:
    if word.title() in _MONTHS:
        return word.title()
    if word.isdecimal():
        return _MONTHS[int(word) - 1] if 1 <= int(word) <= len(_MONTHS) else None
    # Versions of Java shorten a name differently, as with "ноя" and "нояб".
    begun = {month for name, month in _months().items() if name.startswith(word)}
    return _months().get(word) or (begun.pop() if len(begun) == 1 and len(word) > 2 else None)


@cache
def _months() -> dict[str, str]:
    with LOADING:
        from babel.dates import get_month_names

    return _OLDER_MONTHS | {
        _plain(name): _MONTHS[number - 1]
        for language in _LANGUAGES.split()
        for width in ("abbreviated", "wide")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }


@cache
def _halves_of_day() -> dict[str, str]:
    with LOADING:
        from babel.dates import get_period_names

    return _OLDER_HALVES_OF_DAY | {
        _plain(name): period.upper()
        for language in _LANGUAGES.split()
        for period, name in get_period_names("abbreviated", "format", language).items()
        if period in ("am", "pm")
    }


def _plain(word: str) -> str:
    return re.sub(r"[\s.]", "", word).casefold()
