"""Finds the suggested questions in the background, once for all visitors."""

import threading

from whyso.api import Whyso
from whyso.records import Status
from whyso.ui.chat.jobs import Job, Progress

_LOOKING = "Looking for questions to suggest"


class Suggester:
    def __init__(self, whyso: Whyso) -> None:
        self._whyso, self._lock = whyso, threading.Lock()
        self.job, self._found_in, self._threads = Job(_LOOKING), Status(), 0
        self.job.stop()

    def progress(self, status: Status) -> Progress:
        """Its events are the questions. They are sought again once the store has changed."""
        # While a source is being read, its count grows all the time, and its date does not.
        sources = tuple(source.model_copy(update={"threads": 0}) for source in status.source_list)
        store = Status(source_list=sources, unembedded=bool(status.unembedded))
        with self._lock:
            has_lost_threads, self._threads = status.threads < self._threads, status.threads
            if store != self._found_in or has_lost_threads:
                self.job.stop()
                self.job, self._found_in = Job(_LOOKING), store
                self.job.start(lambda _: self._whyso.stream_suggestions())
            return self.job.progress
