"""The half of the API that fills the store and keeps it up to date. api.py adds the questions."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from whyso.agents.mining import Mining
from whyso.cluster import require_cluster, workers_for
from whyso.errors import ModelError, SourceError, StoreError
from whyso.lazy import built_once
from whyso.models.chat.shared import SharedChatModel
from whyso.progress import Reporter
from whyso.records import (
    Added,
    Notice,
    Source,
    Status,
    Thread,
)
from whyso.retrieval.beginning import how_to_begin
from whyso.retrieval.on_demand import OnDemand
from whyso.retrieval.removing import remove_source, remove_thread
from whyso.retrieval.store import Store
from whyso.settings import EMBEDDER, Settings, expand_home, load_settings
from whyso.views.corrections import Corrections

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from whyso.agents.rules.rulebook import Rulebook
    from whyso.cluster.workers import Workers
    from whyso.retrieval.importing import Importer
    from whyso.retrieval.search import Search

# A question waits for this many passages to be embedded, but not for an unfinished `add`.
_EMBEDDED_ON_THE_WAY = 2000


class Keeper:
    def __init__(
        self,
        settings: Settings | None = None,
        reporter: Reporter | None = None,
        model: "BaseChatModel | None" = None,
    ) -> None:
        self.settings = settings or load_settings()
        self._reporter = reporter or Reporter()
        self._chat_model = SharedChatModel(self.settings, self._reporter, model)
        self._store = Store(self.settings.home, self._reporter)
        self._mining = Mining(self._store, self.settings, self._reporter, self._chat_model)
        self._on_demand = OnDemand(self._store, self._fetch_thread if self.settings.fetch else None)
        self.conversations = self._store.conversations
        self.corrections = Corrections(self._store, self._reporter)

    def keep_to_known_sites(self) -> None:
        """For a shared server: from now on, fetch only from the sites of the live sources."""
        self._on_demand.keeps_to_known_sites = True

    def keep_to_searching(self, sites: Sequence[str]) -> None:
        """For an agent: from now on fetch no link, and ask the own search of these sites alone."""
        self._on_demand.keep_to_searching(sites)

    def add(self, source: str | Path, *, restricted: bool = False, embed: bool = True) -> Added:
        """Reads a file, folder, archive or live tracker. Without `embed`, call `embed()` later."""
        self._on_demand.require_allowed_site(source)
        if added := self.corrections.read(source):
            return added
        if embed:
            self.require_cluster()
        added = self._importer.add(source, restricted=restricted, restore=True)
        return self._embedded(added) if embed else added

    def add_upload(self, file: Path, uploader: str) -> Added:
        """For a server: moves a visitor's file into the store's folder, and reads it there."""
        from whyso.retrieval.uploads import kept_upload

        with kept_upload(self._store, file, uploader) as kept:
            return self.add(kept, embed=False)

    def sync(self, source: str, *, full: bool = False, embed: bool = True) -> Added:
        """Reads what changed in one source. `full` reads it all, and drops what was deleted."""
        if embed:
            self.require_cluster()
        added = self._importer.add(self._source_named(source).location, full=full)
        return self._embedded(added) if embed else added

    def require_cluster(self) -> None:
        """Fails within seconds if the setting `ray` names a cluster that does not answer."""
        require_cluster(self.settings)

    def embed(self, *, here: bool = False) -> tuple[Notice, ...]:
        """Embeds the passages that have no vector yet, and looks for rules in new threads.

        With `here`, no Ray cluster is used even if one is set.
        """
        self._store.db.require_writable()
        with nullcontext() if here else workers_for(self.settings, self._reporter) as workers:
            return self._embed(workers)

    def remove(self, name: str) -> int:
        """Removes a source or one thread, and says how many threads went."""
        is_source = any(name in (s.name, s.location) for s in self._store.sources.listed())
        if not is_source and self._store.find(name):
            return remove_thread(self._store, self._store.find_one(name))
        return remove_source(self._store, self._source_named(name), self._reporter)

    def status(self) -> Status:
        sources = self._store.sources.listed()
        return Status(
            threads=self._store.coverage().threads,
            in_repository=sum(source.in_repository for source in sources),
            posts=self._store.post_count(),
            sources=len(sources),
            mined=len(self._store.mined_ids(self._mining.version)) if sources else 0,
            unembedded=self._store.unembedded_count(EMBEDDER),
            source_list=tuple(sources),
        )

    def mine(self, limit: int | None = None) -> int:
        """Mines the threads that are new or have changed, and says how many there were.

        If the chat miner fails on some, the others are mined and kept before MinedInPart is raised.
        """
        self._store.db.require_writable()
        require_cluster(self.settings, to_mine=True)
        self._require_threads()
        waiting = self._mining.waiting(limit)
        with workers_for(self.settings, self._reporter) as workers:
            self._mining.mine_all(waiting, workers.mine if workers else None)
        return len(waiting)

    def mining_cost(self, limit: int | None = None) -> tuple[int, int]:
        """How many threads `mine` would mine, and about how many tokens that would send."""
        self._require_threads()
        waiting = self._mining.waiting(limit)
        return len(waiting), self._mining.tokens_to_send(waiting)

    def mined_threads(self) -> Iterator[Thread]:
        """Every thread that the chosen miner has mined."""
        return self._mining.kept()

    def _embed(self, workers: "Workers | None") -> tuple[Notice, ...]:
        try:
            if self._store.unembedded(EMBEDDER, limit=1):
                self._search.index.embed_missing(self._reporter, workers.embed if workers else None)
        except ModelError as error:
            text = f"The threads are stored but not yet embedded: {error}. Then run `whyso sync`."
            return (Notice(code="model_failed", text=text),)
        self._store.chores.cross_off("embed")
        return self._rulebook.catch_up(workers.find_rules if workers else None)

    def _embedded(self, added: Added) -> Added:
        return added.model_copy(update={"warnings": (*added.warnings, *self.embed())})

    def _embed_after_conversion(self) -> None:
        """A new version of whyso may have changed passages, and the user need not know of that."""
        if self._store.chores.is_due("embed") and not self._store.db.is_read_only():
            self.embed(here=True)

    def _fetch_thread(self, link: str) -> None:
        self._importer.add(link, incidental=True)
        if self._store.unembedded_count(EMBEDDER) < _EMBEDDED_ON_THE_WAY:
            self.embed(here=True)

    def _require_threads(self) -> None:
        if not self._store.coverage().threads:
            raise StoreError(f"the store is empty; {how_to_begin()}")

    def _source_named(self, name: str) -> Source:
        path = expand_home(name).resolve()
        for spelling in (name, name.rstrip("/"), str(path), str(path / ".git")):
            for source in self._store.sources.listed():
                if spelling in (source.name, source.location):
                    return source
        raise SourceError(f"{name} is not in the store; `whyso status` lists its sources")

    @built_once
    def _importer(self) -> "Importer":
        from whyso.retrieval.importing import Importer

        return Importer(self._store, self._reporter)

    @built_once
    def _search(self) -> "Search":
        from whyso.models.encoders import Embedder
        from whyso.retrieval.search import Search

        embedder = Embedder(self.settings.cache, self._reporter, self.settings.device)
        return Search(self._store, embedder)

    @built_once
    def _rulebook(self) -> "Rulebook":
        from whyso.agents.rules.rulebook import Rulebook

        return Rulebook(self._search, self.settings.cache, self._reporter)
