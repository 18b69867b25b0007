"""The cheap first look at a sentence: a weight for each of its words and for its grammar.

A rule differs from a remark on one patch in its form more than in its subject: "we don't accept
-s" against "we don't need this X". So the phrases keep their small words, and the others' endings.
"""

import re
from functools import lru_cache

from whyso.models.linear import Features
from whyso.text.words import STOP_WORDS, without_urls

_TOKEN = re.compile(r"\w+|[?:]")
_KEPT_IN_PHRASES = STOP_WORDS | frozenset(
    """? : accept allow allowed already always anything avoid belong belongs cannot convention each
    every everything future general generally go goal here however keep like may maybe might must
    need needs never new nit normally nothing now ok perhaps please policy prefer probably require
    required requires rule scope seems shouldn since still support supported tend thanks think
    though try typically unless use used using usually want without won yet""".split()  # noqa: SIM905
)
_ENDING = re.compile(r"(?:ing|ed|ly|(?<!s)s)$")
_CHARACTERS = range(25, 401)
_FEWEST_WORDS = 5


def could_be_rule(sentence: str) -> bool:
    is_whole = len(sentence) in _CHARACTERS and len(sentence.split()) >= _FEWEST_WORDS
    return is_whole and not sentence.rstrip(")").endswith("?")


def features_of(sentence: str) -> set[str]:
    tokens = _TOKEN.findall(without_urls(sentence))
    forms = ["^", *map(_form, tokens)]
    phrases = (" ".join(forms[at : at + n]) for n in (1, 2, 3) for at in range(len(forms) - n + 1))
    return {*phrases, *(f"={token.lower()}" for token in tokens)}


def log_odds(weights: Features, sentence: str) -> float:
    return sum(weights.get(name, 0.0) for name in features_of(sentence))


@lru_cache(maxsize=50_000)
def _form(token: str) -> str:
    if token.lower() in _KEPT_IN_PHRASES:
        return token.lower()
    if not (token.isalpha() and token[1:].islower()):
        return "X"  # a name from code, or a number
    ending = _ENDING.search(token)
    return f"-{ending[0]}" if ending else "_"
