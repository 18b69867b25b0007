"""What a worker does with a batch. It has no store, and keeps no thread's text."""

import hashlib
import json
import os
import socket
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from filelock import FileLock
from numpy.typing import ArrayLike, NDArray

from whyso.agents.rules.rulebook import LikelyRules, likely_rules
from whyso.agents.rules.spotter import Spotter
from whyso.errors import ModelError, WhysoError
from whyso.lazy import LOADING
from whyso.miner.card import SHIPPED, miner_version
from whyso.miner.loading import open_miner
from whyso.models.downloads import first_line
from whyso.models.encoders import Embedder, Vectors
from whyso.progress import Reporter
from whyso.records import Post, Thread
from whyso.settings import Settings

Files = dict[str, NDArray[np.uint8]]

_TRIAL = (
    "The queue grows without limit when a consumer stalls.",
    "We could drop the oldest message, or we could block the producer.",
    "We never drop messages, because users rely on each one arriving.",
    "Thanks, I will look at it tomorrow.",
)
# As a share of the length of the trial's result. Between int8 and float32 it is up to 0.12.
_MOST_DIFFERENCE = 0.25


class Job(Protocol):
    """The driver makes one too, to learn what a worker's `trial` must give."""

    def __init__(self, settings: Settings, miner: Path, reporter: Reporter) -> None: ...

    def run(self, batch: Any) -> Any: ...

    def trial(self) -> ArrayLike:
        """What the job's models make of a fixed text."""


class Embedding:
    def __init__(self, settings: Settings, miner: Path, reporter: Reporter) -> None:
        self._embedder = Embedder(settings.cache, reporter, settings.device)

    def run(self, batch: list[str]) -> Vectors:
        return self._embedder.embed(batch)

    def trial(self) -> ArrayLike:
        return self._embedder.embed(_TRIAL)


class FindingRules:
    def __init__(self, settings: Settings, miner: Path, reporter: Reporter) -> None:
        self._spotter = Spotter(settings.cache, reporter, device=settings.device)
        self._embedder = Embedder(settings.cache, reporter, settings.device)

    def run(self, batch: list[str]) -> LikelyRules:
        return likely_rules(self._spotter, self._embedder, batch)

    def trial(self) -> ArrayLike:
        return np.append(self._embedder.embed(_TRIAL[:1]), self._spotter.chances(_TRIAL))


class Mining:
    def __init__(self, settings: Settings, miner: Path, reporter: Reporter) -> None:
        self._miner = open_miner(miner, reporter, settings)

    def run(self, batch: str) -> str:
        thread = Thread.model_validate_json(batch)
        try:
            return self._miner.mine(thread).model_dump_json()
        except (RuntimeError, MemoryError) as error:
            raise ModelError(f"the miner failed on {thread.key} ({first_line(error)})") from error

    def trial(self) -> ArrayLike:
        unknown: dict[str, Any] = {"author": "", "date": None, "url": None}
        posts = (
            Post(id=text, text=text, sentences=((0, len(text)),), **unknown) for text in _TRIAL
        )
        thread = Thread(key="1", title="Limit the queue", posts=tuple(posts))
        return list(self._miner.design_chances(thread).values())


_JOBS: dict[str, type[Job]] = {job.__name__: job for job in (Embedding, FindingRules, Mining)}
_ready: dict[str, Job] = {}


def order_for(job: type[Job], settings: Settings, miner: Path, reporter: Reporter) -> str:
    """Names a job, and holds what a worker needs to tell that it would do the job as we would."""
    here = settings.model_copy(update={"device": "auto"})  # The GPUs may all be elsewhere.
    with LOADING:
        own = job(here, miner, reporter)
    order = {
        "job": job.__name__,
        "device": settings.device if needs_gpu(settings) else "cpu",
        "whyso": _edition(),
        "miner": miner_version(miner),
        "trial": np.ravel(own.trial()).tolist(),
    }
    return json.dumps(order)


def needs_gpu(settings: Settings) -> bool:
    """As on one machine, the encoders leave a GPU alone unless it is asked for."""
    return settings.device not in ("auto", "cpu")


def work(order: str, miner: Files, batch: Any) -> dict[str, Any]:
    """One task on a node. Ray may run it again elsewhere, so each process checks itself."""
    try:
        if order not in _ready:
            _ready[order] = _checked_job(json.loads(order), miner)
        return {"result": _ready[order].run(batch)}
    except WhysoError as error:
        return {"failure": f"on the node {socket.gethostname()}, {error}"}


def _checked_job(order: dict[str, Any], miner: Files) -> Job:
    if order["whyso"] != _edition():
        raise ModelError("whyso's code or weights are not the same as here; install one version")
    # Each of the node's other cores has a worker of its own.
    os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    settings = Settings(device=order["device"])
    cache = settings.cache
    folder = _written(miner, cache / "miners" / order["miner"]) if miner else SHIPPED
    job = _JOBS[order["job"]](settings, folder, Reporter())
    own, wanted = np.ravel(job.trial()), np.array(order["trial"])
    if not (
        own.shape == wanted.shape
        and np.linalg.norm(own - wanted) <= _MOST_DIFFERENCE * np.linalg.norm(wanted)
    ):
        raise ModelError(
            f"a model gives other results than here; delete {cache / 'models'} there, "
            "and see that both machines have the same base models"
        )
    return job


def _written(miner: Files, folder: Path) -> Path:
    """A miner that the user trained, as a folder on this node."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        for name, content in miner.items():
            file = folder / name
            if not file.exists() or file.read_bytes() != content.data:
                file.write_bytes(content.data)
    return folder


@cache
def _edition() -> str:
    """Differs if any of whyso's code or shipped weights does, even within one version number."""
    package, digest = Path(__file__).parents[1], hashlib.sha256()
    files = [*package.rglob("*.py"), *package.rglob("weights/[!.]*")]
    for file in sorted(files, key=Path.as_posix):
        digest.update(file.read_bytes())
    return digest.hexdigest()
