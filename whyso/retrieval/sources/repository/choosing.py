"""Which of a repository's files its own people wrote, and whether each is code or a document."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from whyso.records import Markup
from whyso.text.code_comments import is_source

ATTRIBUTES = ".gitattributes"

_NOT_OWN = re.compile(
    r"(?:^|/)(?:_?vendor(?:ed)?|(?:third|3rd)[-_]?party|node_modules|bower_components|externals?"
    r"|site-packages|\.?venv|Pods|\.yarn|_{0,2}generated_{0,2}|dist|testdata|fixtures"
    r"|__snapshots__|ISSUE_TEMPLATE|PULL_REQUEST_TEMPLATE|licenses)/"
    r"|[.-]min\.(?:js|css)$|_pb2(?:_grpc)?\.pyi?$|\.(?:pb|generated|designer)\.\w+$"
    r"|[.-]lock(?:\.(?:ya?ml|hcl|toml))?$"
    r"|(?:^|/)(?:gradlew|mvnw|configure|ltmain\.sh|aclocal\.m4|Makefile\.in|ax_\w+\.m4"
    r"|doxygen\.cfg|jquery[\w.-]*\.js)(?:\.bat|\.cmd)?$",
    re.IGNORECASE,
)
_BOILERPLATE = re.compile(
    r"licen[cs]e|copying|^(?:notice|authors|contributors|code.of.conduct)"
    r"|^(?:requirements|constraints).*\.txt$|_template\b",
    re.IGNORECASE,
)
_MARKUPS = {".md": "markdown", ".markdown": "markdown", ".mdx": "markdown", ".rst": "rst"}
# Other files of plain text are mostly data.
_PLAIN_DOCUMENT = re.compile(
    r"(?:^|/)(?:(?:doc(?:s|umentation)?|designs?|rfcs?|peps?|specs?|proposals|adrs?|notes)"
    r"/.*\.txt|(?:readme|design|hacking|architecture|notes|faq|rationale|internals)(?:\.txt)?"
    r"|(?:rfc|pep|draft|design)[-_\d][^/]*\.txt)$",
    re.IGNORECASE,
)
# A lexer exists for each of these, but they hold data, and no one's reasoning.
_DATA = {".txt", ".json", ".jsonl", ".csv", ".svg", ".html", ".po", ".pot", ".diff", ".patch"}
_GENERATED = re.compile(
    r"@generated|do not edit"
    r"|\b(?:auto-?|automatically |code |machine[ -])generated (?:by|from|with)"
    r"|\bthis (?:file|code) (?:is|was|has been) (?:auto-?|automatically )?generated"
    r"|^\W{1,6}(?:auto-?)?generated (?:by|from|file)\b",
    re.MULTILINE,
)
_HEADER = 1500  # characters
_MINIFIED = 500  # characters a line, on average
_NOT_WRITTEN_HERE = re.compile(r"([-!]?)linguist-(?:generated|vendored)(=false)?(?:=true)?")


class Chooser:
    """`attributes` has the text of each `.gitattributes`, by its path."""

    def __init__(self, attributes: Mapping[str, str]) -> None:
        outermost_first = sorted(attributes, key=lambda path: path.count("/"))
        self._marked = [
            (path.removesuffix(ATTRIBUTES), _marked_in(attributes[path]))
            for path in outermost_first
        ]

    def markup_of(self, path: str) -> Markup | None:
        """A document's markup, "comment" for code, and None for a file that is not read."""
        is_foreign = bool(_NOT_OWN.search(path))
        for folder, spec in self._marked:
            if path.startswith(folder):
                marked = spec.check_file(path.removeprefix(folder)).include
                is_foreign = is_foreign if marked is None else marked
        return None if is_foreign else markup_by_name(path)


def markup_by_name(path: str) -> Markup | None:
    file = PurePosixPath(path)
    if file.name == "CMakeLists.txt":
        return "comment"
    if markup := _MARKUPS.get(file.suffix.lower()) or (_PLAIN_DOCUMENT.search(path) and "rst"):
        return None if _BOILERPLATE.search(file.name) and not file.name[0].isdigit() else markup
    return "comment" if file.suffix.lower() not in _DATA and is_source(path) else None


def is_generated(text: str, markup: Markup) -> bool:
    """A document may well talk of generated files, so only a comment in it counts."""
    header = text[:_HEADER].lower()
    if markup != "comment":
        header = "\n".join(line for line in header.split("\n") if line.startswith(("<!--", ".. ")))
    elif len(text) > _MINIFIED * (text.count("\n") + 1):
        return True
    return ("generated" in header or "edit" in header) and bool(_GENERATED.search(header))


def _marked_in(attributes: str) -> GitIgnoreSpec:
    """The files that are marked as GitHub's Linguist has it. A mark may also be taken off."""
    patterns = []
    for pattern, *marks in filter(None, map(str.split, attributes.splitlines())):
        for mark in filter(None, map(_NOT_WRITTEN_HERE.fullmatch, marks)):
            if not pattern.startswith(("#", "!")) and "\\" not in pattern:
                patterns.append(("!" if mark[1] or mark[2] else "") + pattern)
    return GitIgnoreSpec.from_lines(patterns)
