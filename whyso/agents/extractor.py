"""The Extractor's mining: DSEA and DSPA as tools, with what they find kept in the store."""

import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from whyso.miner.card import SHIPPED, miner_version
from whyso.miner.loading import open_miner
from whyso.miner.miner import Miner
from whyso.progress import Reporter
from whyso.records import Rationale, Thread
from whyso.retrieval.store import Store


class Mined(NamedTuple):
    id: int
    thread: Thread
    rationale: Rationale


class Extractor:
    def __init__(self, store: Store, miner: Path | None, reporter: Reporter) -> None:
        self._store, self._folder, self._reporter = store, miner or SHIPPED, reporter
        self._lock = threading.Lock()

    @cached_property
    def version(self) -> str:
        return miner_version(self._folder)

    def mined(self, id: int) -> Mined:
        """A thread with its rationale. The miner loads only when one is not yet kept."""
        with self._store.db.transaction(writes=False):
            thread, rationale = self._store.thread(id), self._store.rationale(id, self.version)
            edition = self._store.edition(id)
        if rationale is None:
            rationale = self.mine(thread)
            self._store.keep_rationale(id, edition, self.version, rationale)
        return Mined(id, thread.with_rationale(rationale), rationale)

    def as_known(self, id: int) -> Thread:
        """A thread with its rationale if that is kept, and without mining it if not."""
        thread, rationale = self._store.thread(id), self._store.rationale(id, self.version)
        return thread.with_rationale(rationale) if rationale else thread

    def mine(self, thread: Thread) -> Rationale:
        with self._lock:
            mine = self._mine
        return mine(thread)

    @cached_property
    def _mine(self) -> Callable[[Thread], Rationale]:
        return _through_tools(open_miner(self._folder, self._reporter))


def _through_tools(miner: Miner[Any, Any]) -> Callable[[Thread], Rationale]:
    from langchain_core.tools import tool
    from langsmith import tracing_context
    from pydantic import InstanceOf

    @tool
    def dsea(thread: InstanceOf[Thread]) -> Any:
        """Find the sentences of a thread that state its problem, a solution or an argument."""
        return miner.extract(thread)

    @tool
    def dspa(extraction: Any) -> Any:
        """Say which design sentences support or complement each other, and which are unrelated."""
        return miner.pair(extraction)

    def mine(thread: Thread) -> Rationale:
        with tracing_context(enabled=False):
            extraction = dsea.invoke({"thread": thread})
            pairing = dspa.invoke({"extraction": extraction})
        return miner.construct(extraction, pairing, miner.card.thresholds)

    return mine
