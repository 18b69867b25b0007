"""What a commit's message says of the threads that it names.

Only the forms that forges and merge scripts go by say that a change went in. The rest are mentions.
"""

import re
from collections.abc import Iterator

from whyso.records import Link, LinkKind
from whyso.retrieval.sources.names import COMMIT_KEY, names_in
from whyso.text.pasted import is_numbered_frame

_NAME = "\0"  # stands for each earlier name in the line
_LIST = rf"(?:{_NAME}\]?(?:,|, and| and| &|/|\+)? ?\[?){{0,20}}$"
# These are matched against all that stands before a name.
_LEADS = re.compile(rf"(?:\w{{1,12}}(?:\(|: ))?\[?(?:(?:issue|bug) )?{_LIST}", re.IGNORECASE)
_TRAILER = re.compile(rf"(?:issue|jira|ticket|bug|resolves|fixes): *+{_LIST}", re.IGNORECASE)
_MERGES = re.compile(
    r"(?:(?:auto |rollup )?merged? (?:of |pull request |PR )?|see merge request "
    r"|(?:PR|PR-URL|pull[ -]request(?: resolved)?|merge-request|reviewed-on|github-pull): *)$",
    re.IGNORECASE,
)
# These are searched for in the clause that ends at a name.
_CLOSES = re.compile(
    rf"\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|implement(?:s|ed)?):? "
    rf"(?:(?:issue|bug|ticket) )?{_LIST}",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(?:not|never|no|part(?:ial)?(?:ly)?|may|might|could|would|will|to|if|until|which)\b|n't\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.;!?] ")

_UNDOES = r"(?:revert(?:s|ed|ing)?|back(?:s|ed|ing)? ?out|roll(?:s|ed|ing)? ?back)"
_UNDOING = re.compile(rf"\b{_UNDOES}\b", re.IGNORECASE)
# A thread is undone as a whole by `Revert "KEY-1: …"`, but not by `Revert a line of KEY-1`.
_UNDOES_ALL = re.compile(
    rf"(?:^|[:.\]] ){_UNDOES}:? (?:r?\d+: )?(?:PR |pull request )?"
    rf"(?:{_LIST}|\"(?!{_UNDOES})[^\"]*+$)",
    re.IGNORECASE,
)
_REVERTED_COMMIT = re.compile(r"^This reverts commit\s([0-9a-f]{7,64})\b", re.MULTILINE)
_REVERTED_PULL = re.compile(r"Reverts $")  # as GitHub's button words it
_LONGEST_LINE = 1000
_MOST_LINKS = 50


def links_of(message: str) -> tuple[Link, ...]:
    """`merges` names the pull request that the commit is, and `fixes` a thread that it settles."""
    subject, *body = (line.strip()[:_LONGEST_LINE] for line in message.split("\n"))
    body = [line for line in body if not is_numbered_frame(line)]
    found = [*_in_subject(subject), *(link for line in body for link in _in_body(line))]
    found += [("reverts", hash[:COMMIT_KEY]) for hash in _REVERTED_COMMIT.findall(message)]
    # A revert often repeats the message of what it undoes, "Fixes #12" and all.
    undone = {name for kind, name in found if kind == "reverts"}
    own = {name for kind, name in _in_subject(subject) if kind != "mentions"}
    kinds: dict[str, LinkKind] = {}
    for kind, name in found:
        if name in undone or (kind == "fixes" and undone and name not in own):
            kind = "reverts" if name in undone else "mentions"
        if kinds.get(name, "mentions") == "mentions" or kind == "merges":
            kinds[name] = kind
    return tuple(Link(kind=kind, key=name) for name, kind in kinds.items())[:_MOST_LINKS]


def _in_subject(subject: str) -> Iterator[tuple[LinkKind, str]]:
    for before, name, after in _around_names(subject):
        is_last = before.endswith(("(", "[")) and after.rstrip(".") in (")", "]")
        if _UNDOES_ALL.search(before):
            yield "reverts" if '"' not in before or _is_own(name, subject) else "mentions", name
        elif _MERGES.match(before) or (is_last and "#" in name):
            yield "merges", name
        elif _UNDOING.search(before) or (_UNDOING.match(after, 2) and _is_only_name(after)):
            # "KEY-1. Revert the patch" may do what KEY-1 asks for, or take its change out again.
            yield "mentions", name
        elif is_last or _LEADS.match(before) or _closes(before):
            yield "fixes", name
        else:
            yield "mentions", name


def _in_body(line: str) -> Iterator[tuple[LinkKind, str]]:
    for before, name, after in _around_names(line):
        if _REVERTED_PULL.match(before) and not after.strip("."):
            yield "reverts", name
        elif _MERGES.match(before) or (before == "Closes " and after.startswith(" from ")):
            yield "merges", name
        else:
            yield "fixes" if _TRAILER.match(before) or _closes(before) else "mentions", name


def _around_names(line: str) -> Iterator[tuple[str, str, str]]:
    before, done = "", 0
    for start, end, name in names_in(line):
        before += line[done:start]
        yield before, name, line[end:]
        before, done = before + _NAME, end


def _is_own(name: str, subject: str) -> bool:
    """Whether the subject that a revert quotes did more than mention the thread."""
    quoted = subject.split('"')[1]
    return any(each == name and kind != "mentions" for kind, each in _in_subject(quoted))


def _is_only_name(rest: str) -> bool:
    return next(names_in(rest), None) is None


def _closes(before: str) -> bool:
    clause = _CLAUSE_END.split(before)[-1]
    closing = _CLOSES.search(clause)
    return bool(closing and not _HEDGE.search(clause, 0, closing.start()))
