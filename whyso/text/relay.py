"""GitHub and Review Board comments that a bot copied into Jira: who wrote them, and what."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from whyso.text.blocks import Block
from whyso.text.markdown import markdown_blocks

_OLD_HEADER = re.compile(
    r"\s*Git[Hh]ub user (?P<author>\S+) (?:commented on|(?:re)?opened a pull request)[^\n]*\n"
    r"\s*https?://\S+"
)
_NEW_HEADER = re.compile(
    r"\s*(?P<author>\S+) (?:commented on|opened a new pull request)[^\n]*\n+URL: \S+"
)
_DIFF = re.compile(
    r"\s*--- Diff: (?P<old>\S+) ---.*?--- End diff --"
    r"|\s*#{10}\s+(?:File path: )?(?P<new>[^\s:]++).*?Review [Cc]omment:",
    re.DOTALL,
)
_FOOTER = re.compile(
    r"^(?:You can merge this pull request into a Git repository"
    r"|-{3,}\s+(?:This is an automated message|If your project is set up for it))",
    re.MULTILINE,
)
_REVIEW_MAIL = re.compile(r"This is an automatically generated e-mail.{0,500}?-{20}\n", re.DOTALL)
_SIGNED_REVIEW = re.compile(
    r"^- (?P<author>[^\W\d][\w.-]*) *\n\s*(?:-{20,}|On \d{4}|\Z)", re.MULTILINE
)
_SIGNED_REQUEST = re.compile(r"^Thanks,\s+(?P<author>\S+)\s*\Z", re.MULTILINE)
_REVIEW_FORM = re.compile(
    r"^(?:Diffs.*\n-+\n(?:.*\n){0,500}?Diff: .*|.+\n-{5,12}|\(Updated .*|Review request for .*"
    r"|This addresses bug .*\n.*|(?:\S+\n)?<https?://\S+>)$",
    re.MULTILINE,
)


class Relayed(NamedTuple):
    author: str
    markdown: str
    path: str | None


def unwrap_relay(body: str) -> Relayed | None:
    """The person's comment inside a bot's post, without the diff and the bot's own words."""
    old = _OLD_HEADER.match(body)
    header = old or _NEW_HEADER.match(body)
    if not header:
        return _unwrap_review_board(body)
    diff = _DIFF.match(body, header.end())
    comment = _FOOTER.split(body[(diff or header).end() :], maxsplit=1)[0]
    indent = 4 if old else 3
    return Relayed(
        author=header["author"],
        markdown=re.sub(rf"(?m)^ {{1,{indent}}}", "", comment),
        path=(diff["old"] or diff["new"]) if diff else None,
    )


def _unwrap_review_board(body: str) -> Relayed | None:
    """Its mails are signed with a first name, and quote the earlier ones with `bq.`."""
    signed = _SIGNED_REVIEW.search(body) or _SIGNED_REQUEST.search(body)
    if not signed or not _REVIEW_MAIL.search(body):
        return None
    comment = _REVIEW_FORM.sub("", _REVIEW_MAIL.sub("", body[: signed.start()]))
    comment = re.sub(r"(?m)^ {4}|^-{20,}$", "", comment)
    return Relayed(signed["author"], re.sub(r"(?m)^bq\.(.*)", r">\1\n", comment), None)


def relay_blocks(body: str) -> Iterator[Block]:
    relayed = unwrap_relay(body)
    return markdown_blocks(relayed.markdown if relayed else body)
