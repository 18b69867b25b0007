"""Bytes into text. chardet names the encoding."""

from functools import partial
from itertools import islice
from typing import IO, NamedTuple

import chardet
from chardet.registry import lookup_encoding

from whyso.records import Notice

# All but the last show in a file's structure. Given another old encoding too, such as Big5 or
# Windows-1254, chardet would go by how often letters occur, and misread some Windows-1252 files.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("iso-2022-jp", "cp1252"),
)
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
    found = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        include_encodings=("ascii", "utf-8", str(stated)) if is_stated else _ENCODINGS,
    )
    name = found["encoding"] and lookup_encoding(found["encoding"])
    # chardet names no encoding for bytes that are not text. Any other bytes fit Windows-1252.
    is_sure = is_stated or name not in (None, "cp1252") or content.isascii()
    return Encoding(found["encoding"] or "utf-8", is_sure)


def decoded(content: bytes) -> str:
    return content.decode(encoding_of(content).name, errors="replace")


def sample_of(stream: IO[bytes]) -> bytes:
    """The part of a file of any size that chardet is shown: its start, and what is not ASCII."""
    stream.seek(0)
    blocks = iter(partial(stream.read, _BLOCK_BYTES), b"")
    start = next(blocks, b"")
    return start + b"".join(islice((each for each in blocks if not each.isascii()), _SAMPLE_BLOCKS))
