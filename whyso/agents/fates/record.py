"""Which fates the tracker's own fields leave possible. They come before any model's reading."""

from whyso.agents.endings import is_merged, went_on_elsewhere
from whyso.agents.fates.clues import project_of
from whyso.records import Fate, Thread
from whyso.retrieval import lineage
from whyso.retrieval.sources.jira.endings import is_duplicate, is_refusal
from whyso.retrieval.store import Store
from whyso.text.words import words

# The fates of a thread that has ended, in the order of the model's weights.
ENDED: tuple[Fate, ...] = ("done", "refused", "stalled", "superseded", "moved", "closed")

_NOT_DONE = ENDED[1:]
# The last words of a label, run together, as in "closed:wontfix" or "Up for grabs". A maintainer
# who puts such a label on a thread files it, as one who picks a resolution in Jira does.
_BY_LABEL: dict[str, tuple[Fate, ...]] = {
    "duplicate": ("superseded",),
    "upforgrabs": ("stalled", "superseded"),
    "stale": ("stalled", "superseded"),
    "abandoned": ("stalled", "superseded"),
    "wontfix": ("refused", "moved"),
}


def possible_fates(store: Store, id: int, thread: Thread) -> tuple[Fate, ...]:
    """`closed` is among them unless the record shows enough to state one of the others."""
    if thread.ending in ("open", "done"):
        return (thread.ending,)
    if is_duplicate(thread.state) or thread.state_reason == "duplicate":
        return ("superseded",)
    if is_refusal(thread.state):
        return ("refused",)
    if thread.kind == "issue" and thread.ending == "closed" and _is_fixed(store, id, thread):
        return ("done",)
    if went_on_elsewhere(thread):
        return _going_on(thread)
    labels = ["".join(words(label.rpartition(":")[2])) for label in thread.labels]
    if by_label := next((fates for name, fates in _BY_LABEL.items() if name in labels), None):
        return by_label
    if thread.is_open_ended and not thread.closed_by:
        return ("closed",)  # A forum closed it by the clock, so its last words close nothing.
    return _NOT_DONE if thread.kind == "issue" and thread.ending == "dropped" else ENDED


def _going_on(thread: Thread) -> tuple[Fate, ...]:
    originals = (link.key for link in thread.links if link.kind == "duplicates")
    successor = thread.continued_in or next(originals, thread.key)
    fate: Fate = "superseded" if project_of(successor) == project_of(thread.key) else "moved"
    # "Merged as part of #12" counts as going on in #12.
    return (fate, "done") if thread.kind == "pull" else (fate,)


def _is_fixed(store: Store, id: int, thread: Thread) -> bool:
    fixes = map(store.heading, lineage.linked(store, id, "fixes", incoming=True))
    return bool(thread.closing_commit) or any(map(is_merged, fixes))
