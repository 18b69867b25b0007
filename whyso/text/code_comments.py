"""The comments of a source file, as a parser or a lexer finds them, and what each is about."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from pygments.lexers import find_lexer_class_for_filename, get_lexer_for_filename
from pygments.token import Comment, Name, String

from whyso.text.allowance import Allowance
from whyso.text.syntax_trees import Piece, has_grammar, parsed_pieces

_REACH = 8  # the most lines below a comment that it is taken to be about
_TOKENS_A_CHECK = 16
# Lexers class these as comments, though they are code.
_DIRECTIVES = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
_OPENING_MARK = re.compile(
    r"""/\*[*!]*<?|//[/!]*<?|<!--|\(\*|\{-|--|[*#;%]+|[rRuU]?["']{3}|dnl\b|(?i:@?rem\b)|"""
)
_CLOSING_MARKS = ("*/", "-->", "*)", "-}", '"""', "'''")
_LICENCE = re.compile(r"copyright|spdx-|licen[cs]ed (?:under|to)\b|public licen[cs]e\b")
# The paragraphs of a licence. A header may go on to say what the file is for.
_LEGAL = re.compile(
    r"copyright|licen[cs]|warrant|redistribut|permission|liab[il]|rights|patent|free software"
    r"|spdx-|disclaimer|this (?:file|program) is part of|\(c\)"
)


class CodeComment(NamedTuple):
    line: int  # where it starts
    about: range  # its own lines, and those that it explains
    text: str  # without its marks
    definition: str = ""  # the function, class or constant that it stands by


def is_source(path: str) -> bool:
    """Whether the file's name shows a language whose comments can be found."""
    return has_grammar(path) or _has_lexer(PurePosixPath(path).name)


def comments_in(path: str, source: str) -> list[CodeComment]:
    """All of them but the licence. Raises TangledCodeError rather than take very long."""
    if not is_source(path):
        return []
    # A lexer would take a lone carriage return for a line break, and git does not.
    source = source.replace("\r", "" if "\n" in source else "\n")
    pieces = (parsed_pieces if has_grammar(path) else _lexed)(path, source)
    lines, found = source.split("\n"), list(_joined(pieces))
    starts = {each.first for each in found if not each.follows_code}
    comments = []
    for first, last, text, follows_code, is_docstring, definition in found:
        end = last
        # A comment on lines of its own is about the code up to the next blank line or comment.
        while not follows_code and end < min(last + _REACH, len(lines)):
            if not lines[end].strip() or end + 1 in starts:
                break
            end += 1
        if text := without_licence(_without_marks(text)):
            about = range(first - is_docstring, end + 1)
            comments.append(CodeComment(first, about, text, definition))
    return comments


def comments_on(numbers: Collection[int], path: str, source: str) -> list[CodeComment]:
    """The comments that are about any of these lines."""
    found = comments_in(path, source)
    return [comment for comment in found if any(number in numbers for number in comment.about)]


@lru_cache(maxsize=4096)
def _has_lexer(name: str) -> bool:
    return find_lexer_class_for_filename(name) is not None


def _lexed(path: str, source: str) -> list[Piece]:
    """A lexer knows no nesting, so an indented comment is taken to be in the last definition."""
    lexer = get_lexer_for_filename(path, source, stripnl=False)
    pieces: list[Piece] = []
    line, line_of_code, defined, is_indented = 1, 0, "", False
    allowance = Allowance(len(source))
    for count, (kind, text) in enumerate(lexer.get_tokens(source)):
        if not count % _TOKENS_A_CHECK:
            allowance.check()
        last = line + text.rstrip().count("\n")
        if kind in String.Doc or (kind in Comment and kind not in _DIRECTIVES):
            is_docstring = kind in String.Doc and line_of_code == line - 1
            within = defined if is_indented or text[0] in " \t" or line_of_code == line else ""
            text = text.rstrip(" \t")
            pieces.append(Piece(line, last, text, line_of_code == line, is_docstring, within))
        elif text.strip():
            line_of_code = last
            if kind in (Name.Function, Name.Class):
                defined = text.strip()
                if pieces and pieces[-1].last == line - 1:
                    pieces[-1] = pieces[-1]._replace(definition=defined)
        line += text.count("\n")
        is_indented = text.endswith((" ", "\t"))
    return pieces


def _joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """A lexer may give a comment in several tokens, and each `//` line comes as one of its own."""
    run: list[Piece] = []
    texts: list[str] = []

    def whole() -> Piece:
        return run[0]._replace(
            last=run[-1].last, text="".join(texts), definition=run[-1].definition
        )

    for piece in pieces:
        gap = piece.first - run[-1].last if run else 0
        if run and (gap > 1 or (gap == 1 and (piece.follows_code or run[0].follows_code))):
            yield whole()
            run, texts = [], []
        elif run:
            texts.append("" if texts[-1].endswith("\n") else "\n" if gap else " ")
        run.append(piece)
        texts.append(piece.text)
    if run:
        yield whole()


def _without_marks(comment: str) -> str:
    lines = []
    for line in map(str.strip, comment.split("\n")):
        if line.endswith(_CLOSING_MARKS):
            line = line.removesuffix(next(filter(line.endswith, _CLOSING_MARKS)))
        lines.append(_OPENING_MARK.sub("", line, count=1).strip())
    return "\n".join(lines).strip()


def without_licence(text: str) -> str:
    if not _LICENCE.search(text.lower()):
        return text
    return "\n\n".join(each for each in text.split("\n\n") if not _LEGAL.search(each.lower()))
