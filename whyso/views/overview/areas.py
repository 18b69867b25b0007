"""Sorts decisions into areas, which are named in the project's own words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from whyso.records import Area, Landmark, Thread
from whyso.text.words import keywords_of, words

if TYPE_CHECKING:
    from whyso.models.encoders import Embedder

_ALIKE = 0.45  # the cosine from which two titles are about one area
# `lsp: …`, `feat(lsp): …` and `[lsp] …`
_SCOPE = re.compile(r"(?:\w+\(([\w./ -]{2,20})\)!?:|([\w./-]{2,20}): |\[([\w./ -]{2,20})\])")
# These say what sort of thread it is, or how far it has come, and not what it is about.
_NO_AREA = frozenset(
    """add backport blocked blocker breaking bug change chore closed complexity duplicate easy
    easyfix enhancement feat feature fix good grabs has help improvement invalid needs new
    newbie patch pr priority proposal question ready rebase refactor refactoring regression
    remove request revert review rfc src stale starter status support triage use waiting
    wanted wip wontfix""".split()  # noqa: SIM905
)


def areas_of(landmarks: Sequence[Landmark], embedder: "Embedder") -> Iterator[Area]:
    """The largest first. Each keeps the order of its landmarks."""
    names = [_names_of(each.thread) for each in landmarks]
    for at, shared in enumerate(_shared_words([each.thread.title for each in landmarks], embedder)):
        names[at] = names[at] or shared
    left, areas = list(range(len(landmarks))), []
    while counts := Counter(name for at in left for name in names[at]):
        [(name, _)] = counts.most_common(1)
        areas.append((name, [at for at in left if name in names[at]]))
        left = [at for at in left if name not in names[at]]
    for heading, places in [*areas, (None, left)]:
        if places:
            yield Area(name=heading, landmarks=tuple(landmarks[at] for at in places))


def _names_of(thread: Thread) -> list[str]:
    """Its labels and its title's prefix, or else the folder that its reviewers spoke of most."""
    scope = _SCOPE.match(thread.title)
    given = [*thread.labels, *filter(None, scope.groups() if scope else ())]
    folders = Counter(PurePosixPath(post.path).parent for post in thread.posts if post.path)
    deepest = [f"{each.name}/" for each, _ in folders.most_common(1) if each.name not in _NO_AREA]
    named = [name.lower() for name in given if _NO_AREA.isdisjoint(words(name))]
    return list(dict.fromkeys(named)) or [name for name in deepest if name != "/"]


def _shared_words(titles: Sequence[str], embedder: "Embedder") -> Iterator[list[str]]:
    """For each title, the words that it shares with others that are like it."""
    if not titles:
        return
    vectors, said = embedder.embed(titles), [keywords_of(title) for title in titles]
    for at, cosines in enumerate(vectors @ vectors.T):
        alike = (own for other, own in enumerate(said) if other != at and cosines[other] >= _ALIKE)
        shared = {word for own in alike for word in own} - _NO_AREA
        yield [word for word in said[at] if word in shared and not word.isdecimal()]
