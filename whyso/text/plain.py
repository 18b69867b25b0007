"""Text with no markup, in which a blank line ends a paragraph."""

import re
from collections.abc import Iterator

from whyso.text.blocks import Block, paragraph_blocks


def plain_blocks(body: str) -> Iterator[Block]:
    for paragraph in re.split(r"\n\s*\n", body):
        yield from paragraph_blocks(paragraph.split("\n"), "prose")
