"""Hands batches to the cluster's workers, a few at a time, and gives back what they made."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from whyso.agents.rules.rulebook import LikelyRules
from whyso.cluster import jobs
from whyso.cluster.connection import connected
from whyso.errors import ModelError
from whyso.miner.card import CARD, SHIPPED, WEIGHTS
from whyso.models.encoders import Vectors
from whyso.progress import Reporter
from whyso.records import Rationale, Thread
from whyso.settings import Settings

Key = TypeVar("Key")

# One at work, one to start on at once, and one so that a slow worker does not hold up the rest.
BATCHES_A_WORKER = 3
_RETRIES = 3  # of a batch whose worker died
_SECONDS_BETWEEN_COUNTS = 5  # A cluster may grow or shrink.
_SECONDS_OF_PATIENCE = 60


class Workers(ExitStack):
    """Connects at the first batch, and leaves the cluster when its `with` block ends.

    Each method takes pairs of a key and a batch, and gives each key back with the batch's result.
    The keys stay here.
    """

    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        super().__init__()
        self._address, self._settings, self._reporter = settings.ray, settings, reporter
        self._ray: Any = None
        self._counted = (0.0, 0)
        self._unit = "GPU" if jobs.needs_gpu(settings) else "CPU"

    def embed(self, batches: Iterable[tuple[Key, list[str]]]) -> Iterator[tuple[Key, Vectors]]:
        """In order, since search tells a store that is partly embedded by its last passages."""
        return self._spread(jobs.Embedding, batches, in_order=True)

    def find_rules(
        self, batches: Iterable[tuple[Key, list[str]]]
    ) -> Iterator[tuple[Key, LikelyRules]]:
        return self._spread(jobs.FindingRules, batches, in_order=True)

    def mine(self, threads: Iterable[tuple[Key, Thread]]) -> Iterator[tuple[Key, Rationale]]:
        """As they finish, since one thread can take a hundred times as long as the next."""
        miner = self._settings.miner if isinstance(self._settings.miner, Path) else SHIPPED
        # A thread's own JSON leaves its posts out.
        batches = ((key, json.dumps(thread, default=dict)) for key, thread in threads)
        for key, found in self._spread(jobs.Mining, batches, miner, in_order=False):
            yield key, Rationale.model_validate_json(found)

    def _spread(
        self,
        job: type[jobs.Job],
        batches: Iterable[tuple[Key, Any]],
        miner: Path = SHIPPED,
        *,
        in_order: bool,
    ) -> Iterator[tuple[Key, Any]]:
        batches = iter(batches)
        if not (first := list(islice(batches, 1))):
            return
        batches = chain(first, batches)
        ray = self._join()
        order = jobs.order_for(job, self._settings, miner, self._reporter)
        own = (CARD, WEIGHTS) if miner != SHIPPED else ()
        files = ray.put({name: np.fromfile(miner / name, np.uint8) for name in own})
        # Without `max_calls`, Ray would start a process, and so load the model, for each GPU batch.
        needs = {"num_cpus": 1, "num_gpus": int(self._unit == "GPU")}
        task = ray.remote(**needs, max_retries=_RETRIES, max_calls=0)(jobs.work)
        in_flight: dict[Any, Key] = {}
        while True:
            room = BATCHES_A_WORKER * max(self._count(), 1) - len(in_flight)
            for key, batch in islice(batches, max(room, 0)):
                in_flight[task.remote(order, files, batch)] = key
            if not in_flight:
                return
            for done in self._finished(list(islice(in_flight, 1 if in_order else None))):
                yield in_flight.pop(done), self._result(done)

    def _join(self) -> Any:
        if not self._ray:
            self._ray = self.enter_context(connected(self._address))
            if not self._count():
                advice = "add a node that has one, or change the setting `device`"
                raise ModelError(
                    f"the Ray cluster at {self._address} has no {self._unit}; {advice}"
                )
            self._reporter.say(
                f"Sending thread text to the Ray cluster at {self._address}. "
                f"{self._unit}s: {self._count():,}."
            )
        return self._ray

    def _count(self) -> int:
        when, count = self._counted
        if not when or time.monotonic() - when > _SECONDS_BETWEEN_COUNTS:
            count = int(self._ray.cluster_resources().get(self._unit, 0))
            self._counted = time.monotonic(), count
        return count

    def _finished(self, tasks: list[Any]) -> list[Any]:
        """Those that are done, once any is."""
        while not self._ray.wait(tasks, timeout=_SECONDS_OF_PATIENCE)[0]:
            self._reporter.say(
                "Still waiting for the cluster, which may be busy or loading a model. "
                "`ray status` shows what it is doing. Ctrl-C keeps what is done."
            )
        return list(self._ray.wait(tasks, num_returns=len(tasks), timeout=0)[0])

    def _result(self, task: Any) -> Any:
        errors = self._ray.exceptions
        try:
            reply = self._ray.get(task)
        except errors.RayTaskError as error:
            cause = str(error).strip().splitlines()[-1][:300]
            raise ModelError(
                f"a worker failed ({cause}); each node needs the same whyso installed as here"
            ) from error
        except errors.RayError as error:
            raise ModelError(
                f"the cluster lost a batch {_RETRIES + 1} times ({type(error).__name__}); "
                "its nodes may be short of memory"
            ) from error
        if "failure" in reply:
            raise ModelError(reply["failure"])
        return reply["result"]
