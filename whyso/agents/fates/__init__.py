"""What became of a thread's own request or change, and the sentence that shows it.

The tracker's fields say which fates are possible (`record`). A small model (`model`), which
`whyso train --reader` fits, then reads the thread's last words (`clues`) to choose among them.
"""

from collections.abc import Sequence
from typing import NamedTuple

from whyso.agents.fates.clues import closing_of
from whyso.agents.fates.model import Classifier, shipped
from whyso.agents.fates.record import possible_fates
from whyso.records import Fate, Quote, Thread
from whyso.retrieval.landings import as_landed, landing_of
from whyso.retrieval.store import Store

_LEAST_CHANCE = 0.6  # at which a fate is stated


class Fated(NamedTuple):
    fate: Fate
    quote: Quote | None = None  # None where only the tracker's fields show it, or nothing does
    inferred: bool = False  # the record left a choice, and the model made it


def fate_of(store: Store, id: int, thread: Thread | None = None) -> Fated:
    """A stored thread's fate. It is `closed` where the thread does not show how it ended.

    Give the `thread` if it has been read already.
    """
    thread = as_landed(thread or store.thread(id), landing_of(store, id))
    return read_fate(store, thread, possible_fates(store, id, thread))


def read_fate(
    store: Store, thread: Thread, possible: Sequence[Fate], classifier: Classifier | None = None
) -> Fated:
    if thread.ending in ("open", "done") or tuple(possible) == ("closed",):
        return Fated(possible[0])
    closing = closing_of(store, thread)
    rows = (classifier or shipped()).odds(closing)
    odds = {fate: sum(row[fate] for row in rows) for fate in possible}
    fate = max((fate for fate in possible if fate != "closed"), key=odds.__getitem__)
    if "closed" in possible and odds[fate] < _LEAST_CHANCE * sum(odds.values()):
        return Fated("closed")
    # A sentence is quoted only if it would have shown this fate without the record's help.
    *said, alone = rows
    showing = [
        (row[fate], clue.quote)
        for clue, row in zip(closing.clues, said, strict=True)
        if row[fate] >= max(*row.values(), *alone.values())
    ]
    _, quote = max(showing, key=lambda each: each[0], default=(0, None))
    return Fated(fate, quote, inferred=len(possible) > 1)
