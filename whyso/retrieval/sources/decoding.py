"""Bytes into text. chardet names the encoding."""

from functools import partial
from itertools import islice
from typing import IO, NamedTuple

import chardet
from chardet.registry import lookup_encoding

from whyso.records import Notice

# These show in a file's structure.
_CERTAIN = (
    "ascii",
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "iso-2022-jp",
)
# These can only be guessed at, from how often letters occur.
_GUESSED = ("cp1252", "cp1250", "cp1251", "cp932", "euc-jp", "cp949", "gb18030", "big5")
_BLOCK_BYTES, _SAMPLE_BLOCKS = 16_384, 16


class Encoding(NamedTuple):
    name: str
    is_sure: bool

    def doubt(self, where: str) -> Notice:
        return Notice(
            code="encoding_in_doubt",
            text=f"{where} is not valid UTF-8, so its encoding is in doubt. It was read as "
            f"{self.name}; if its letters look wrong, save it as UTF-8 and add it again",
        )


def encoding_of(content: bytes, declared: str | None = None) -> Encoding:
    """`declared` is the charset that a mail states. Those of ASCII and UTF-8 are often untrue."""
    stated = lookup_encoding(declared) if declared else None
    is_stated = stated not in (None, "ascii", "utf-8")
    fitting = chardet.detect_all(
        content,
        ignore_threshold=True,
        max_bytes=len(content) + 1,
        include_encodings=("ascii", "utf-8", str(stated)) if is_stated else _CERTAIN + _GUESSED,
    )
    # chardet names no encoding for bytes that are not text.
    names = [lookup_encoding(each["encoding"]) for each in fitting if each["encoding"]]
    if names and (is_stated or names[0] in map(lookup_encoding, _CERTAIN)):
        return Encoding(str(names[0]), is_sure=True)
    # A guess from a few letters is often wrong, so the commonest encoding wins wherever it fits.
    guess = "cp1252" if "cp1252" in names else next(filter(None, names), "utf-8")
    return Encoding(guess, is_sure=content.isascii())


def decoded(content: bytes) -> str:
    return content.decode(encoding_of(content).name, errors="replace")


def sample_of(stream: IO[bytes]) -> bytes:
    """The part of a file of any size that chardet is shown: its start, and what is not ASCII."""
    stream.seek(0)
    blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
    start = next(blocks, b"")
    return start + b"".join(islice((each for each in blocks if not each.isascii()), _SAMPLE_BLOCKS))
