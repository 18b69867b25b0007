"""Finds a claim that has a quote's words and the opposite sense.

Models that compare sentences miss this when nearly every word is the same, as in "it is needed"
and "it is not needed", or "more memory" and "less memory".
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from whyso.text.words import stems_in_order, words

_NOT = "not"
_SPELLINGS = {
    _NOT: "not no never none nobody nothing neither nor cannot without hardly",
    "more": "more higher larger bigger increase increases increased raise raises raised",
    "less": "less fewer lower lowers smaller decrease decreases decreased reduce reduces reduced",
    "faster": "faster quicker",
    "slower": "slower",
    "better": "better",
    "worse": "worse",
    "easier": "easier simpler",
    "harder": "harder",
    "before": "before",
    "after": "after",
}
_TURNS = {word: turn for turn, spellings in _SPELLINGS.items() for word in spellings.split()}
_PAIRS = [
    ("more", "less"),
    ("faster", "slower"),
    ("better", "worse"),
    ("easier", "harder"),
    ("before", "after"),
]
_OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_SHORT_NOT = re.compile(r"\b\w+n['’]t\b", re.IGNORECASE)
_NEGATIVE_PREFIX = re.compile(r"(?:un|non|dis|in|im)(\w{4,})")
_END_OF_CLAUSE = re.compile(r"[,;:.!?](?:\s|$)")


class _Use(NamedTuple):
    """A word in a sentence, with the turning words that stand just before it."""

    stem: str  # empty at the end of a clause, as in "it is slower"
    turns: frozenset[str]
    earlier: tuple[str, ...]  # the stems before it in its clause

    def opposes(self, other: "_Use") -> bool:
        negated = (_NOT in self.turns) != (_NOT in other.turns)
        # "Not more" and "less" agree, so two turns cancel out.
        return negated != any(_OPPOSITES.get(turn) in other.turns for turn in self.turns)


def turning_words(text: str) -> list[str]:
    """The words that deny or compare, in their order, each in one spelling."""
    turns = (_TURNS[word] for word in _words(text) if word in _TURNS)
    # A claim may leave out when something happens, and keep its sense.
    return [turn for turn in turns if turn not in ("before", "after")]


def turns_round(quotes: Sequence[str], claim: str) -> bool:
    """Whether the claim says a word of something, and the quotes say only its opposite."""
    known = set(_words(" ".join([claim, *quotes])))
    said = [use for quote in quotes for use in _uses(quote, known)]
    for use in _uses(claim, known):
        # The word before it stands for what it is said of.
        subject = set(use.earlier[-1:])
        alike = [other for other in said if other.stem == use.stem and subject <= {*other.earlier}]
        if alike and all(map(use.opposes, alike)):
            return True
    return False


def _uses(text: str, known: set[str]) -> list[_Use]:
    found = []
    for clause in _END_OF_CLAUSE.split(text):
        turns, earlier = set[str](), list[str]()
        for word in _words(clause):
            # "Unsafe" is read as "not safe" if "safe" is used too.
            if (prefixed := _NEGATIVE_PREFIX.fullmatch(word)) and prefixed[1] in known:
                turns, word = turns ^ {_NOT}, prefixed[1]
            if word in _TURNS:
                turns ^= {_TURNS[word]}
            elif stems := stems_in_order(word):
                found.append(_Use(stems[0], frozenset(turns), tuple(earlier)))
                turns, earlier = set(), [*earlier, stems[0]]
        if turns:
            found.append(_Use("", frozenset(turns), tuple(earlier)))
    return found


def _words(text: str) -> list[str]:
    return words(_SHORT_NOT.sub(_NOT, text))
