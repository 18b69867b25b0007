"""No regular expression in the package can be made slow by the text that it is given."""

import ast
import re
import sys
from pathlib import Path

import pytest
from backtracking import runaway_text

import whyso

PACKAGE = Path(whyso.__file__).parent
ANCHORED = {"match", "fullmatch"}
FUNCTIONS = {"compile", "search", "findall", "finditer", "sub", "subn", "split", *ANCHORED}
UNKNOWN = "7"


@pytest.fixture(autouse=True)
def room_to_recurse():
    """The step counter goes a few calls deeper for each character that it matches."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(100_000)
    yield
    sys.setrecursionlimit(limit)


def text_of(node, constants):
    """The string that an expression makes. A digit stands for what is known only at run time."""
    match node:
        case ast.Constant(value=value):
            return value.decode("latin-1") if isinstance(value, bytes) else str(value)
        case ast.JoinedStr(values=parts):
            return "".join(text_of(part, constants) for part in parts)
        case ast.BinOp(left=left, op=ast.Add(), right=right):
            return text_of(left, constants) + text_of(right, constants)
        case ast.FormattedValue(value=value) | ast.Attribute(value=value, attr="pattern"):
            return text_of(value, constants)
        case ast.Call(func=ast.Attribute(attr="compile"), args=[pattern, *_]):
            return text_of(pattern, constants)
        case ast.Name(id=name) if name in constants:
            return text_of(constants[name], constants)
    return UNKNOWN


def choices_of(node, constants):
    """The patterns that an expression stands for. There are several if it draws on a table."""
    match node:
        case ast.Name(id=name) if name in constants:
            return choices_of(constants[name], constants)
        case ast.Subscript(value=table) | ast.Call(func=ast.Attribute(value=table, attr="items")):
            return choices_of(table, constants)
        case ast.Starred(value=ast.GeneratorExp(elt=row)):
            return choices_of(row, constants)
        case ast.Dict(values=rows) | ast.Tuple(elts=rows) | ast.List(elts=rows):
            return [text for row in rows for text in choices_of(row, constants)]
    return [text_of(node, constants)]


def patterns_in(source, whole_package):
    """Each pattern's line, text and flags, and whether it is tried only at a text's start."""
    tree = ast.parse(source)
    constants = {ast.unparse(n.targets[0]): n.value for n in tree.body if isinstance(n, ast.Assign)}
    names = {value: name for name, value in constants.items()}
    tables = {}  # what each comprehension's variable runs through
    # The walk meets a comprehension before the calls inside it.
    for node in ast.walk(tree):
        match node:
            case ast.GeneratorExp() | ast.ListComp() | ast.DictComp() | ast.SetComp():
                target, table = node.generators[0].target, node.generators[0].iter
                variable = ast.unparse(target).strip("()").split(", ")[-1]
                tables[variable] = table
            case ast.Call(func=ast.Attribute(value=ast.Name(id="re"), attr=use)) if (
                use in FUNCTIONS
            ):
                uses = {use}
                if name := names.get(node):
                    users = source if name.startswith("_") else whole_package
                    uses = set(re.findall(rf"{name}(?<!\w{name})\b(?! =|,|\n)\.?(\w*)", users))
                options = " ".join(map(ast.unparse, [*node.args[1:], *node.keywords]))
                flags = sum({getattr(re, flag) for flag in re.findall(r"\bre\.([A-Z]+)", options)})
                anchored = bool(uses) and uses <= ANCHORED
                table = tables.get(ast.unparse(node.args[0]), node.args[0])
                for text in choices_of(table, constants):
                    yield node.lineno, text, flags, anchored


def test_no_pattern_in_the_package_runs_away():
    sources = {path: path.read_text(encoding="utf-8") for path in sorted(PACKAGE.rglob("*.py"))}
    whole_package = "\n".join(sources.values())
    found = [
        (f"{path.relative_to(PACKAGE)}:{line}", pattern)
        for path, source in sources.items()
        if "\nimport re\n" in source
        for line, *pattern in patterns_in(source, whole_package)
    ]
    assert len(found) > 200
    unread = [place for place, pattern in found if pattern[0] == UNKNOWN]
    assert not unread, "Write these patterns as constants, so that they can be checked"
    slow = [
        f"{place} on {text[0]!r} and then many {text[1]!r}"
        for place, pattern in found
        if (text := runaway_text(*pattern))
    ]
    assert not slow, "Bound a repeat, or say what may not precede it:\n" + "\n".join(slow)


@pytest.mark.parametrize(
    ("pattern", "anchored", "runs_away"),
    [
        (r"(a+)+b", True, True),
        (r"(?:a|a)*$", True, True),
        (r"at \w+\(.*\)\S*$", True, True),
        (r"\s*,", False, True),
        (r"\s*,", True, False),
        (r"<!--.*?-->", False, True),
        (r"(?m)^\s*x", False, True),
        (r"\w+@", False, True),
        (r"\b\w+@", False, False),
        (r"\w{1,64}@", False, False),
        (r"\w+", False, False),
        (r"\[[^\[\]]+\]", False, False),
    ],
)
def test_the_check_tells_slow_patterns_from_linear_ones(pattern, anchored, runs_away):
    assert bool(runaway_text(pattern, anchored=anchored)) == runs_away
