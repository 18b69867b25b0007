"""Text with no markup, in which a blank line ends a paragraph."""

import re
from collections.abc import Iterator

from whyso.text.blocks import UNDERLINE, Block, is_title, reply_blocks
from whyso.text.earlier_mail import indented_quotes_marked
from whyso.text.struck import tildes_marked


def plain_blocks(body: str) -> Iterator[Block]:
    for paragraph in re.split(r"\n\s*\n", indented_quotes_marked(body)):
        lines = tildes_marked(paragraph.strip()).split("\n")
        if len(lines) > 1 and UNDERLINE.fullmatch(lines[1].strip()) and is_title(lines[0].strip()):
            yield Block("heading", lines[0].strip())
            del lines[:2]
        yield from reply_blocks(lines, "prose")
