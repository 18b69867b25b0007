"""Runs one visitor's work in a thread of its own, and passes on its events and its progress."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

from whyso.errors import WhysoError
from whyso.progress import Reporter
from whyso.records import Notice
from whyso.ui.render import wording

Event = TypeVar("Event")

_FINISHED = object()
_SECONDS_BETWEEN_LOOKS = 0.2
_events: ContextVar["queue.Queue[Any] | None"] = ContextVar("events", default=None)


@dataclass(frozen=True)
class Doing:
    text: str


class VisitorReporter(Reporter):
    """Tells only the visitor whose work it is."""

    def say(self, text: str) -> None:
        if events := _events.get():
            events.put(Doing(text))

    def step(self, task: str, done: int, total: int | None) -> None:
        self.say(wording.progress(task, done, total))


def watched(
    work: Callable[[], Iterable[Event]], stop: threading.Event | None = None
) -> Iterator[Event | Doing | Notice]:
    """An expected failure arrives as a Notice. Setting `stop` ends the watch at once."""
    events: queue.Queue[Any] = queue.Queue()

    def run() -> None:
        _events.set(events)
        try:
            for event in work():
                events.put(event)
        except (WhysoError, OSError) as error:
            events.put(Notice(code="failed", text=f"Failed: {error}"))
        except Exception as error:
            events.put(Notice(code="failed", text=f"Failed: {type(error).__name__}; see the log"))
            raise
        finally:
            events.put(_FINISHED)

    threading.Thread(target=run, daemon=True).start()
    while not (stop and stop.is_set()):
        try:
            event = events.get(timeout=_SECONDS_BETWEEN_LOOKS)
        except queue.Empty:
            continue
        if stop and stop.is_set():
            break  # The work takes being stopped for a failure of the model, which it is not.
        if event is _FINISHED:
            return
        if not (isinstance(event, Doing) and not events.empty()):
            yield event
    yield Notice(code="stopped", text="Stopped.")
