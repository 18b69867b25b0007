"""Whether a decision still holds: the later threads that reverted or replaced it."""

from whyso.records import Reversal
from whyso.retrieval import lineage
from whyso.retrieval.search import Search


def reversals_of(search: Search, id: int) -> list[Reversal]:
    """The later threads that reverted or replaced what this one decided, the newest first."""
    store = search.store
    if store.heading(id).ending != "done":
        return []
    successors = map(store.heading, lineage.linked(store, id, "continued_in"))
    newest_first = sorted(successors, key=lineage.date_of, reverse=True)
    return [Reversal(thread=thread, quote=None, kind="replaced") for thread in newest_first]
