"""The body of a commit message: text that is wrapped by hand, and lines that tools add."""

import re
from collections.abc import Iterator

from whyso.text.blocks import Block
from whyso.text.wrapped import wrapped_blocks

# Lines that tools and customs add to a message. They say who and what, and never why.
_BOOKKEEPING = re.compile(
    r"""
      [a-z-]{1,30}-(?:by|to|on|id|url|sha\d+):\s                # Signed-off-by: ...
    | [a-z-]{1,30}:\s\S+$                                       # Bug: 1234
    | [^:]{1,40}:\s[^<>]{0,80}<[^<>\s]+>$                       # Refactored by: Name <address>
    | (?:reviewers?|authors?|cc):\s
    | (?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|see):?     # Fixes #12
      (?:\s(?=\S*\d)\S++){1,8}$
    | (?-i:[a-zA-Z-]{0,10}\s?ACK\s[0-9a-f]{7})                  # utACK 1a2b3c4
    | closes\s\#\d+\sfrom\s                                     # as Apache's merge script has it
    | (?=[a-f]*\d)[0-9a-f]{7,64}\s(?:\[|.*\)$)                  # one of the commits that it merges
    | pull\srequest\sdescription:$
    | see\smerge\srequest\s\S+$
    | \(?cherry\spicked\sfrom\scommit\s
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LISTING = re.compile(r"ACKs for |Top commit has no ACKs|(?:# )?Conflicts:$")  # of a merge
_REVERTS = re.compile(r"This reverts commit\s[0-9a-f]{7,64}(?:, reversing\s[^.]{1,100})?\.?")


def commit_blocks(body: str) -> Iterator[Block]:
    for paragraph in re.split(r"\n\s*\n", _REVERTS.sub("", body)):
        lines = [line for line in paragraph.split("\n") if line.strip()]
        if lines and _LISTING.match(lines[0]):
            continue
        # A wrapped sentence may look like such a line in its middle, so only the last lines count.
        while lines and _BOOKKEEPING.match(lines[-1].strip()):
            lines.pop()
        yield from wrapped_blocks("\n".join(lines))
