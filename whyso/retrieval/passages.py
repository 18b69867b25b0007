"""The pieces that search works on: a few sentences of one post, under the thread's title."""

from collections.abc import Iterator
from typing import NamedTuple

from whyso.records import Quote, Thread
from whyso.text.sentences import sentence_groups
from whyso.text.words import without_urls

_CHARACTERS = 480
_FEWEST_WORDS = 5


class Passage(NamedTuple):
    position: int  # of its post in the thread
    start: int
    end: int
    title: str
    text: str

    def titled(self) -> str:
        return f"{self.title}: {self.text}" if self.text else self.title

    def quotes(self, thread: Thread) -> list[Quote]:
        post = thread.posts[self.position]
        return [thread.quote(post, s) for s in post.sentences if self.start <= s[0] < self.end]


def passages_of(thread: Thread) -> Iterator[Passage]:
    for position, post in enumerate(thread.posts):
        for group in sentence_groups(post.sentences, _CHARACTERS):
            text = without_urls(" ".join(post.text[start:end] for start, end in group))
            if position == 0 or len(text.split()) >= _FEWEST_WORDS:
                yield Passage(position, group[0][0], group[-1][1], thread.title, text)
        if position == 0 and not post.sentences:
            yield Passage(0, 0, 0, thread.title, "")
