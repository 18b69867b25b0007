"""Makes a commit, a comment or a section the one post of a thread."""

import re
from typing import Any

from whyso.records import Post, Thread
from whyso.text.words import has_unspaced_script

_FEWEST_WORDS = 6
_FEWEST_UNSPACED = 12  # characters
_WORD = re.compile(r"(?<!\S)[^\W\d_]++[,.:;?!]?(?!\S)")


def has_prose(post: Post) -> bool:
    """Whether it says enough in sentences to be able to give a reason."""
    prose = " ".join(post.text[start:end] for start, end in post.sentences)
    if len(_WORD.findall(prose)) >= _FEWEST_WORDS:
        return True
    return len(prose) >= _FEWEST_UNSPACED and has_unspaced_script(prose)


def is_label(body: str) -> bool:
    """Whether it is too short to hold prose. Many comments are, and this spares converting them."""
    return body.isascii() and len(body.split(maxsplit=_FEWEST_WORDS)) < _FEWEST_WORDS


def item(post: Post, **fields: Any) -> Thread:
    """All that is committed has gone in, so it is `done`."""
    return Thread(posts=(post,), url=post.url, created=post.date, ending="done", **fields)
