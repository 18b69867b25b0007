"""The decisions of the threads mined so far, for browsing."""

from itertools import islice

from whyso.agents.mining import Mining
from whyso.records import Thread
from whyso.retrieval.keywords import threads_saying
from whyso.retrieval.store import Store


def argued_threads(store: Store, mining: Mining, words: str, limit: int) -> dict[int, Thread]:
    """Mined threads in which an option was argued: the newest, or the best matches of `words`."""
    ids = store.mined_ids(mining.version)
    if words.strip():
        mined = set(ids)
        ids = [id for id in threads_saying(store.db, words) if id in mined]
    threads = ((id, mining.as_known(id)) for id in ids)
    argued = ((id, t) for id, t in threads if any(s.arguments for s in t.solutions))
    return dict(islice(argued, limit))


def suggested_questions(threads: list[Thread], limit: int) -> list[str]:
    """About the threads whose options were most clearly settled."""
    settled = sorted(threads, key=lambda t: -sum(s.outcome != "open" for s in t.solutions))
    return [
        f"{thread.title.rstrip('.?')}: what was decided, and why?" for thread in settled[:limit]
    ]
