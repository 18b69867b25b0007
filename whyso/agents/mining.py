"""Mines threads for their options and arguments, and keeps what was found in the store.

A trained miner's two steps run as LangChain tools: DSEA finds the sentences that are about design,
and DSPA says how they bear on each other. The chat miner does both in one request. The Extractor
and the views both mine through this module.
"""

import random
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from whyso.agents.endings import with_recorded_outcomes
from whyso.errors import ModelError, WhysoError
from whyso.lazy import LOADING, built_once
from whyso.miner.card import SHIPPED, miner_version
from whyso.miner.loading import chat_miner_name, open_miner
from whyso.miner.miner import Miner
from whyso.models.chat.shared import SharedChatModel
from whyso.progress import Reporter, stop_signal
from whyso.records import ModelUse, Notice, Rationale, Thread
from whyso.retrieval.store import Store
from whyso.retrieval.ties import in_repository
from whyso.settings import Settings

# After so many failures in a row, the fault is taken to be the model's and not the threads'.
_MOST_FAILURES_IN_A_ROW = 8

_Edition = tuple[int, str]  # a thread's id, and how it stood when it was read
MineAll = Callable[[Iterable[tuple[_Edition, Thread]]], Iterator[tuple[_Edition, Rationale]]]

# Questions that run at once share one miner, and each must report only its own tokens.
_uses: ContextVar[list[ModelUse]] = ContextVar("uses")


@contextmanager
def noting_use(uses: list[ModelUse]) -> Iterator[None]:
    """Within this block, what the chat miner asks of its model is added to `uses`."""
    token = _uses.set(uses)
    try:
        yield
    finally:
        _uses.reset(token)


class Mined(NamedTuple):
    id: int
    thread: Thread
    rationale: Rationale
    edition: str  # of the thread, as the store names it
    miner: str  # the one whose result this is


class MinedInPart(ModelError):
    """Some threads could not be mined. The others are kept."""

    def __init__(self, mined: int, failures: Sequence[Notice], untried: int) -> None:
        left = f"{len(failures):,} failed" + (f" and {untried:,} were not tried" if untried else "")
        super().__init__(f"of the threads to mine, {left}; run it again to go on with those")
        self.mined, self.failures = mined, tuple(failures)


class ChatMining:
    """The chat miner with its model. It counts what it asks of that model."""

    def __init__(self, model: SharedChatModel, context: int) -> None:
        self._model, self._context = model, context
        self.version = chat_miner_name(model.name)
        self.use, self._use_lock = ModelUse(), threading.Lock()

    def require_model(self) -> None:
        if not self._model.is_capable:
            raise WhysoError(
                "--miner chat needs a large model, on a server or hosted; name one, such as "
                "ollama:NAME or openai:NAME, with --model or WHYSO_MODEL"
            )

    def load_model(self) -> None:
        """Fails once, for a cause that would otherwise fail every thread."""
        self.require_model()
        self._model.structured(threading.Event())

    def tokens_to_send(self, thread: Thread) -> int:
        with LOADING:
            from whyso.miner.chat import tokens_to_send

        return tokens_to_send(thread, self._context)

    def mine(self, thread: Thread) -> Rationale:
        self.require_model()
        with LOADING:
            from whyso.miner.chat import mine_by_chat

        chat = self._model.structured(stop_signal())
        try:
            return mine_by_chat(thread, chat, self._context)
        except ModelError as error:
            raise ModelError(f"the chat miner failed on {thread.key} ({error})") from error
        finally:
            _uses.get([]).append(chat.use)
            with self._use_lock:
                self.use += chat.use


class Mining:
    """With the chat miner chosen, the trained one still mines wherever no model may be asked."""

    def __init__(
        self, store: Store, settings: Settings, reporter: Reporter, chat_model: SharedChatModel
    ) -> None:
        self._store, self._reporter, self._on_demand = store, reporter, settings.mine_on_demand
        self._settings = settings
        self._folder = settings.miner if isinstance(settings.miner, Path) else SHIPPED
        self._chat = ChatMining(chat_model, settings.context) if settings.miner == "chat" else None

    @property
    def version(self) -> str:
        """Names the chosen miner in the store."""
        return self._chat.version if self._chat else self._trained_version

    def require_model(self) -> None:
        """Raises an error if a thread may have to go to the chat miner, and that has no model."""
        if self._chat and self._on_demand:
            self._chat.require_model()

    def mined(self, id: int, *, quick: bool = False) -> Mined:
        """A thread with its rationale. A miner loads only when none is kept.

        If it is `quick`, the chat miner's result is used if it is kept, but is not asked for.
        """
        return self._mined(id, None if quick or not self._on_demand else self._chat)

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
        return _with_rationale(thread, rationale) if rationale else thread

    def as_read(self, id: int, thread: Thread, *, quick: bool = False) -> Thread:
        """A thread that was read earlier, mined as it stood then even if a sync has changed it."""
        mined = self.mined(id, quick=quick).thread
        # A result for the older text cannot be kept, so no chat model is paid for it.
        return mined if mined.posts == thread.posts else _with_rationale(thread, self.mine(thread))

    def kept(self) -> Iterator[Thread]:
        """Every thread that the chosen miner has mined as it now stands."""
        threads = map(self.as_known, self._store.mined_ids(self.version))
        return (thread for thread in threads if thread.mined)

    def waiting(self, limit: int | None = None) -> list[int]:
        """The threads that are new or have changed since the chosen miner last mined.

        Their order is random, so that a limit takes a fair sample, and so that a few threads that
        always fail do not end each run before it reaches the rest.
        """
        done = {*self._store.mined_ids(self.version), *in_repository(self._store)}
        ids = [id for id in self._store.ids() if id not in done]
        return random.sample(ids, len(ids))[:limit]

    def tokens_to_send(self, ids: Sequence[int]) -> int:
        """About how many tokens mining these threads would send to a chat model."""
        chat = self._chat
        return sum(chat.tokens_to_send(self._store.thread(id)) for id in ids) if chat else 0

    def mine_all(self, ids: Sequence[int], elsewhere: MineAll | None = None) -> None:
        """Each result is kept as it comes, so a run that is stopped loses only what is at work."""
        if elsewhere:
            for count, (read, rationale) in enumerate(elsewhere(self._as_they_stand(ids)), 1):
                self._store.keep_rationale(*read, self._trained_version, rationale)
                self._reporter.step("Mining threads", count, len(ids))
            return
        if not self._chat:
            for count, id in enumerate(ids, 1):
                self._mined(id, None)
                self._reporter.step("Mining threads", count, len(ids))
            return
        self._chat.require_model()
        if ids:
            self._chat.load_model()
            self._reporter.say(
                f"Mining will send about {self.tokens_to_send(ids):,} tokens to the chat model. "
                "Ctrl-C stops it, and keeps the threads that are done."
            )
            self._ask_for_all(self._chat, ids)

    def _as_they_stand(self, ids: Sequence[int]) -> Iterator[tuple[_Edition, Thread]]:
        for id in ids:
            with self._store.db.transaction(writes=False):
                if not self._store.has(id):
                    continue
                thread, edition = self._store.thread(id), self._store.edition(id)
            yield (id, edition), thread

    def _ask_for_all(self, chat: ChatMining, ids: Sequence[int]) -> None:
        failures, in_a_row, tried = list[Notice](), 0, 0
        for tried, id in enumerate(ids, 1):
            try:
                self._mined(id, chat)
                in_a_row = 0
            except ModelError as error:
                failures.append(Notice(code="model_failed", text=str(error)))
                in_a_row += 1
            self._reporter.step("Mining threads", tried, len(ids))
            if in_a_row == _MOST_FAILURES_IN_A_ROW:
                break
        self._reporter.say(
            f"Calls to the chat model: {chat.use.calls:,}. Tokens sent: {chat.use.tokens_sent:,}; "
            f"received: {chat.use.tokens_received:,}."
        )
        if failures:
            raise MinedInPart(tried - len(failures), failures, untried=len(ids) - tried)

    def _mined(self, id: int, chat: ChatMining | None) -> Mined:
        """What the chosen miner has kept; or else what `chat`, or the trained miner, finds."""
        version = chat.version if chat else self._trained_version
        with self._store.db.transaction(writes=False):
            thread, edition = self._store.thread(id), self._store.edition(id)
            if rationale := self._store.rationale(id, self.version):
                version = self.version
            else:
                rationale = self._store.rationale(id, version)
        if rationale is None:
            rationale = chat.mine(thread) if chat else self.mine(thread)
            self._store.keep_rationale(id, edition, version, rationale)
        return Mined(
            id, _with_rationale(thread, rationale), thread.marked(rationale), edition, version
        )

    @cached_property
    def _trained_version(self) -> str:
        """It loads no model, so it needs no lock."""
        return miner_version(self._folder)

    def mine(self, thread: Thread) -> Rationale:
        """With the trained miner."""
        mine = self._mine
        try:
            return mine(thread)
        except (RuntimeError, MemoryError) as error:  # These are how torch fails.
            cause = str(error).partition("\n")[0] or "out of memory"
            raise ModelError(f"the miner failed on {thread.key} ({cause})") from error

    @built_once
    def _mine(self) -> Callable[[Thread], Rationale]:
        return _through_tools(open_miner(self._folder, self._reporter, self._settings))


def _with_rationale(thread: Thread, rationale: Rationale) -> Thread:
    return with_recorded_outcomes(thread.with_rationale(rationale))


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
