"""Gathers the calls that parallel branches of the graph make at about the same moment."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_SECONDS_TO_GATHER = 0.1


class Batcher(Generic[Item, Result]):
    """One caller at a time runs everything that is waiting, for all the callers."""

    def __init__(self, run: Callable[[list[Item]], list[Result]]) -> None:
        self._run = run
        self._waiting: list[tuple[Item, Future[Result]]] = []
        self._queue_lock, self._run_lock = threading.Lock(), threading.Lock()

    def __call__(self, item: Item) -> Result:
        future: Future[Result] = Future()
        with self._queue_lock:
            self._waiting.append((item, future))
        with self._run_lock:
            if not future.done():
                time.sleep(_SECONDS_TO_GATHER)
                self._run_waiting()
        return future.result()

    def _run_waiting(self) -> None:
        with self._queue_lock:
            taken, self._waiting = self._waiting, []
        try:
            results = self._run([item for item, _ in taken])
        except BaseException as error:  # every caller must hear of it, or it would wait for ever
            for _, future in taken:
                future.set_exception(error)
        else:
            for (_, future), result in zip(taken, results, strict=True):
                future.set_result(result)
