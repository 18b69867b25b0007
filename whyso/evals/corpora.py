"""A store for each labelled corpus, kept in the cache so that it is read and embedded once."""

import hashlib
from functools import cached_property
from pathlib import Path

from whyso.api import Whyso
from whyso.errors import ModelError, SourceError
from whyso.evals.labelled import DataFolder
from whyso.evals.results import PACKAGE, content_digest, digest
from whyso.progress import Reporter
from whyso.records import Quote, Thread
from whyso.retrieval.store import Store
from whyso.settings import Settings

# The code that decides what a store holds once it has read a corpus.
_READING_CODE = (
    "records",
    "text",
    "retrieval/sources",
    "retrieval/store",
    "retrieval/importing.py",
    "retrieval/passages.py",
)
LAST_READING = "last-reading.txt"  # in a corpus's store: a digest of all that it was read from


def corpus_settings(
    data: DataFolder, corpus: str, settings: Settings, reporter: Reporter, *, embed: bool = True
) -> Settings:
    """Settings whose store holds that corpus and nothing else. The user's store is not touched."""
    path = data.corpus_path(corpus).resolve()
    name = f"{path.name.partition('.')[0]}-{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    home = settings.cache / "corpora" / name
    own = settings.model_copy(update={"home": home, "check": False, "fetch": False})
    whyso = Whyso(own, reporter)
    _read_if_changed(whyso, path)
    if embed and (failures := whyso.embed()):
        raise ModelError(failures[0].text)
    return own


def _read_if_changed(whyso: Whyso, corpus: Path) -> None:
    store, last = Store(whyso.settings.home), whyso.settings.home / LAST_READING
    inputs = [content_digest(path) for path in (corpus, *(PACKAGE / p for p in _READING_CODE))]

    def reading() -> str:
        # The time shows a later reading by a version of whyso that does not write this file.
        return digest([inputs, [source.read for source in store.sources.listed()]])

    if last.exists() and last.read_text(encoding="utf-8") == reading():
        return
    last.unlink(missing_ok=True)
    if known := store.sources.listed():
        whyso.sync(known[0].name, full=True, embed=False)
    else:
        whyso.add(corpus, embed=False)
    last.write_text(reading(), encoding="utf-8")


class Corpus:
    """A labelled corpus in its store, where the labels' threads are looked up."""

    def __init__(
        self,
        data: DataFolder,
        name: str,
        settings: Settings,
        reporter: Reporter,
        *,
        embed: bool = True,
    ) -> None:
        self.name = name
        if data.path.is_file():
            # The corrections are the labels, so whyso must answer without them.
            own = {"check": False, "fetch": False, "corrections": False}
            self.settings = settings.model_copy(update=own)
            self._store = Store(settings.home)
            self.digest = digest(self._store.db.column("SELECT digest FROM threads ORDER BY id"))
            return
        self.digest = content_digest(data.corpus_path(name))
        self.settings = corpus_settings(data, name, settings, reporter, embed=embed)
        self._store = Store(self.settings.home)

    @property
    def is_mail(self) -> bool:
        return bool(self._thread_of_mail)

    def key_of(self, thread: str, post: str = "") -> str | None:
        """whyso's key for the thread that holds a labelled post."""
        id = self.id_of(thread, post)
        return None if id is None else self._store.heading(id).key

    def thread_of(self, quote: Quote) -> Thread:
        id = self.id_of(quote.thread, quote.post)
        if id is None:
            raise SourceError(f"{quote.thread} is quoted, but is not in {self.name}")
        return self._store.thread(id)

    def id_of(self, thread: str, post: str) -> int | None:
        """Labels group mail by subject and whyso by references, so a mail's own id comes first."""
        return self._thread_of_mail.get(post) or next(iter(self._store.find(thread)), None)

    @cached_property
    def _thread_of_mail(self) -> dict[str, int]:
        return dict(
            self._store.db.rows(
                "SELECT fields ->> 'id', thread FROM posts"
                " WHERE thread IN (SELECT id FROM threads WHERE fields ->> 'kind' = 'mail')"
            )
        )


class Corpora:
    """A data folder's corpora by name. Each is opened when it is first needed."""

    def __init__(self, data: DataFolder, settings: Settings, reporter: Reporter) -> None:
        self._data, self._settings, self._reporter = data, settings, reporter
        self._opened: dict[str, Corpus] = {}

    def __getitem__(self, name: str) -> Corpus:
        if name not in self._opened:
            self._opened[name] = Corpus(self._data, name, self._settings, self._reporter)
        return self._opened[name]
