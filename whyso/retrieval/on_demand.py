"""Fetches the threads that a user links to, and keeps a shared server to the sites it knows."""

from collections.abc import Callable, Iterable
from pathlib import Path

from whyso.errors import SourceError, StoreError
from whyso.records import Notice
from whyso.retrieval.lineage import thread_links_in
from whyso.retrieval.sources.links import thread_named_by
from whyso.retrieval.sources.live import places_at_url, site_of
from whyso.retrieval.store import Store
from whyso.retrieval.stored_projects import project_scope


class OnDemand:
    """`fetch` puts one linked thread in the store. Without it, nothing is fetched."""

    def __init__(self, store: Store, fetch: Callable[[str], None] | None) -> None:
        self._store, self._fetch = store, fetch
        self.keeps_to_known_sites = False
        self._only_searches: set[str] | None = None  # the sites

    def keep_to_searching(self, sites: Iterable[str]) -> None:
        self._only_searches = set(map(_site_named, sites))

    def fetch_if_new(self, name: str) -> None:
        may_fetch = self._only_searches is None
        if self._fetch and may_fetch and thread_named_by(name) and not self._store.find(name):
            self.require_allowed_site(name)
            self._fetch(name)

    def fetch_links(self, question: str) -> list[Notice]:
        """A link that cannot be fetched is only a warning, if the store has anything else."""
        warnings = []
        for link in thread_links_in(question):
            try:
                self.fetch_if_new(link)
            except (SourceError, StoreError) as error:
                text = f"A link in the question could not be fetched: {error}"
                warnings.append(Notice(code="source_failed", text=text))
        if warnings and not self._store.coverage().threads:
            raise SourceError(warnings[0].text)
        return warnings

    def must_search(self, source: str) -> bool:
        """Whether it is the URL of a project that is not stored. It must then be allowed."""
        if "://" not in source or project_scope(self._store, source):
            return False
        if not self._fetch:
            raise SourceError(
                f"{source} is not in the store, and the setting fetch is off; "
                "turn it on, or add the project with `whyso add`"
            )
        if self._only_searches is not None and _site_at(source) not in self._only_searches:
            raise SourceError(
                f"{source} is not in the store, and this server may not search its site; "
                f"its owner can allow that with --site {_site_at(source)}"
            )
        self.require_allowed_site(source)
        return True

    def require_allowed_site(self, source: str | Path) -> None:
        if self.keeps_to_known_sites and isinstance(source, str) and "://" in source:
            # An export can name any site, so only the live sources count.
            known = {site_of(each.location) for each in self._store.sources.listed() if each.live}
            if (site := _site_at(source)) not in known:
                raise SourceError(
                    f"this server fetches only from the sites of its live sources, and {site} is "
                    "not one; its owner can add the source there, or set chat_any_site"
                )


def _site_at(url: str) -> str:
    return site_of(places_at_url(url)[0].location)


def _site_named(site: str) -> str:
    """For a host, or any URL on it. It is spelt as the address of a project there would be."""
    scheme, _, rest = site.rpartition("://")
    return _site_at(f"{scheme or 'https'}://{rest.partition('/')[0]}/a/project")
