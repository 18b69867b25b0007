"""The first stage of reading: which of the candidates' windows are worth the network's time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import log, log1p, sqrt
from typing import NamedTuple

import numpy as np

from whyso.models.linear import Features, weigh
from whyso.reader.windows import Window, windows_of
from whyso.records import Candidate, Nearness
from whyso.text.words import stems, words

_WINDOWS_A_THREAD = 20
_FAR = Nearness(0, (0, 0), 0.0, 0.0)


class Prospect(NamedTuple):
    """A window, with what can be known of it without reading it."""

    window: Window
    features: dict[str, float]


def best_prospects(prospects: Sequence[Prospect], weights: Features, count: int) -> list[Prospect]:
    """The most promising first, each with its score as the feature `promise`."""
    scored = [Prospect(window, own | {"promise": weigh(weights, own)}) for window, own in prospects]
    return sorted(scored, key=lambda prospect: -prospect.features["promise"])[:count]


def prospects_in(
    question: str, candidates: Sequence[Candidate], reason_words: Mapping[str, float]
) -> list[Prospect]:
    """`reason_words` says of common words how much likelier they are near a reason."""
    prospects = [prospect for candidate in candidates for prospect in _nearest_windows(candidate)]
    if not prospects:
        return []
    texts = [" ".join(window.texts).lower() for window, _ in prospects]
    titles = [window.thread.title.lower() for window, _ in prospects]
    asked = sorted(stems(question))
    in_text, in_title = (
        np.array([[stem in text for stem in asked] for text in each], dtype=float)
        for each in (texts, titles)
    )
    rarity = np.log((len(texts) + 2) / (in_text.sum(axis=0) + 1))
    rarity /= max(rarity.sum(), 1e-9)
    shares = [held @ rarity for held in (in_text, in_title, np.maximum(in_text, in_title))]
    for (_, features), text, *own in zip(prospects, texts, *shares, strict=True):
        said = set(words(text))
        features |= dict(zip(("text_share", "title_share", "either_share"), own, strict=True))
        features["wording"] = sum(reason_words.get(w, 0) for w in said) / sqrt(len(said) + 10)
        features["size"] = log1p(len(said))
    return prospects


def _nearest_windows(candidate: Candidate) -> Iterator[Prospect]:
    thread, windows = candidate.thread, list(windows_of(candidate.thread))
    by_post: dict[int, list[Nearness]] = defaultdict(list)
    for passage in candidate.passages:
        by_post[passage.post].append(passage)
    near = [
        [
            passage
            for post, (start, _) in window.places
            for passage in by_post.get(post, ())
            if passage.span[0] <= start < passage.span[1]
        ]
        or [_FAR]
        for window in windows
    ]
    # A window that search did not report on is taken to be as far as the furthest that it did.
    least = min((passage.cosine for passage in candidate.passages), default=0)
    cosines = [max(least, *(passage.cosine for passage in own)) for own in near]
    keywords = [max(passage.words for passage in own) for own in near]
    order = sorted(range(len(windows)), key=lambda i: (i > 0, -cosines[i] - keywords[i] / 3))
    of_thread = {
        **candidate.features,
        "log_behind": log1p(candidate.features["behind"]),
        "done": float(thread.ending == "done"),
        "dropped": float(thread.ending == "dropped"),
        "pull": float(thread.kind == "pull"),
        "bug": float(thread.bug),
    }
    for rank, index in enumerate(order[:_WINDOWS_A_THREAD]):
        post = windows[index].places[0].post
        own = {
            "window_cosine": cosines[index],
            "window_words": keywords[index],
            # An answer often comes just after the passage that echoes the question.
            "cosine_before": cosines[max(index - 1, 0)],
            "words_before": keywords[max(index - 1, 0)],
            "cosine_after": cosines[min(index + 1, len(windows) - 1)],
            "window_rank": log(rank + 1),
            "window_place": log(index + 1),
            "opens": float(index == 0),
            "opens_pull": float(post == 0 and thread.kind == "pull"),
            "first_post": float(post == 0),
            "by_opener": float(thread.posts[post].author == thread.posts[0].author),
            "on_code": float(bool(thread.posts[post].path)),
        }
        yield Prospect(windows[index], of_thread | own)
