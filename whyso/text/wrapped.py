"""A paragraph of hard-wrapped plain text, in which only the wording tells prose from code.

Indentation says little, since people indent lists and whole proposals as well as programs.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from whyso.text.blocks import UNDERLINE, Block, is_title
from whyso.text.pasted import ends_encoded_lines, is_log_or_data, is_machine_line
from whyso.text.struck import tildes_marked

_BULLET = re.compile(r"(?:[-*+•]|\(?\d{1,2}[.)]|\(?[a-zA-Z]\)|\[\d{1,2}\]:?|\#\.)\s")
_RULE = re.compile(r"[-=~^*_#+|' ]{3,}$|```")
_COMMENT_START = re.compile(r"//|/\*|\#[ !\[]|\*/|>>>|\.\.\. {2}")
_COMMENT_OR_STRING = re.compile(r'\s(?://|\#\s|/\*).*|[(=]\s?"[^"]*"')
_FOUR_WORDS = re.compile(r"(?<!\S)[A-Za-z][a-z']*,?(?: [A-Za-z][a-z']*,?){3}(?![\w(])")
_STATEMENT = re.compile(
    r"""
      (?:async\ |pub\ )?(?:def|class|fn|impl|struct|enum|trait|let|match|use|mod)\b.*[:;{(,=]
    | (?:if|elif|else|for|while|with|try|except|finally|async)\b.*:$
    | (?:from\ [\w.]+\ )?import\ [\w.]+(?:$|,|\ as\ )
    | (?:return|raise|yield|await|assert)\ \S+$
    | [\w.\[\]*>-]+(?:,\ \w+)*\ ?[-+|:]?=\ ?\S
    | [\w.:!]+\(.*[),]$
    | @[\w.]+(?:$|\()
    | \w+(?:Error|Exception):
    | \S+:\d+:
    | .*(?:[{}]|[{})\]];|\ =>\ .*|\S\ {4,}\S.*)$
    """,
    re.VERBOSE,
)
_WRAPPED_AT = 50


def wrapped_blocks(paragraph: str) -> Iterator[Block]:
    """Each list item, or run of wrapped lines, is one block."""
    pieces: list[tuple[bool, list[str]]] = []  # whether it is code, and its lines
    written = list(filter(None, map(str.strip, paragraph.split("\n"))))
    if len(written) > 1 and UNDERLINE.fullmatch(written[1]) and is_title(written[0]):
        yield Block("heading", written.pop(0))
    for previous, line in pairwise(["", *written]):
        after_prose = bool(pieces) and not pieces[-1][0]
        if after_prose and _runs_on(pieces[-1][1], line):
            pieces[-1][1].append(line)
        else:
            pieces.append((_is_code(line) or ends_encoded_lines(previous, line), [line]))
    texts = [(is_code, " ".join(lines)) for is_code, lines in pieces]
    # Amid code, a scrap such as "break" is code too.
    if sum(is_code and not _RULE.match(text) for is_code, text in texts) * 2 >= len(texts):
        texts = [(is_code or not _has_words(text), text) for is_code, text in texts]
    for is_code, run in groupby(texts, key=lambda piece: piece[0]):
        if is_code:
            yield Block("code", "\n".join(text for _, text in run))
        else:
            yield from (Block("prose", tildes_marked(text)) for _, text in run)


def _runs_on(lines: list[str], line: str) -> bool:
    previous = lines[-1]
    was_full = len(previous) + len(line.partition(" ")[0]) >= _WRAPPED_AT
    mid_sentence = was_full and previous[-1] not in ".:!?"
    if (not line[0].isalpha() and _RULE.match(line)) or is_log_or_data(line):
        return False
    if _BULLET.match(line):
        # A dash in the middle of a sentence can fall at the start of a line.
        return mid_sentence and line[0] in "-+" and not _BULLET.match(lines[0])
    if mid_sentence and (len(lines) > 1 or _has_words(previous)):
        return True
    if _is_code(line):
        return False
    # Text that was wrapped twice has long and short lines by turns.
    wrapped_twice = len(lines) > 1 and len(lines[-2]) >= _WRAPPED_AT and previous[-1] not in ".:!?"
    return was_full or wrapped_twice or line[0].islower() or previous[-1] == ","


def _is_code(line: str) -> bool:
    if _COMMENT_START.match(line) or _RULE.match(line) or is_machine_line(line):
        return True
    if _has_words(line) or _BULLET.match(line):
        return False
    return bool(_STATEMENT.match(_COMMENT_OR_STRING.sub("", line[:200]).rstrip()))


def _has_words(text: str) -> bool:
    return text.count(" ") >= 3 and bool(_FOUR_WORDS.search(_COMMENT_OR_STRING.sub("", text)))
