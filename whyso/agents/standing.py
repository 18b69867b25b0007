"""Adds to a thread that is to be shown how it ended, who stood where, and where it went on."""

from whyso.agents.elsewhere import elsewhere_of
from whyso.agents.fates import read_fate
from whyso.agents.fates.record import possible_fates
from whyso.agents.positions import positions_in
from whyso.records import Matches, Thread
from whyso.retrieval import lineage
from whyso.retrieval.store import Store


def with_standing(store: Store, id: int, thread: Thread) -> Thread:
    possible = possible_fates(store, id, thread)
    fate, quote = read_fate(store, thread, possible)
    found = {
        "fate": fate,
        "fate_quote": quote,
        "fate_inferred": fate != "closed" and len(possible) > 1,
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
