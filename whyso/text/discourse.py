"""The HTML into which Discourse turns a post."""

import re

from whyso.text.blocks import Block
from whyso.text.html import html_blocks

# An aside is a quote with the name of its author, or the preview of a linked page.
_ASIDE = re.compile(r"<(/?)aside\b")
# The name and size of a picture, which the page shows only under the pointer.
_CAPTION = re.compile(r'<div class="meta">(?:(?!</?div).){0,2000}</div>', re.DOTALL)


def discourse_blocks(body: str) -> list[Block]:
    return html_blocks(_ASIDE.sub(r"<\1blockquote", _CAPTION.sub("", body)))
