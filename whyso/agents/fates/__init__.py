"""What became of a thread's own request or change, and the sentence that shows it."""

from whyso.agents.fates.record import Fated, recorded_fate
from whyso.retrieval.search import Search

__all__ = ["Fated", "fate_of"]


def fate_of(search: Search, id: int) -> Fated:
    """A stored thread's fate. It is `closed` where the thread does not show how it ended."""
    return recorded_fate(search.store, id, search.store.thread(id))
