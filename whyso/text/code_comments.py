"""The comments of a source file, as a lexer finds them, and the lines that each is about."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, String
from pygments.util import ClassNotFound

_REACH = 8  # the most lines below a comment that it is taken to be about
# Lexers class these as comments, though they are code.
_DIRECTIVES = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
_OPENING_MARK = re.compile(r"""^(?:/\*[*!]*|//[/!]*|<!--|\(\*|\{-|--|[*#;%]+|[rRuU]?["']{3})""")
_CLOSING_MARKS = ("*/", "-->", "*)", "-}", '"""', "'''")
_LICENCE = re.compile(r"(?i)\bcopyright\b|SPDX-|\blicen[cs]ed (?:under|to)\b|\bpublic licen[cs]e\b")


class CodeComment(NamedTuple):
    line: int  # where it starts
    about: range  # its own lines, and those that it explains
    text: str  # without its marks


class _Found(NamedTuple):
    first: int
    last: int
    text: str
    follows_code: bool  # on its first line
    is_docstring: bool


def comments_on(numbers: Collection[int], path: str, source: str) -> list[CodeComment]:
    """The comments that are about any of these lines. A licence header is about none."""
    lines, found = source.split("\n"), list(_joined(_lexed(path, source)))
    starts = {each.first for each in found if not each.follows_code}
    comments = []
    for first, last, text, follows_code, is_docstring in found:
        end = last
        # A comment on lines of its own is about the code up to the next blank line or comment.
        while not follows_code and end < min(last + _REACH, len(lines)):
            if not lines[end].strip() or end + 1 in starts:
                break
            end += 1
        about = range(first - is_docstring, end + 1)
        if any(number in numbers for number in about) and not _LICENCE.search(text):
            comments.append(CodeComment(first, about, _without_marks(text)))
    return [comment for comment in comments if comment.text]


def _lexed(path: str, source: str) -> Iterator[_Found]:
    try:
        lexer = get_lexer_for_filename(path, source, stripnl=False)
    except ClassNotFound:
        return
    line, line_of_code = 1, 0
    # The lexer would take a lone carriage return for a line break, and git does not.
    for kind, text in lexer.get_tokens(source.replace("\r", "")):
        last = line + text.rstrip().count("\n")
        if kind in String.Doc or (kind in Comment and kind not in _DIRECTIVES):
            is_docstring = kind in String.Doc and line_of_code == line - 1
            yield _Found(line, last, text.rstrip(" \t"), line_of_code == line, is_docstring)
        elif text.strip():
            line_of_code = last
        line += text.count("\n")


def _joined(pieces: Iterator[_Found]) -> Iterator[_Found]:
    """A lexer may give a comment in several tokens, and gives each `//` line as one of its own."""
    run: list[_Found] = []
    texts: list[str] = []
    for piece in pieces:
        gap = piece.first - run[-1].last if run else 0
        if run and (gap > 1 or (gap == 1 and (piece.follows_code or run[0].follows_code))):
            yield run[0]._replace(last=run[-1].last, text="".join(texts))
            run, texts = [], []
        elif run:
            texts.append("" if texts[-1].endswith("\n") else "\n" if gap else " ")
        run.append(piece)
        texts.append(piece.text)
    if run:
        yield run[0]._replace(last=run[-1].last, text="".join(texts))


def _without_marks(comment: str) -> str:
    lines = []
    for line in map(str.strip, comment.split("\n")):
        mark = next((mark for mark in _CLOSING_MARKS if line.endswith(mark)), "")
        lines.append(_OPENING_MARK.sub("", line.removesuffix(mark)).strip())
    return "\n".join(lines).strip()
