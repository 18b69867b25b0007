"""Text that its author struck out. It can be searched, but is no part of any sentence.

A converter puts OPEN and CLOSE around such text, and `without_struck` takes it out of the prose.
"""

import re
from collections.abc import Iterable, Iterator

from whyso.text.blocks import Block, Kind

# Unicode sets these two aside for a program's own use, so no writer types them.
OPEN = "\ufde0"
CLOSE = "\ufde1"

_MARK = re.compile(f"([{OPEN}{CLOSE}])")
_TILDES = re.compile(r"(?<![^\s(])~~(?=[^\s~])([^~]+)(?<=\S)~~(?!~)")
_STROKE = "\u0336"  # draws a line through the character before it
_STROKED = re.compile(f"(?:.?{_STROKE} ?)+")
# Jira draws a line through the key of a resolved issue. That withdraws nothing.
_ISSUE_KEY = re.compile(rf"{OPEN}([A-Z][A-Z\d_]*-\d+){CLOSE}")
# Jira also takes the dashes of `a -> b -> c` for a strike.
_ARROWS = re.compile(f"{OPEN}(>[^{OPEN}{CLOSE}]*){CLOSE}")


def unmarked(text: str) -> str:
    return text.replace(OPEN, "").replace(CLOSE, "")


def tildes_marked(text: str) -> str:
    """People write `~~this~~` even where nothing draws it as Markdown."""
    return _TILDES.sub(rf"{OPEN}\1{CLOSE}", text) if "~~" in text else text


def without_struck(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each struck passage leaves its paragraph for a line of its own, between `~~` and `~~`.

    What remains of "We use ~~PNG~~ WebP" is then one sentence that can be quoted whole.
    """
    depth = 0
    for kind, text in blocks:
        if _STROKE in text:
            text = _STROKED.sub(lambda run: OPEN + run[0].replace(_STROKE, "") + CLOSE, text)
        if not depth and OPEN not in text and CLOSE not in text:
            yield Block(kind, text)
            continue
        pieces: list[tuple[bool, str]] = []  # whether it is struck, and its text
        text = _ARROWS.sub(r"-\1-", _ISSUE_KEY.sub(r"\1", text.replace(CLOSE + OPEN, "")))
        for piece in _MARK.split(text):
            if piece in (OPEN, CLOSE):
                depth = depth + 1 if piece == OPEN else max(depth - 1, 0)
            elif piece:
                pieces.append((depth > 0 and not piece.isspace(), piece))
        if kind in ("prose", "heading"):
            yield from _parted(pieces, kind)
        else:
            yield Block(kind, "".join(f"~~{p}~~" if is_struck else p for is_struck, p in pieces))


def _parted(pieces: list[tuple[bool, str]], kind: Kind) -> Iterator[Block]:
    struck = [Block("code", f"~~{piece.strip()}~~") for is_struck, piece in pieces if is_struck]
    kept = ""
    for piece in (piece for is_struck, piece in pieces if not is_struck):
        if kept.endswith(" ") and re.match(r" |[.,;:!?](?: |$)", piece):
            kept = kept[:-1]
        # Without a space, the words on the two sides of a struck passage would become one.
        kept += " " + piece if kept[-1:].isalnum() and piece[0].isalnum() else piece
    leading = int(bool(pieces) and pieces[0][0])
    yield from [*struck[:leading], Block(kind, kept.strip()), *struck[leading:]]
