"""A comment sent by mail often ends in the message that it answers, with no quote marks."""

import re
from collections.abc import Iterator

from whyso.text.blocks import Block
from whyso.text.mail_headers import mail_headers
from whyso.text.struck import unmarked

_INDENTED_UNDER_ATTRIBUTION = re.compile(r"(?<=wrote:\n)\n?(?:(?: {4}|\t).*\n{1,2})+")


def with_earlier_mail_quoted(blocks: list[Block]) -> Iterator[Block]:
    """All that follows a mail's header is quoted, unless the markup shows where the quote ends."""
    # Jira draws "-----Original Message-----" with a line through its words.
    lines = [unmarked(text) if kind in ("prose", "heading") else "" for kind, text in blocks]
    done = 0
    for start, end in mail_headers(lines):
        yield from blocks[done:start]
        done = end
        if end < len(blocks) and lines[end]:
            for kind, text in blocks[start:]:
                yield Block("code" if kind == "code" else "quote", text)
            return
        yield from (
            Block("code" if b.kind == "prose" else b.kind, b.text) for b in blocks[start:end]
        )
    yield from blocks[done:]


def indented_quotes_marked(text: str) -> str:
    """Puts ">" before the lines that are indented under "Ann wrote:", as Markdown would need."""
    if "wrote:\n" not in text:
        return text
    return _INDENTED_UNDER_ATTRIBUTION.sub(
        lambda lines: re.sub(r"(?m)^(?=.)", ">", lines[0]), text + "\n"
    )
