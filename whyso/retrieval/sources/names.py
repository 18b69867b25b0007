"""The names by which one source refers to a thread of any other."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from whyso.retrieval.sources.links import thread_named_by

# A commit's key is this much of its hash.
COMMIT_KEY = 12
# A Message-ID is unique in the world, so all lists count as this one tracker.
MAIL = "mail"

_NAME = re.compile(
    r"""
      (?P<url>https?://[^\s<>()\[\]|"']++)
    | (?<![\w&/.-])(?P<numbered>(?:(?:[\w.-]++/)++[\w.-]++)?[\#!]\d{1,9})\b
    | (?<![\w-])(?:gh|GH)-(?P<number>\d{1,9})\b
    | (?<![\w-])(?P<key>(?:[A-Z][A-Z0-9_]{1,30}+|(?:^|(?<=^\[))[A-Za-z]{2,30}+)-\d{1,9})\b(?![.-]\d)
    | <(?P<mail>(?=[^\s<>@]{0,100}\d{4})[^\s<>@]{1,200}+@[^\s<>]{1,200}+)>
    """,
    re.VERBOSE,
)
# Most text holds no name, and this shows that far sooner.
_MAY_NAME = re.compile(r"[#!-]\d|://|@")
# A Message-ID, as in the links of public-inbox, and in brackets in those of Apache's mod_mbox.
_MAIL_IN_URL = re.compile(r"/<?([^/@]++@(?!\d++$)[^/@#?>]++)>?/?(?:[Tt]/?)?(?:#|$)")


class Name(NamedTuple):
    """`name` is a key, a bare `#12`, or for a link, the thread's tracker, a slash and its key."""

    start: int
    end: int
    name: str


def names_in(text: str) -> Iterator[Name]:
    for found in _NAME.finditer(text) if _MAY_NAME.search(text) else ():
        if url := found["url"]:
            thread, mail = thread_named_by(url), _MAIL_IN_URL.search(unquote(url).rstrip(".,"))
            name = "/".join(thread) if thread else mail[1] if mail else ""
        elif found["number"]:
            name = f"#{found['number']}"
        else:
            name = found["numbered"] or found["mail"] or found["key"].upper()
        if name:
            yield Name(found.start(), found.end(), name)


def is_bare(name: str) -> bool:
    """Whether it is only a number, which each project gives to another thread."""
    return name.startswith(("#", "!"))
