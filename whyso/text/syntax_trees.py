"""The comments of the commonest languages, and the definitions that they stand by.

tree-sitter parses these about ten times as fast as Pygments lexes them, and knows what is defined.
"""

import pkgutil
import re
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from whyso.lazy import LOADING
from whyso.text.allowance import Allowance

_COMMENT = "(comment) @found"
_LINE_OR_BLOCK = "[(line_comment) (block_comment)] @found"
_DOCSTRING = "(expression_statement . (string) @found .)"
# By the function that gives its grammar: a language's suffixes, and the query for its comments.
_GRAMMARS = {
    "c:language": ("c h", _COMMENT),
    "cpp:language": ("cc cpp cxx hh hpp hxx", _COMMENT),
    "c_sharp:language": ("cs", "[(comment) (documentation_comment)] @found"),
    "go:language": ("go", _COMMENT),
    "java:language": ("java", _LINE_OR_BLOCK),
    "javascript:language": ("js jsx mjs cjs", _COMMENT),
    "python:language": ("py pyi", f"{_COMMENT} {_DOCSTRING}"),
    "rust:language": ("rs", _LINE_OR_BLOCK),
    "typescript:language_typescript": ("ts mts cts", _COMMENT),
    "typescript:language_tsx": ("tsx", _COMMENT),
}
_BY_SUFFIX = {f".{each}": name for name, (own, _) in _GRAMMARS.items() for each in own.split()}
_CPP_HEADER = re.compile(rb"\n(?:class |namespace |template ?<)")
# The parser cannot see through macros such as those of `LIB_API int run(char *) LIB_NONNULL(1);`.
_ATTRIBUTE_MACROS = re.compile(
    rb"\n(?:[A-Z][A-Z0-9]{1,30}+_[A-Z0-9_]{1,40}+ ){1,4}(?=\w++ [\w*])"
    rb"|\)(?: [A-Z][A-Z0-9]{1,30}+_[A-Z0-9_]{1,40}+(?:\(\d\))?){1,9}(?=;)"
)

# The grammars name their nodes alike, so these serve them all.
_DEFINES = re.compile(r"(?:declaration|definition|_item|_specifier|_spec|_def|enum_constant)$")
_HOLDS_STATEMENTS = re.compile(r"function|method|constructor|lambda|static_init")
_PASSED_OVER = re.compile(r"comment$|attribute_item|decorator")
_NO_OWN_NAME = ("package_declaration", "import_declaration", "namespace_definition")
_NAME_FIELDS = ("name", "declarator", "definition", "declaration", "left", "type")
_WRAPPERS = re.compile(r"(?:export|expression)_statement|declaration$|parenthesized_declarator")
_NAME = re.compile(r"[\w$~:#]{3,100}")
_MOST_NAMES = 2
_MOST_STEPS = 8
_DEEPEST = 60
_CHUNK = 4096  # bytes


class Piece(NamedTuple):
    """A comment, or one line of it. Lines count from 1."""

    first: int
    last: int
    text: str
    follows_code: bool  # on its first line
    is_docstring: bool
    definition: str  # such as `Log.append`; empty if it stands by none


def has_grammar(path: str) -> bool:
    return PurePosixPath(path).suffix.lower() in _BY_SUFFIX


def parsed_pieces(path: str, source: str) -> list[Piece]:
    data, suffix = source.encode(errors="replace"), PurePosixPath(path).suffix.lower()
    is_cpp = suffix == ".h" and _CPP_HEADER.search(data)
    language, query = _grammar(_BY_SUFFIX[".cpp" if is_cpp else suffix])
    is_c = _BY_SUFFIX[suffix] in ("c:language", "cpp:language")
    parsed = (
        _ATTRIBUTE_MACROS.sub(lambda found: found[0][:1].ljust(len(found[0])), data)
        if is_c
        else data
    )
    allowance = Allowance(len(data))
    root = _parsed(language, parsed, allowance)
    found = QueryCursor(query).captures(root).get("found", [])
    pieces: list[Piece] = []
    line, done = data.count(b"\n") + 1, len(data)
    # Finding a node's neighbour takes a pass over them all, so it is done once for each run.
    for node in sorted(found, key=lambda node: -node.start_byte):
        allowance.check()
        start, end = node.byte_range
        follows_code = bool(data[data.rfind(b"\n", 0, start) + 1 : start].strip())
        is_docstring = node.type == "string"
        if pieces and not (follows_code or is_docstring or data[end:done].strip()):
            definition = pieces[-1].definition
        else:
            definition = _definition(root, node, follows_code, is_docstring)
        line, done = line - data.count(b"\n", start, done), start
        text = data[start:end].decode(errors="replace").rstrip()
        last = line + text.count("\n")
        pieces.append(Piece(line, last, text, follows_code, is_docstring, definition))
    return pieces[::-1]


def _parsed(language: Language, data: bytes, allowance: Allowance) -> Node:
    """The parser is stopped by telling it that the file has ended."""
    tree = Parser(language).parse(
        lambda at, _: b"" if allowance.is_spent else data[at : at + _CHUNK]
    )
    allowance.check()
    return tree.root_node


@cache
def _grammar(name: str) -> tuple[Language, Query]:
    with LOADING:
        language = Language(pkgutil.resolve_name(f"tree_sitter_{name}")())
    return language, Query(language, _GRAMMARS[name][1])


def _definition(root: Node, comment: Node, follows_code: bool, is_docstring: bool) -> str:
    """What it is in, and then what it is above or beside, unless that is only a local name."""
    names: list[str] = []
    around = root
    for _ in range(_DEEPEST):
        inner = around.child_with_descendant(comment)
        if inner is None or inner == comment:
            break
        around = inner
        is_named = _DEFINES.search(around.type) or around.type == "variable_declarator"
        if is_named and (name := _name(around)) and name not in names:
            names.append(name)
        if _HOLDS_STATEMENTS.search(around.type):
            return ".".join(names[-_MOST_NAMES:])
    if not is_docstring:
        beside = comment.prev_named_sibling if follows_code else _below(comment)
        names += filter(None, [_name(beside)] if beside else [])
    return ".".join(names[-_MOST_NAMES:])


def _below(comment: Node) -> Node | None:
    below = comment.next_named_sibling
    for _ in range(_MOST_STEPS):
        if below is None or not _PASSED_OVER.search(below.type):
            return below
        below = below.next_named_sibling
    return None


def _name(node: Node | None) -> str:
    if node is None or node.type in _NO_OWN_NAME:
        return ""
    if not (_DEFINES.search(node.type) or _WRAPPERS.search(node.type) or "declarator" in node.type):
        return ""
    for _ in range(_MOST_STEPS):
        if node.type.endswith("identifier") or node.type == "destructor_name":
            text = (node.text or b"").decode(errors="replace")
            return text if _NAME.fullmatch(text) else ""
        inner = next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None)
        if inner is None and _WRAPPERS.search(node.type) and node.named_child_count:
            inner = node.named_children[-1]
        if inner is None:
            break
        node = inner
    return ""
