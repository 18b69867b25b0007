"""Runs visitors' work in threads of its own, so that it outlasts a reload or a lost connection."""

import threading
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import NamedTuple, TypeVar

from whyso.errors import WhysoError
from whyso.progress import Reporter, stopped_by
from whyso.records import Notice
from whyso.ui.render import wording

Event = TypeVar("Event")
Work = Callable[["Job"], Iterable[object]]

_MOST_AT_ONCE = 8  # for each visitor
_SECONDS_KEPT = 900  # after its last change, for a page that has lost its connection
_SECONDS_OF_PATIENCE = 3
# A job's id begins with this, so an id that does not is from before a restart.
THIS_RUN = uuid.uuid4().hex[:8]
_current: ContextVar["Job"] = ContextVar("job")


class Progress(NamedTuple):
    """A job at one moment."""

    id: str
    title: str
    began: str
    doing: str | None  # None once it is over
    events: tuple[object, ...] = ()
    stoppable: bool = True
    changes: int = 0

    @property
    def edition(self) -> str:
        return f"{self.id}:{self.changes}"

    def each(self, kind: type[Event]) -> list[Event]:
        return [event for event in self.events if isinstance(event, kind)]

    def last(self, kind: type[Event]) -> Event | None:
        return next(reversed(self.each(kind)), None)


class _Stopped(BaseException):
    """Ends a long task as Ctrl-C would, so that no handler takes it for the task's own failure."""


class Job:
    def __init__(self, doing: str, title: str = "", *, stoppable: bool = True) -> None:
        began = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self.progress = Progress(THIS_RUN + uuid.uuid4().hex, title, began, doing, (), stoppable)
        self.changed = time.monotonic()
        self.cancelled = threading.Event()
        self.has_news = threading.Event()  # its first event has come, or it is over
        self._lock = threading.Lock()

    @property
    def is_running(self) -> bool:
        return self.progress.doing is not None

    def tell(self, doing: str | None, *events: object) -> None:
        """Nothing is heard of a job that is over, such as a stopped model's complaint."""
        with self._lock:
            was = self.progress
            if was.doing is not None and (events or doing != was.doing):
                self.progress = was._replace(
                    doing=doing, events=(*was.events, *events), changes=was.changes + 1
                )
                self.changed = time.monotonic()
        if events or doing is None:
            self.has_news.set()

    def stop(self) -> None:
        self.tell(None, Notice(code="stopped", text="Stopped."))
        self.cancelled.set()

    def start(self, work: Work) -> None:
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def _run(self, work: Work) -> None:
        _current.set(self)
        doing = self.progress.doing
        try:
            with stopped_by(self.cancelled), suppress(_Stopped):
                for event in work(self):
                    self.tell(doing, event)
        except (WhysoError, OSError) as error:
            self.tell(None, failure(error))
        except Exception as error:
            self.tell(None, failure(f"{type(error).__name__}; see the server's log"))
            raise
        finally:
            self.tell(None)


def failure(cause: object) -> Notice:
    return Notice(code="failed", text=f"Failed: {cause}")


class Jobs:
    """Each job has a visitor, and a place on their page, such as a conversation."""

    def __init__(self) -> None:
        self._jobs: dict[Job, tuple[str, str]] = {}
        self._lock = threading.Lock()

    def start(self, visitor: str, place: str, job: Job, work: Work) -> None:
        if sum(each.is_running for each in self.of(visitor)) >= _MOST_AT_ONCE:
            raise WhysoError(f"{_MOST_AT_ONCE} of your requests are running; wait, or stop one")
        oldest = time.monotonic() - _SECONDS_KEPT
        with self._lock:
            kept = {j: at for j, at in self._jobs.items() if j.is_running or j.changed > oldest}
            self._jobs = kept | {job: (visitor, place)}
        job.start(work)

    def of(self, visitor: str, place: str | None = None) -> list[Job]:
        """The oldest first."""
        return [j for j, at in self._jobs.items() if at[0] == visitor and place in (None, at[1])]

    def clear(self, visitor: str, place: str) -> None:
        gone = self.of(visitor, place)
        for job in gone:
            job.stop()
        with self._lock:
            self._jobs = {job: at for job, at in self._jobs.items() if job not in gone}


class VisitorReporter(Reporter):
    """Tells only the visitor whose work it is. If they stop it, it ends at its next step.

    A page shows a line only until the next, so what is said goes to the server's `owner` too.
    """

    def __init__(self, owner: Reporter | None = None) -> None:
        self._owner = owner or Reporter()

    def say(self, text: str) -> None:
        self._owner.say(text)
        _tell_visitor(text)

    def step(self, task: str, done: int, total: int | None) -> None:
        if not (job := _current.get(None)):  # such as the upgrade of the store, at the start
            self._owner.step(task, done, total)
        elif job.cancelled.is_set():
            raise _Stopped
        else:
            job.tell(wording.progress(task, done, total))

    def waiting(self, seconds: int) -> None:
        if seconds >= _SECONDS_OF_PATIENCE:
            _tell_visitor(f"Waiting for the model's reply: {seconds} s")


def _tell_visitor(text: str) -> None:
    if job := _current.get(None):
        job.tell(text)
