"""Finds the functions in Java and Python source, and splits code into tokens."""

import ast
import io
import re
import tokenize
import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pygments.lexers.jvm import JavaLexer
from pygments.token import Comment, String

# A function's first line and the line after its last, counted from 0.
Lines = tuple[int, int]

_WORD_OR_SIGN = re.compile(r"\w+|\S")
_NOT_IN_A_METHODS_HEADER = {"class", "interface", "enum", "new", "="}
_INDENT, _DEDENT, _END_OF_STATEMENT, _BROKEN = "<indent>", "<dedent>", "<end>", "<broken>"


class Token(NamedTuple):
    text: str
    line: int
    is_comment: bool = False


class Language(NamedTuple):
    name: str
    # Space is no token, except inside a string and where it gives a Python block its shape.
    tokens: Callable[[str], list[Token]]
    # Methods count as functions. A function inside another is only a part of that one.
    functions: Callable[[str], list[Lines]]

    def code(self, source: str) -> list[str]:
        """The tokens that are not comments."""
        return [token.text for token in self.tokens(source) if not token.is_comment]


def _java_tokens(source: str) -> list[Token]:
    line_ends = [match.start() for match in re.finditer("\n", source)]
    tokens = []
    for start, kind, text in JavaLexer().get_tokens_unprocessed(source + "\n"):
        line = bisect_left(line_ends, start)
        if kind in String:
            # The mark keeps a brace in a string from being taken for one in the code.
            tokens.append(Token(f'"{text}', line))
        else:
            tokens += [Token(part, line, kind in Comment) for part in _WORD_OR_SIGN.findall(text)]
    return tokens


def _java_functions(source: str) -> list[Lines]:
    found: list[Lines] = []
    header: list[Token] = []  # the declaration so far, without what stands in its parentheses
    tokens = (token for token in _java_tokens(source) if not token.is_comment)
    for token in tokens:
        if token.text == "(":
            header.append(_closing(tokens, token, ")"))
        elif token.text == "{" and _declares_a_method([each.text for each in header]):
            found.append((header[0].line, _closing(tokens, token, "}").line + 1))
            header = []
        elif token.text in ("{", "}", ";"):
            header = []
        else:
            header.append(token)
    return found


def _closing(tokens: Iterator[Token], opening: Token, closing: str) -> Token:
    """Reads on to the bracket that closes `opening`, or to the end of the source."""
    depth, token = 1, opening
    for token in tokens:
        depth += (token.text == opening.text) - (token.text == closing)
        if not depth:
            break
    return token


def _declares_a_method(header: list[str]) -> bool:
    signature = header[: header.index("throws")] if "throws" in header else header
    if len(signature) < 2 or signature[-1] != ")" or _NOT_IN_A_METHODS_HEADER & set(signature):
        return False
    is_statement = signature[-2] in ("if", "for", "while", "switch", "catch", "try", "synchronized")
    # Here "record" is a keyword only before a name, since a method may itself be called so.
    return not is_statement and "record" not in signature[:-2]


def _python_tokens(source: str) -> list[Token]:
    shapes = {
        tokenize.INDENT: _INDENT,
        tokenize.DEDENT: _DEDENT,
        tokenize.NEWLINE: _END_OF_STATEMENT,
    }
    tokens = []
    try:
        for each in tokenize.generate_tokens(io.StringIO(source).readline):
            line = each.start[0] - 1
            if each.type == tokenize.COMMENT:
                tokens += [Token(part, line, True) for part in _WORD_OR_SIGN.findall(each.string)]
            elif each.type not in (tokenize.NL, tokenize.ENDMARKER):
                tokens.append(Token(shapes.get(each.type, each.string), line))
    except (tokenize.TokenError, SyntaxError):
        tokens.append(Token(_BROKEN, source.count("\n")))
    # A method is the same whether or not it is indented as in its class.
    first = next((token for token in tokens if not token.is_comment), None)
    if first and first.text == _INDENT:
        tokens.remove(first)
    while tokens and tokens[-1].text == _DEDENT:
        tokens.pop()
    return tokens


def _python_functions(source: str) -> list[Lines]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Old code has invalid escapes.
            return list(_functions_under(ast.parse(source)))
    except (SyntaxError, ValueError):  # It may be Python 2.
        return []


def _functions_under(node: ast.AST) -> Iterator[Lines]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            first = min([child.lineno, *(decorator.lineno for decorator in child.decorator_list)])
            yield first - 1, child.end_lineno or child.lineno
        elif not isinstance(child, ast.expr):
            yield from _functions_under(child)


LANGUAGES = {
    ".java": Language("java", _java_tokens, _java_functions),
    ".py": Language("python", _python_tokens, _python_functions),
}
