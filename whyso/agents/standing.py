"""Adds to a thread that is to be shown how it ended, who stood where, and where it went on."""

from whyso.agents.elsewhere import elsewhere_of
from whyso.agents.fates import fate_of
from whyso.agents.positions import positions_in
from whyso.records import Matches, Thread
from whyso.retrieval import lineage
from whyso.retrieval.store import Store


def with_standing(store: Store, id: int, thread: Thread | None = None) -> Thread:
    """Give the `thread` if it has been read already."""
    thread = thread or store.thread(id)
    fate, quote, inferred = fate_of(store, id, thread)
    found = {
        "fate": fate,
        "fate_quote": quote,
        "fate_inferred": inferred,
        "positions": positions_in(thread),
        "elsewhere": elsewhere_of(store, thread, fate, quote),
    }
    return thread.model_copy(update=found)


def matches_with_standing(store: Store, found: Matches) -> Matches:
    threads = (
        with_standing(store, lineage.id_of(store, match.thread), match.thread)
        for match in found.matches
    )
    matches = zip(found.matches, threads, strict=True)
    told = tuple(match.model_copy(update={"thread": thread}) for match, thread in matches)
    return found.model_copy(update={"matches": told})
