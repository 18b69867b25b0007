"""The decisions of the threads mined so far, for browsing."""

from whyso.agents.mining import Mining
from whyso.retrieval.keywords import threads_saying
from whyso.retrieval.store import Store


def argued_threads(store: Store, mining: Mining, words: str) -> list[int]:
    """Mined threads in which an option was argued: the newest first, or the best matches.

    If the words are a thread's key, that thread leads, whether or not it is mined.
    """
    argued = store.argued_ids(mining.version)
    if not words.strip():
        return argued
    among = set(argued)
    matches = (id for id in threads_saying(store.db, words) if id in among)
    named = store.find(words.strip()) or store.find(words.strip().upper())
    return list(dict.fromkeys([*named, *matches]))
