"""Cuts a thread into the windows that the encoder reads. Each begins with the thread's title."""

from dataclasses import dataclass, field
from pathlib import Path

from tokenizers import Tokenizer

from whyso.miner.discussion import Discussion
from whyso.models.runtime import read_tokenizer
from whyso.records import Span
from whyso.text.words import without_urls

WINDOW = 176
TITLE_TOKENS = 24
SENTENCE_TOKENS = 80


@dataclass
class Window:
    tokens: list[int]
    sentences: list[Span] = field(default_factory=list)


def open_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = read_tokenizer(folder, SENTENCE_TOKENS)
    tokenizer.encode_special_tokens = True  # "[SEP]" in a comment is text
    return tokenizer


def windows_of(discussion: Discussion, tokenizer: Tokenizer) -> list[Window]:
    """Windows of about equal length, so that little of a batch is padding."""
    texts = [without_urls(sentence.quote.text) for sentence in discussion.sentences]
    title, opener, other, *bodies = (
        encoding.ids
        for encoding in tokenizer.encode_batch(
            [discussion.thread.title, "Author:", "Reply:", *texts], add_special_tokens=False
        )
    )
    first, separator = tokenizer.encode("").ids
    head = [first, *title[:TITLE_TOKENS]]
    speakers = [
        [separator, *(opener if s.post.author == discussion.opener else other)]
        for s in discussion.sentences
    ]

    def packed(limit: int) -> list[Window]:
        windows: list[Window] = []
        for sentence, speaker, body in zip(discussion.sentences, speakers, bodies, strict=True):
            lead = speaker if sentence.index_in_post == 0 else []
            if not windows or len(windows[-1].tokens) + len(lead) + len(body) >= limit:
                windows.append(Window(list(head)))
                lead = speaker
            window = windows[-1]
            start = len(window.tokens) + len(lead)
            window.tokens += lead + body
            window.sentences.append((start, start + len(body)))
        for window in windows:
            window.tokens.append(separator)
        return windows

    tighter = (packed(limit) for limit in range(WINDOW, WINDOW // 2, -8))
    return min(tighter, key=lambda w: len(w) * max((len(x.tokens) for x in w), default=0))
