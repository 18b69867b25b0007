"""What a conversation remembers between questions: in the store for a visitor, else in memory."""

import threading
from collections import OrderedDict
from contextlib import suppress
from datetime import UTC, datetime
from typing import cast

from whyso.agents.extractor import with_warning
from whyso.agents.follow_ups import Turn
from whyso.errors import StoreError, WhysoError
from whyso.records import Answer, Notice
from whyso.retrieval.store import Store
from whyso.retrieval.store.conversations import Asking

_MOST_UNSAVED = 10_000  # conversations; the one that has been idle longest is forgotten


class Memories:
    def __init__(self, store: Store) -> None:
        self.saved = store.conversations
        # By visitor and conversation: when the last unsaved answer was asked for, and its Turn.
        self._unsaved: OrderedDict[tuple[str | None, str], tuple[str, Turn | None]] = OrderedDict()
        self._lock = threading.Lock()

    def of(self, conversation: str | None, visitor: str | None) -> "Memory":
        """For a question that is asked now."""
        if visitor is not None and not (visitor and conversation):
            raise WhysoError("to save an answer, name both its visitor and its conversation")
        asked = datetime.now(UTC).isoformat(timespec="microseconds")
        last = self._unsaved.get((visitor, conversation or ""), ("", None))
        if visitor and conversation and (saved := self.saved.last_turn(visitor, conversation)):
            last = max(last, cast(tuple[str, Turn | None], saved), key=lambda each: each[0])
        return Memory(self, conversation, visitor, asked, last[1])

    def hold(self, visitor: str | None, conversation: str, asked: str, turn: Turn | None) -> None:
        """Unless a later question of the conversation has been answered meanwhile."""
        with self._lock:
            last = self._unsaved.pop((visitor, conversation), ("", None))
            self._unsaved[visitor, conversation] = (asked, turn) if asked >= last[0] else last
            if len(self._unsaved) > _MOST_UNSAVED:
                self._unsaved.popitem(last=False)

    def forget(self, conversation: str) -> None:
        with self._lock, suppress(KeyError):
            del self._unsaved[None, conversation]


class Memory:
    """One question's place in its conversation. `turn` is what it may follow on from."""

    def __init__(
        self,
        memories: Memories,
        conversation: str | None,
        visitor: str | None,
        asked: str,
        turn: Turn | None,
    ) -> None:
        self._memories, self._conversation, self._visitor = memories, conversation, visitor
        self._asked, self.turn = asked, turn
        self._saved_as: str | None = None

    def keep(self, answer: Answer, turn: Turn | None) -> Answer:
        """The answer as it is to be shown. One that cannot be saved is still shown."""
        if not self._conversation:
            return answer
        if self._visitor:
            asking = Asking(self._visitor, self._conversation, self._asked)
            try:
                self._saved_as = self._memories.saved.keep(asking, answer, turn, self._saved_as)
                return answer.model_copy(update={"saved_as": self._saved_as})
            except StoreError as error:
                text = f"This answer could not be saved: {error}."
                answer = with_warning(answer, Notice(code="not_saved", text=text))
        self._memories.hold(self._visitor, self._conversation, self._asked, turn)
        return answer
