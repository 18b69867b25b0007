"""Checks that a claim keeps the sense of its quote, for the slips that entailment misses."""

import re

from whyso.text.sentences import split_sentences
from whyso.text.words import stems_in_order

ENTAILED = 0.9

_MOST_NEW_WORDS = 1
# Where the text has one of these, so must the claim: the model takes "it seems to leak" and
# "does it leak?" to support "it leaks".
_KEPT = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?:seem\w*|presum\w+|probably|likely|may(?:be)?|perhaps|might|guess|suspect|suppose"
        r"|apparently|not sure|unsure|\w*n[o'’]t (?:think|believe|imagine))\b|\?\W*$",
        r"\b(?:if|unless|when\w*|would|could|should)\b",
        r"\botherwise\b",
        r"![A-Z_(]",  # a negation in code
        r"\s\([A-Z\d]\)",  # the name of one option among several
    )
]


def keeps_the_sense(text: str, claim: str) -> bool:
    """Whether the claim is made of one sentence's own words, in their order.

    A small model often joins the parts of a sentence wrongly, or turns a cause round, and the
    entailment model sees only that every word is there.
    """
    return any(_is_cut_from(text[start:end], claim) for start, end in split_sentences(text))


def _is_cut_from(sentence: str, claim: str) -> bool:
    if any(kept.search(sentence) and not kept.search(claim) for kept in _KEPT):
        return False
    said, claimed = stems_in_order(sentence), stems_in_order(claim)
    taken, rest = [stem for stem in claimed if stem in said], iter(said)
    return len(claimed) - len(taken) <= _MOST_NEW_WORDS and all(stem in rest for stem in taken)
