"""GitLab's Markdown, which also takes all that is between two lines of `>>>` for a quote."""

import re
from collections.abc import Iterator

from whyso.text.blocks import Block
from whyso.text.markdown import markdown_blocks

_FENCE = re.compile(r" {0,3}(?:```[^`]*|~~~[^~]*)")


def gitlab_blocks(body: str) -> Iterator[Block]:
    return markdown_blocks(_with_quotes_marked(body) if ">>>" in body else body)


def _with_quotes_marked(body: str) -> str:
    lines = body.split("\n")
    in_code, opening = False, None
    for number, line in enumerate(lines):
        if _FENCE.fullmatch(line):
            in_code = not in_code
        elif in_code or line.strip() != ">>>":
            continue
        elif opening is None:
            opening = number
        else:
            quoted = [f"> {each}" for each in lines[opening + 1 : number]]
            lines[opening : number + 1], opening = ["", *quoted, ""], None
    return "\n".join(lines)
