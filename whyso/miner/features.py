"""What DSEA knows of a sentence beside its words: DRMiner's five groups, and the thread's fate."""

import re
from collections import Counter
from functools import cache
from math import log1p
from typing import get_args

import numpy as np
from numpy.typing import NDArray
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from whyso.miner.discussion import Discussion
from whyso.records import Ending
from whyso.text.words import identifiers

SENTENCE_FEATURES = 44
# DRMiner's features are the first columns.
PUBLISHED_FEATURES = 29
PUBLISHED_GROUPS = {
    "process": range(5),
    "position": range(5, 8),
    "keyword": range(8, 22),
    "structure": range(22, 25),
    "sentiment": range(25, PUBLISHED_FEATURES),
}

_KEYWORDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        *(rf"\b{word}\b" for word in ("what", "why", "when", "who", "which", "how")),
        r"\b(?:should|shall)\b",
        r"\b(?:can|could)\b",
        r"\b(?:may|might)\b",
        r"\?",
        "!",
        r"\b(?:hi|hello|bye|thanks|thx|thank)\b",
        r"\b(?:so|therefore|then)\b",
        r"\b(?:but|yet|however)\b",
    )
]


def sentence_features(discussion: Discussion) -> NDArray[np.float32]:
    thread, posts = discussion.thread, discussion.posts
    posts_by = Counter(post.author for post in posts)
    rows = []
    for index, sentence in enumerate(discussion.sentences):
        post, text = sentence.post, sentence.quote.text
        process = [
            post.id == thread.opening_id,
            post.author == discussion.opener,
            count(posts_by[post.author]),
            count(len(posts)),
            count(len(discussion)),
        ]
        position = [
            sentence.post_index / len(posts),
            sentence.index_in_post / len(post.sentences),
            count(index),
        ]
        keyword = [bool(pattern.search(text)) for pattern in _KEYWORDS]
        structure = [bool(identifiers(text)), "://" in text, count(len(text.split()))]
        sentiment = _vader().polarity_scores(text).values()
        before = discussion.sentences[index - 1] if index else None
        conversation = [
            sentence.index_in_post == 0,
            before is None or before.paragraph != sentence.paragraph,
            count(len(post.sentences)),
            bool(sentence.answers),
            post.path is not None,
            post.reply_to is not None,
            before is not None and before.post.author != post.author,
            posts_by[post.author] / len(posts),
        ]
        fate = [
            *(thread.ending == ending for ending in get_args(Ending)),
            thread.kind == "pull",
            thread.continued_in is not None,
            bool(thread.closed and post.date and post.date > thread.closed),
        ]
        rows.append([*process, *position, *keyword, *structure, *sentiment, *conversation, *fate])
    return np.array(rows, dtype=np.float32).reshape(-1, SENTENCE_FEATURES)


def count(number: float) -> float:
    """A count on a scale near 0 to 1, capped so that a huge thread looks like a long one."""
    return log1p(min(number, 200)) / 4


@cache
def _vader() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()
