"""Sentence boundaries in engineers' prose, where a dot is often part of a name or a version."""

import re
from collections.abc import Iterator

from whyso.records import Span

_BOUNDARY = re.compile(r"""(?<=[.!?])["'’”)\]]*\s+|(?<=[。！？])""")
_NOT_AN_END = re.compile(
    r"(?:\b(?:e\.?g|i\.?e|vs|cf|viz|resp|approx|incl|w\.?r\.?t|a\.k\.a|et al|fig|mr|dr|p\.s)"
    r"|^\(?(?:\d{1,2}|[a-z]))\.$",
    re.IGNORECASE,
)
_ENDS_ONLY_BEFORE_CAPITAL = re.compile(r"""(?:\betc\.|\.\.|[.!?]["'’”)\]]|\s[?!])$""")
_LIST_MARKER = re.compile(r"\s*(?:[-*+•]\s+|\(?\d{1,2}[.)]\s+|\[[ xX]\]\s+)*")
_LONGEST = 700


def split_sentences(text: str) -> Iterator[Span]:
    """The spans of one block's sentences. A stretch with no letter is not a sentence."""
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        end = boundary.start() + len(boundary[0].rstrip())
        tail = text[max(start, end - 12) : end]
        following = text[boundary.end() : boundary.end() + 1]
        if _NOT_AN_END.search(tail):
            continue
        if _ENDS_ONLY_BEFORE_CAPITAL.search(tail) and not following.isupper():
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
