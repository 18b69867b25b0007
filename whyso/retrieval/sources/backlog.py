"""The threads that a live source could not fetch. Each is named, and tried again next time."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from whyso.errors import SourceError
from whyso.records import Notice, Thread
from whyso.retrieval.sources.live import Batch
from whyso.retrieval.sources.malformed import MALFORMED, cause_of
from whyso.retrieval.sources.service import Refused


class Gone(SourceError):
    """The tracker says that a thread is no longer there."""


@contextmanager
def gone_if_missing() -> Iterator[None]:
    """Around the request for one thread."""
    try:
        yield
    except Refused as error:
        if error.status in (404, 410):
            raise Gone(str(error)) from error
        raise


class Backlog:
    def __init__(self, cursor: dict[str, Any], check_tracker: Callable[[], object]) -> None:
        """`check_tracker` raises an error if the tracker as a whole cannot be read."""
        self.earlier: tuple[str, ...] = tuple(cursor.get("backlog", ()))
        self._waiting = set(self.earlier)
        self._failed: set[str] = set()
        self._check_tracker = check_tracker
        self._notices: list[Notice] = []

    def attempt(self, key: str, fetch: Callable[[], Thread]) -> Thread | None:
        """The thread, or None if it cannot be fetched now."""
        if key in self._failed:
            return None
        try:
            thread = fetch()
        except Gone as error:
            # It gets one more try, since a tracker may say this by mistake.
            notice = Notice(code="thread_gone", text=f"{key} was deleted or moved: {error}")
            self._fail(key, notice, again=key not in self.earlier)
        except (SourceError, *MALFORMED) as error:
            # An outage or a refused token is no fault of this thread, and ends the reading.
            self._check_tracker()
            self._failed.add(key)
            text = f"{key} could not be fetched, and the next sync tries again: {cause_of(error)}"
            self._fail(key, Notice(code="skipped", text=text), again=True)
        else:
            self._waiting.discard(key)
            return thread
        return None

    def batch(self, threads: list[Thread | None], cursor: dict[str, Any] | None = None) -> Batch:
        """A batch of the threads that came, which also records and names those that did not."""
        notices, self._notices = self._notices, []
        position = (cursor or {}) | {"backlog": sorted(self._waiting)}
        return Batch([thread for thread in threads if thread], position, notices)

    def _fail(self, key: str, notice: Notice, *, again: bool) -> None:
        self._notices.append(notice)
        if again:
            self._waiting.add(key)
        else:
            self._waiting.discard(key)
