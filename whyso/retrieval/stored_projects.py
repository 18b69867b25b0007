"""Finds a project in the store by its tracker's URL, also if it was added from exported files."""

from dataclasses import replace

from whyso.retrieval.scope import Scope, scope_of
from whyso.retrieval.sources.live import places_at_url
from whyso.retrieval.store import Store

# A live source with another address is a search or a single thread, and so not the project.
_EXPORTED = (
    "SELECT threads.id, name FROM threads JOIN holdings ON thread = threads.id"
    " JOIN sources ON source = sources.id WHERE NOT live AND tracker = ?1 COLLATE NOCASE"
    " AND rtrim(key, '0123456789') COLLATE NOCASE IN (?2 || '#', ?2 || '!', ?2 || '-', ?2 || '/')"
    " ORDER BY sources.id"
)


def project_scope(
    store: Store, url: str, since: str | None = None, before: str | None = None
) -> Scope | None:
    """None if the store does not hold that project. No request is made."""
    places = places_at_url(url)
    locations = {place.location.lower() for place in places}
    for source in store.sources.listed():
        if source.location.lower() in locations:
            return scope_of(store, source.name, since, before)
    for prefix in filter(None, (place.key_prefix for place in places)):
        if rows := store.db.rows(_EXPORTED, prefix):
            scope = scope_of(store, None, since, before, among={id for id, _ in rows})
            assert scope
            sources = tuple(dict.fromkeys(name for _, name in rows))
            return replace(scope, coverage=scope.coverage.model_copy(update={"sources": sources}))
    return None
