"""A window is a run of whole sentences, short enough for the network to read with the question."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from whyso.records import Quote, Span, Thread
from whyso.text.sentences import sentence_groups
from whyso.text.words import without_urls

_CHARACTERS = 760
_LEAST_CHARACTERS = 24  # what even "+1" counts for, so that a window's sentences stay few
# In tokens. With these, no window is longer than the 512 that the network can take.
_QUESTION, _TITLE, _BODY = 64, 32, 320


class Place(NamedTuple):
    """Where a sentence stands: its post's position in the thread, and its span in that post."""

    post: int
    span: Span


@dataclass(frozen=True, eq=False)
class Window:
    thread: Thread
    places: tuple[Place, ...]

    @cached_property
    def quotes(self) -> list[Quote]:
        return [self.thread.quote(self.thread.posts[post], span) for post, span in self.places]

    @cached_property
    def texts(self) -> list[str]:
        posts = self.thread.posts
        return [without_urls(posts[post].text[slice(*span)]) for post, span in self.places]


class Tokens(NamedTuple):
    ids: list[int]
    sentences: list[Span]  # the range of `ids` that each sentence takes

    def members(self) -> NDArray[np.float32]:
        """A row for each sentence, with 1 at its tokens."""
        starts, ends = np.array(self.sentences).T[:, :, None]
        positions = np.arange(len(self.ids))
        return np.asarray((starts <= positions) & (positions < ends), dtype=np.float32)


def windows_of(thread: Thread, characters: int = _CHARACTERS) -> Iterator[Window]:
    """A long post is cut into equal parts, and short posts in a row share a window."""
    places: list[Place] = []
    size = 0
    for position, post in enumerate(thread.posts):
        for group in sentence_groups(post.sentences, characters, _LEAST_CHARACTERS):
            own = sum(max(end - start, _LEAST_CHARACTERS) for start, end in group)
            if places and size + own > characters:
                yield Window(thread, tuple(places))
                places, size = [], 0
            places += [Place(position, span) for span in group]
            size += own
    if places:
        yield Window(thread, tuple(places))


def open_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    # Otherwise a "</s>" that someone wrote would be read as the end of the window.
    tokenizer.encode_special_tokens = True
    return tokenizer


def token_ids(tokenizer: Tokenizer, text: str, limit: int | None = None) -> list[int]:
    return list(tokenizer.encode(text, add_special_tokens=False).ids[:limit])


def question_ids(tokenizer: Tokenizer, question: str) -> list[int]:
    ids = token_ids(tokenizer, question)
    # Someone who pastes a log puts the question before it or after it, so the middle goes.
    del ids[_QUESTION // 2 : -_QUESTION // 2]
    return ids


def tokens_of(tokenizer: Tokenizer, question: str, windows: Sequence[Window]) -> list[Tokens]:
    """Each window after the question and its thread's title. A line break opens each post."""
    encoded = partial(token_ids, tokenizer)
    start, end = tokenizer.encode("").ids
    asked, line_break = [start, *question_ids(tokenizer, question), end, end], encoded("\n", 1)
    found = []
    for window in windows:
        sentences = [encoded(" " + text, _BODY) for text in window.texts]
        if sum(map(len, sentences)) > _BODY:
            sentences = [ids[: _BODY // len(sentences)] for ids in sentences]
        ids, spans, post = [*asked, *encoded(window.thread.title, _TITLE)], [], None
        for place, sentence in zip(window.places, sentences, strict=True):
            ids += line_break if place.post != post else []
            spans.append((len(ids), len(ids) + len(sentence)))
            ids += sentence
            post = place.post
        found.append(Tokens([*ids, end], spans))
    return found
