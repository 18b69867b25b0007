"""Sentence boundaries in engineers' prose, where a dot is often part of a name or a version."""

import re
from collections.abc import Iterator
from itertools import takewhile

from whyso.records import Span
from whyso.text.words import STOP_WORDS

_BOUNDARY = re.compile(r"""[.!?。！？](?:(?<=[.!?])["'’”)\]]*\s+|(?<![.!?]))""")
_NEVER_ENDS = re.compile(
    r"(?:\b(?:e\.? ?g|i\.? ?e|v\.?s|c\.?f|viz|resp|approx|appx|incl|excl|esp|w\.?r\.?t|a\.k\.a"
    r"|et al|figs?|mrs?|dr|p\.s|n\.b|z\. ?b|d\.h|bzw|ggf|vgl|(?-i:Ms|Prof|St|Mt))"
    r"|^\(?(?:\d{1,2}|[a-z]))\.$",
    re.IGNORECASE,
)
_ENDS_BEFORE_CAPITAL = re.compile(r"""(?:\betc\.|\.\.|[.!?]["'’”)\]]|\s[?!])$""")
# These may end a sentence too, but not in "max. 2 TB" or "avg. CPU load".
_SHORTENED_WORD = re.compile(
    r"(?<![\w./-])(?:max|min|avg|est|ca|abt|acc|secs?|mins|hrs?|yrs?|mo|wks?|ver|vol|ch|chap|sect|eq|pp?"
    r"|nr|dept|govt|misc|orig|prev|std|abbr|ex|ext|intl|req|temp|tel|lbs?|oz|ft|sq|pkg|qty|usw"
    r"|(?-i:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Mon|Tues?|Wed|Thu|Thurs|Fri|Sat))\.$",
    re.IGNORECASE,
)
_BEFORE_NUMBER = re.compile(r"(?<![\w./-])(?:nos?|num|rev|ref|art|para|op|v)\.$", re.IGNORECASE)
# More of a name often follows these, as in "the U.S. East region" and "D. J. Bernstein".
_PART_OF_NAME = re.compile(
    r"(?<![\w./-])(?:(?:[A-Za-z]\.){2,4}|[A-Z]\. [A-Z]\.|(?:Ph\.D|Inc|Ltd|Corp|Co|Jr|Sr|Univ)\.)$"
)
_INITIAL = re.compile(r"(?<!\S)[A-Z]\.$")
# After those, a sentence is taken to begin only with a word that is seldom part of a name.
_OPENERS = STOP_WORDS | {"however", "let", "maybe", "moreover", "now", "please", "since", "thanks"}
_LIST_MARKER = re.compile(r"\s*(?:[-*+•]\s+|\(?\d{1,2}[.)]\s+|\[[ xX]\]\s+)*")
_LONGEST = 700


def split_sentences(text: str) -> Iterator[Span]:
    """The spans of one block's sentences. A stretch with no letter is not a sentence."""
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        end = boundary.start() + len(boundary[0].rstrip())
        tail = text[max(start, end - 12) : end]
        if not _ends_sentence(tail, text[boundary.end() : boundary.end() + 20]):
            continue
        yield from _trimmed(text, start, end)
        start = boundary.end()
    yield from _trimmed(text, start, len(text.rstrip()))


def sentence_groups(
    sentences: tuple[Span, ...], characters: int, least: int = 0
) -> list[list[Span]]:
    """Runs of sentences of about equal length, so that a post leaves no stub.

    A sentence counts as at least `least` characters.
    """
    sizes = [max(end - start, least) for start, end in sentences]
    total = sum(sizes)
    parts = -(-total // characters)
    groups: dict[int, list[Span]] = {}
    before = 0
    for span, size in zip(sentences, sizes, strict=True):
        groups.setdefault((before + size // 2) * parts // total, []).append(span)
        before += size
    return list(groups.values())


def _ends_sentence(tail: str, following: str) -> bool:
    """Whether the mark at the end of `tail` ends a sentence, given the text that follows it."""
    if not tail.endswith("."):
        return following[:1].isupper() or not _ENDS_BEFORE_CAPITAL.search(tail)
    # Most sentences end in a word that is too long to be one of the abbreviations.
    if len(tail) > 7 and tail[-8:-1].isalpha():
        return True
    word = "".join(takewhile(str.isalnum, following))
    if _NEVER_ENDS.search(tail):
        return False
    if _ENDS_BEFORE_CAPITAL.search(tail):
        return word[:1].isupper()
    if _PART_OF_NAME.search(tail):
        return word.istitle() and word.lower() in _OPENERS
    if _SHORTENED_WORD.search(tail):
        return word.istitle()
    if _BEFORE_NUMBER.search(tail) and tail != "No.":
        return not word[:1].isdigit()
    return not (_INITIAL.search(tail) and _INITIAL.match(following[:2]))


def _trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    if marker := _LIST_MARKER.match(text, start, end):
        start = marker.end()
    while start < end:
        stop = end
        # A model reads only the start of an endless sentence, so cut it at a clause or a word.
        if end - start > _LONGEST:
            window = (start + _LONGEST // 3, start + _LONGEST)
            cuts = (text.rfind(mark, *window) + len(mark) - 1 for mark in ("; ", ", ", " "))
            stop = next((cut for cut in cuts if cut > window[0]), window[1])
        if any(map(str.isalpha, text[start:stop])):
            yield start, stop
        start = stop + (text[stop : stop + 1] == " ")
