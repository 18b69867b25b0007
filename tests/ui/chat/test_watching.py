"""Watching work that runs in the background."""

import threading

from whyso.errors import ModelError
from whyso.ui.chat.watching import watched


def test_work_that_is_stopped_is_not_said_to_have_failed():
    stop = threading.Event()

    def work():
        stop.wait(0.01)  # By then the watcher waits for an event.
        stop.set()
        raise ModelError("stopped")

    assert [notice.text for notice in watched(work, stop)] == ["Stopped."]
