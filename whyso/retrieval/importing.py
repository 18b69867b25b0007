"""Put what a source yields into the store, committing as it goes."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from whyso.errors import SourceError
from whyso.progress import Reporter
from whyso.records import Added, Notice, Thread
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.store import Store

_THREADS_A_COMMIT = 50


class Importer:
    def __init__(self, store: Store, reporter: Reporter) -> None:
        self.store, self.reporter = store, reporter

    def is_thread_link(self, name: str) -> bool:
        return False

    def sync(self, name: str, *, full: bool) -> Added:
        return self.add(next(s.location for s in self.store.sources() if s.name == name))

    def add(self, path: str | Path, *, restricted: bool = False) -> Added:
        return add_path(self.store, Path(path), self.reporter)


def add_path(store: Store, path: Path, reporter: Reporter) -> Added:
    path = path.expanduser()
    location = path.resolve()
    name = location.name if path.is_dir() else location.name.removesuffix("".join(_endings(path)))
    task = f"Reading {location.name}"
    effects: Counter[str] = Counter()
    notices: list[Notice] = []
    source = None
    for threads in _batches(read_path(path), notices):
        source = source or store.register(name, str(location))
        effects.update(store.put(source, threads))
        reporter.step(task, effects.total(), None)
    if source is None:
        others = f" (and {len(notices) - 1} more like it)" if len(notices) > 1 else ""
        raise SourceError(notices[0].text + others if notices else f"{path} holds no threads")
    store.mark_read(source)
    reporter.step(task, effects.total(), effects.total())
    return Added(source=store.source_name(source), warnings=tuple(notices), **effects)


def _endings(path: Path) -> list[str]:
    return path.suffixes[-2:] if ".tar" in path.suffixes[-2:] else path.suffixes[-1:]


def _batches(items: Iterable[Thread | Notice], notices: list[Notice]) -> Iterable[list[Thread]]:
    batch = []
    for item in items:
        if isinstance(item, Notice):
            notices.append(item)
        else:
            batch.append(item)
        if len(batch) == _THREADS_A_COMMIT:
            yield batch
            batch = []
    if batch:
        yield batch
