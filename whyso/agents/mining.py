"""Mines threads for their options and arguments, and keeps what was found in the store.

The miner's two steps run as LangChain tools: DSEA finds the sentences that are about design, and
DSPA says how they bear on each other. The Extractor and the views both mine through this module.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from whyso.errors import ModelError
from whyso.lazy import built_once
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


class Mining:
    def __init__(self, store: Store, miner: Path | None, reporter: Reporter) -> None:
        self._store, self._folder, self._reporter = store, miner or SHIPPED, reporter

    @cached_property
    def version(self) -> str:
        """Names the miner in the store. It loads no model, so it needs no lock."""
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

    def as_known(self, id: int, read: Thread | None = None) -> Thread:
        """A thread with its rationale if that is kept, and without mining it if not.

        A copy that was `read` earlier stands, even if a sync has changed the thread since.
        """
        rationale = self._store.rationale(id, self.version)
        if read and not rationale:
            return read
        thread = self._store.thread(id)
        if read and read.posts != thread.posts:
            return read
        return thread.with_rationale(rationale) if rationale else thread

    def as_read(self, id: int, thread: Thread) -> Thread:
        """A thread that was read earlier, mined as it stood then even if a sync has changed it."""
        mined = self.mined(id).thread
        return mined if mined.posts == thread.posts else thread.with_rationale(self.mine(thread))

    def mine(self, thread: Thread) -> Rationale:
        mine = self._mine
        try:
            return mine(thread)
        except (RuntimeError, MemoryError) as error:  # These are how torch fails.
            cause = str(error).partition("\n")[0] or "out of memory"
            raise ModelError(f"the miner failed on {thread.key} ({cause})") from error

    @built_once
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
        # LangSmith variables set for other work must not send threads off the machine.
        with tracing_context(enabled=False):
            extraction = dsea.invoke({"thread": thread})
            pairing = dspa.invoke({"extraction": extraction})
        return miner.construct(extraction, pairing, miner.card.thresholds)

    return mine
