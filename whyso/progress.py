"""How long work tells its caller what it is doing, and learns that the caller has stopped it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_stop: ContextVar[threading.Event] = ContextVar("stop")


class Reporter:
    """Says nothing. A user interface overrides what it can show."""

    def say(self, text: str) -> None:
        """One line that the user should see, such as the size of a download."""

    def step(self, task: str, done: int, total: int | None) -> None:
        """`done` of `total` parts of a task are finished. `total` is None until it is known."""

    def waiting(self, seconds: int) -> None:
        """A chat model's server was asked so long ago, and its reply has not come in yet."""


@contextmanager
def stopped_by(signal: threading.Event) -> Iterator[None]:
    """For the parts that several callers share, and that so cannot be given one caller's signal."""
    token = _stop.set(signal)
    try:
        yield
    finally:
        _stop.reset(token)


def stop_signal() -> threading.Event:
    """The signal of the `stopped_by` around this call. Without one, it is never set."""
    return _stop.get(threading.Event())
