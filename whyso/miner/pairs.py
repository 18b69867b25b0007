"""Which pairs of design sentences DSPA reads, and what it knows of a pair beside its words."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from whyso.miner.discussion import Discussion
from whyso.text.words import identifiers, stems

Indexes = NDArray[np.int64]

# A sentence meets its neighbours and the thread's opening ones, so work grows linearly.
NEIGHBOURS = 48
OPENING = 8
PAIR_FEATURES = 50

_SENTENCE_GAPS = np.array([-24, -10, -4, -2, -1, 0, 1, 2, 3, 5, 8, 13, 25, 50])
_POST_GAPS = np.array([-3, -1, 0, 1, 2, 3, 5, 10])
_PAIRS_AT_ONCE = 20_000


class Pairs(NamedTuple):
    """Ordered pairs of sentence indexes. Each pair is there both ways round."""

    first: Indexes
    second: Indexes


def candidate_pairs(design: Indexes) -> Pairs:
    size = len(design)
    ranks = np.arange(size)[:, None]
    opening = np.broadcast_to(np.arange(OPENING), (size, OPENING))
    others = np.hstack([ranks + np.arange(NEIGHBOURS + 1), opening])
    one, other = np.broadcast_to(ranks, others.shape)[others < size], others[others < size]
    codes = np.unique(np.concatenate([one * size + other, other * size + one]))
    return Pairs(design[codes // max(size, 1)], design[codes % max(size, 1)])


def pair_features(discussion: Discussion, pairs: Pairs) -> NDArray[np.float32]:
    i, j = pairs
    sentences = discussion.sentences
    post = np.array([sentence.post_index for sentence in sentences])
    paragraph = np.array([sentence.paragraph for sentence in sentences])
    author = _codes(sentence.post.author for sentence in sentences)
    exchange = _codes(sentence.post.reply_to or sentence.post.id for sentence in sentences)
    path = _codes(sentence.post.path for sentence in sentences)
    on_diff = np.array([sentence.post.path is not None for sentence in sentences])
    opening = np.array([sentence.post.id == discussion.thread.opening_id for sentence in sentences])
    names = [set(re.findall(r"@([\w.-]*\w)", post.text)) for post in discussion.posts]
    who = [sentence.post.author for sentence in sentences]

    terms = [stems(sentence.quote.text) for sentence in sentences]
    vocabulary = _Vocabulary(terms)
    said = vocabulary.vectors(terms)
    answered = vocabulary.vectors([stems(sentence.answers) for sentence in sentences])
    in_post = vocabulary.vectors(_pooled(terms, post))
    in_paragraph = vocabulary.vectors(_pooled(terms, paragraph))
    title = (said @ vocabulary.vectors([stems(discussion.thread.title)]).T).toarray()[:, 0]
    code_names = [identifiers(sentence.quote.text) for sentence in sentences]
    named = _Vocabulary(code_names).vectors(code_names)
    columns = [
        *_buckets(i - j, _SENTENCE_GAPS),
        *_buckets(post[i] - post[j], _POST_GAPS),
        np.log1p(np.minimum(abs(i - j), 200)) / 4,
        paragraph[i] == paragraph[j],
        abs(paragraph[i] - paragraph[j]) == 1,
        author[i] == author[j],
        (author[i] == author[j]) & (post[i] != post[j]),
        (exchange[i] == exchange[j]) & (post[i] != post[j]),
        on_diff[i] & (path[i] == path[j]),
        on_diff[i] & on_diff[j] & (exchange[i] != exchange[j]),
        on_diff[i] != on_diff[j],
        opening[i],
        opening[j],
        [who[b] in names[post[a]] for a, b in zip(i, j, strict=True)],
        [who[a] in names[post[b]] for a, b in zip(i, j, strict=True)],
        title[i] * 2,
        title[j] * 2,
    ]
    similarities = [
        _cosines(said, i, said, j),
        _cosines(named, i, named, j),
        _cosines(in_post, post[i], in_post, post[j]) * (post[i] != post[j]),
        _cosines(in_paragraph, paragraph[i], in_paragraph, paragraph[j]),
        _cosines(in_paragraph, paragraph[i], said, j),
        _cosines(said, i, in_paragraph, paragraph[j]),
        _cosines(answered, i, said, j),
        _cosines(said, i, answered, j),
        _cosines(answered, i, in_paragraph, paragraph[j]),
        _cosines(in_paragraph, paragraph[i], answered, j),
        _cosines(answered, i, answered, j),
    ]
    return np.column_stack([*columns, *(2 * np.sqrt(s) for s in similarities)]).astype(np.float32)


class _Vocabulary:
    """TF-IDF within one thread: the words that tell its options apart are the rare ones in it."""

    def __init__(self, documents: Sequence[Collection[str]]) -> None:
        counts = Counter(term for document in documents for term in sorted(set(document)))
        self._column = {term: column for column, term in enumerate(counts)}
        self._rarity = np.log((len(documents) + 5) / np.array([*counts.values(), 1]))

    def vectors(self, documents: Sequence[Collection[str]]) -> csr_array:
        known = [
            sorted({self._column[t] for t in terms if t in self._column}) for terms in documents
        ]
        weights = [self._rarity[row] / (np.linalg.norm(self._rarity[row]) or 1) for row in known]
        columns = np.array([column for row in known for column in row], dtype=np.int64)
        starts = np.cumsum([0, *map(len, known)])
        shape = (len(documents), len(self._rarity))
        return csr_array((np.concatenate(weights), columns, starts), shape=shape)


def _cosines(left: csr_array, i: Indexes, right: csr_array, j: Indexes) -> NDArray[np.float64]:
    chunks = (slice(start, start + _PAIRS_AT_ONCE) for start in range(0, len(i), _PAIRS_AT_ONCE))
    return np.concatenate([(left[i[chunk]] * right[j[chunk]]).sum(axis=1) for chunk in chunks])


def _pooled(terms: list[set[str]], group: Indexes) -> list[list[str]]:
    pooled: list[list[str]] = [[] for _ in range(group.max() + 1)]
    for own, index in zip(terms, group, strict=True):
        pooled[index] += own
    return pooled


def _codes(values: Iterable[Hashable]) -> Indexes:
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values])


def _buckets(values: Indexes, edges: Indexes) -> list[NDArray[np.bool_]]:
    bucket = np.digitize(values, edges)
    return [bucket == index for index in range(len(edges) + 1)]
