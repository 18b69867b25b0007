"""Split a rationale into argument points."""

from whyso.text.convert import convert
from whyso.text.words import content_words

_FEWEST_WORDS = 3


def points_of(rationale: str) -> list[str]:
    """Its distinct sentences, less code, lead-ins and those too short to argue anything."""
    text, spans, _ = convert(rationale, "markdown")
    sentences = dict.fromkeys(text[start:end] for start, end in spans)
    return [
        sentence
        for sentence in sentences
        if len(content_words(sentence)) >= _FEWEST_WORDS and not sentence.endswith(":")
    ]


def reference_points(rationale: str) -> list[str]:
    """An expert's rationale always makes at least one point."""
    return points_of(rationale) or [rationale]
