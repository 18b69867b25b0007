"""The fates that the record shows for certain. They come before any model's reading."""

from typing import NamedTuple

from whyso.agents.endings import is_merged, went_on_elsewhere
from whyso.records import Fate, Quote, Thread
from whyso.retrieval import lineage
from whyso.retrieval.sources.jira.endings import is_refusal
from whyso.retrieval.sources.links import references
from whyso.retrieval.store import Store


class Fated(NamedTuple):
    fate: Fate
    quote: Quote | None = None  # None where the tracker's own fields show it, or nothing does


def recorded_fate(store: Store, id: int, thread: Thread) -> Fated:
    if thread.ending == "open":
        return Fated("open")
    if thread.ending == "done":
        return Fated("done")
    if went_on_elsewhere(thread) or thread.state_reason == "duplicate":
        successors = {
            link.key for link in thread.links if link.kind in ("continued_in", "duplicates")
        }
        naming = (
            quote
            for quote in reversed(thread.sentences())
            if any(key in successors for _, key in references(quote.text, thread.key))
        )
        return Fated("superseded", next(naming, None))
    if is_refusal(thread.state):
        return Fated("refused")
    fixes = map(store.heading, lineage.linked(store, id, "fixes", incoming=True))
    if thread.kind == "issue" and thread.ending == "closed" and any(map(is_merged, fixes)):
        return Fated("done")
    return Fated("closed")
