"""Words for matching one text against another."""

import re
from itertools import pairwise

_WORD = re.compile(r"\w+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_URL = re.compile(r"https?://\S+")
_IDENTIFIER = re.compile(r"\b(?:[A-Za-z]\w*_\w+|[a-z]+[A-Z]\w+|[A-Z][a-z0-9]+[A-Z]\w+)\b")
# Thai and Lao, Burmese, Khmer, Japanese and Chinese put no space between words, and Korean puts
# none before a word's endings.
_UNSPACED = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)
_UNSPACED_CHARACTER, _UNSPACED_RUN = re.compile(_UNSPACED), re.compile(f"{_UNSPACED}+")
_SIGNED_NAME = re.compile(r"(?<![A-Za-z0-9_])([A-Za-z]+)(\+\+|#)(?![A-Za-z_+#])(?<!\w\w#)")
_STEM = 5
_SHARED_PAIRS = 0.6

STOP_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but by
    can could d did didn do does doesn doing don for from had has have having he her here him his
    how i if in instead into is isn it its just ll m me more my no not of on one only or other our
    out over rather re s she should so some such t than that the their them then there these they
    this those to too up us ve very was wasn we were weren what when where which while who why
    will with would you your""".split()  # noqa: SIM905
)


def well_formed(text: str) -> str:
    # JSON can hold half of an emoji, which SQLite and the tokenizers refuse.
    return text.encode(errors="replace").decode()


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def identifiers(text: str) -> list[str]:
    """Names from code, such as `maxClientCnxns` and `ecmult_gen`."""
    return _IDENTIFIER.findall(without_urls(text))


def identifier_parts(text: str) -> list[str]:
    """The words inside the text's identifiers: `maxClientCnxns` gives max, client, cnxns."""
    return [part.lower() for name in identifiers(text) for part in _PART.findall(name)]


def has_unspaced_script(text: str) -> bool:
    return bool(_UNSPACED_CHARACTER.search(text))


def spaced_out(text: str) -> str:
    """Makes each character of a script without spaces a word, so that a word of it is a phrase."""
    return _UNSPACED_CHARACTER.sub(r" \g<0> ", text)


def signed_names(text: str) -> list[str]:
    """The names that end in a sign, spelt in letters: `C#` gives csharp, and `g++` gplusplus."""
    found = _SIGNED_NAME.findall(without_urls(text))
    return [name.lower() + ("sharp" if sign == "#" else "plusplus") for name, sign in found]


def hidden_words(text: str) -> str:
    """What a keyword index must be given beside the text, since it splits only at signs and spaces.

    For nearly all English this is empty.
    """
    return " ".join(
        [*signed_names(text), *([spaced_out(text)] if has_unspaced_script(text) else [])]
    )


def unspaced_pairs(text: str) -> list[str]:
    """Each two neighbouring characters of a script without spaces. They stand in for its words."""
    runs = _UNSPACED_RUN.findall(text)
    return [run[at : at + 2] for run in runs for at in range(max(len(run) - 1, 1))]


def content_words(text: str) -> list[str]:
    found = words(without_urls(text)) + identifier_parts(text)
    return [word for word in found if word not in STOP_WORDS]


def keywords_of(text: str) -> list[str]:
    """The text's own words in order, each once, less the stop words."""
    return [word for word in dict.fromkeys(words(without_urls(text))) if word not in STOP_WORDS]


def stems(text: str) -> set[str]:
    """Crude, but enough to match "configured" with "configuration"."""
    return set(map(_stem, content_words(text)))


def stems_in_order(text: str) -> list[str]:
    return [_stem(word) for word in words(without_urls(text)) if word not in STOP_WORDS]


def say_the_same(one: str, other: str) -> bool:
    """Whether most of the shorter sentence's pairs of neighbouring words are in the other."""
    said = (words(one), words(other))
    first, second = (set(pairwise(own)) or {("", "".join(own))} for own in said)
    return len(first & second) >= _SHARED_PAIRS * min(len(first), len(second))


def without_urls(text: str) -> str:
    return _URL.sub("[URL]", text)


def _stem(word: str) -> str:
    return word[:_STEM] if word.isalpha() else word
