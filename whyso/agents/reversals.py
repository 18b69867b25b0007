"""Whether a decision still holds: the later threads that reverted or replaced it.

Most later threads that name a decision build on it or mend it. A linear model, which
`whyso train --reader` fits, tells those from the few that undid it.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

from whyso.agents.fates import fate_of
from whyso.agents.reversal_clues import Clue, clues_of, features_of, holds_title, opening_mention
from whyso.agents.reversal_titles import TitleJudge
from whyso.models.encoders import Embedder, Vectors
from whyso.models.linear import softmax
from whyso.records import Reversal, Thread
from whyso.retrieval import keywords, lineage, ties
from whyso.retrieval.landings import reverting_commits
from whyso.retrieval.search import Search
from whyso.retrieval.store import Store

Kind = Literal["reverted", "replaced", "neither"]
KINDS: tuple[Kind, ...] = ("reverted", "replaced", "neither")
WEIGHTS = "reversals.json"

_LEAST_CHANCE = 0.7  # at which a reversal is stated
# Many a later thread removes or replaces something beside the earlier one's. Few change a value.
_LEAST_BY_TITLES = {"reverted": 0.8, "replaced": 0.8, "retuned": 0.55}
_MOST_CANDIDATES = 30
_MOST_CLUES = 12  # of one pair of threads
_MOST_TITLE_HOLDERS = 20  # A title that more threads say is a common phrase.


class Classifier(BaseModel, frozen=True):
    """Each row of weights has one for each of KINDS."""

    features: dict[str, list[float]]
    meaning: list[list[float]]  # a row for each number of the embedder's vector
    titles: TitleJudge = TitleJudge()

    def chances(self, features: dict[str, float], meaning: Vectors) -> np.ndarray:
        scores = meaning @ np.array(self.meaning)
        for name in features.keys() & self.features.keys():
            scores += features[name] * np.array(self.features[name])
        return softmax(scores)


def reversals_of(search: Search, id: int) -> list[Reversal]:
    """The later threads that reverted or replaced what this one decided, the newest first.

    A revert that was itself reverted is left out, since the decision then holds again.
    """
    standing = [
        reversal
        for other, reversal in undoing(search, id).items()
        if not (reversal.kind == "reverted" and _is_reverted(search, other))
    ]
    known = {lineage.id_of(search.store, reversal.thread) for reversal in standing}
    standing += [
        Reversal(thread=commit, quote=next(iter(commit.sentences()), None), kind="reverted")
        for commit in reverting_commits(search.store, id, besides=known)
    ]
    return sorted(standing, key=lambda reversal: lineage.date_of(reversal.thread), reverse=True)


def undoing(search: Search, id: int) -> dict[int, Reversal]:
    """By their ids, the threads that went in and undid this one, whatever became of them since."""
    store = search.store
    earlier = store.thread(id)
    if earlier.ending not in ("done", "closed") or earlier.in_repository:
        return {}
    found = {}
    successors = lineage.linked(store, id, "continued_in")
    for other in candidates(store, id, earlier):
        # A thread that was closed in favour of another decided nothing.
        if other in successors and earlier.ending != "done":
            continue
        reversal = _judged(earlier, store.thread(other), search.embedder)
        # An issue that is only "closed" must show that it was done, and so must what it undoes.
        if reversal and (reversal.thread.ending == "done" or _were_done(search, id, other)):
            found[other] = reversal
    # The record itself says so, as in a decision record's "Superseded by".
    for other in successors if earlier.ending == "done" else ():
        successor = store.heading(other)
        is_older = (successor.created or "~") < (earlier.created or "")
        if successor.ending == "done" and not is_older:
            found.setdefault(other, Reversal(thread=successor, quote=None, kind="replaced"))
    return found


def candidates(store: Store, id: int, earlier: Thread) -> list[int]:
    """The later threads that may have gone in, tied to this one by its title, a link or a name."""
    holders = keywords.threads_with(store.db, earlier.title) - {id} - ties.in_repository(store)
    holders = holders if len(holders) <= _MOST_TITLE_HOLDERS else set()
    tied = [
        *sorted(holders),
        *reversed(lineage.neighbours(store, id)),
        *sorted(lineage.sharing_rare_names(store, id, earlier)),
    ]
    headings = {other: store.heading(other) for other in tied}
    # `Revert "Revert "TITLE""` is about the first revert, and not about TITLE.
    longer = [t.title for t in headings.values() if earlier.title in t.title != earlier.title]
    return [
        other
        for other, later in headings.items()
        if (later.ending == "done" or (later.kind, later.ending) == ("issue", "closed"))
        and lineage.is_later(later, earlier)
        and not any(holds_title(later.title, title) for title in longer if title != later.title)
    ][:_MOST_CANDIDATES]


def described(
    clues: Sequence[Clue], earlier: Thread, later: Thread, embedder: Embedder
) -> list[tuple[dict[str, float], Vectors]]:
    """Each clue's features and vector."""
    own, newer, *meanings = embedder.embed([earlier.title, later.title, *(c.text for c in clues)])
    features = (features_of(clue, later.title, float(own @ newer)) for clue in clues)
    return list(zip(features, meanings, strict=True))


def _judged(earlier: Thread, later: Thread, embedder: Embedder) -> Reversal | None:
    clues = sorted(clues_of(earlier, later), key=lambda clue: not clue.opening)[:_MOST_CLUES]
    if not clues:
        return None
    chances = (_shipped().chances(*each) for each in described(clues, earlier, later, embedder))
    likely = [
        (clue, reverted, replaced)
        for clue, (reverted, replaced, _) in zip(clues, chances, strict=True)
        if reverted + replaced >= _LEAST_CHANCE
    ]
    if not likely:
        return _judged_by_titles(earlier, later, clues, embedder)
    # The title is shown in any case, so a sentence is the better evidence.
    clue, reverted, replaced = max(likely, key=lambda each: (bool(each[0].quote), sum(each[1:])))
    kind: Literal["reverted", "replaced"] = "reverted" if reverted >= replaced else "replaced"
    return Reversal(thread=later, quote=clue.quote, kind=kind)


def _judged_by_titles(
    earlier: Thread, later: Thread, clues: Sequence[Clue], embedder: Embedder
) -> Reversal | None:
    judge, clue = _shipped().titles, opening_mention(earlier, later, clues)
    act = judge.act_of(later.title)
    if not (act and clue):
        return None
    if judge.chance(earlier.title, later.title, clue.text, embedder) < _LEAST_BY_TITLES[act]:
        return None
    return Reversal(thread=later, quote=clue.quote, kind="replaced" if act == "retuned" else act)


def _were_done(search: Search, *ids: int) -> bool:
    return all(fate_of(search.store, id).fate == "done" for id in ids)


def _is_reverted(search: Search, id: int) -> bool:
    return any(reversal.kind == "reverted" for reversal in reversals_of(search, id))


@cache
def _shipped() -> Classifier:
    return Classifier.model_validate_json(
        (Path(__file__).parent / "weights" / WEIGHTS).read_bytes()
    )
