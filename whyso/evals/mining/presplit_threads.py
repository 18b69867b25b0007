"""Threads from other people's data sets, whose text comes already cut into labelled pieces."""

from collections.abc import Sequence
from typing import NamedTuple

from whyso.records import DESCRIPTION, Post, Span, Thread
from whyso.text.sentences import split_sentences


class Comment(NamedTuple):
    author: str
    pieces: list[str]


def thread_of(
    key: str, comments: Sequence[Comment], **fields: object
) -> tuple[Thread, list[list[str]]]:
    """The thread, and for each piece in order the ids of its Quotes. The sets have no titles."""
    thread, posts, ids = Thread.model_validate({"key": key, "title": "", **fields}), [], []
    for index, (author, pieces) in enumerate(comments):
        offset, spans = 0, list[list[Span]]()
        for piece in pieces:
            spans.append([(offset + start, offset + end) for start, end in split_sentences(piece)])
            offset += len(piece) + 1
        post = Post(
            id=str(index) if index else DESCRIPTION,
            author=author,
            date=None,
            url=None,
            text="\n".join(pieces),
            sentences=tuple(span for own in spans for span in own),
        )
        posts.append(post)
        ids += [[thread.quote(post, span).id for span in own] for own in spans]
    return thread.model_copy(update={"posts": tuple(posts)}), ids
