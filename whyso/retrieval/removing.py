"""Takes a source or a thread out of the store, and leaves no trace of its text."""

from whyso.errors import StoreError
from whyso.progress import Reporter
from whyso.records import Source
from whyso.retrieval.store import Store
from whyso.retrieval.store.folder import delete_upload


def remove_thread(store: Store, id: int) -> int:
    store.db.require_writable()
    store.copies.remove_thread(id)
    store.scrub()
    return 1


def remove_source(store: Store, source: Source, reporter: Reporter) -> int:
    """Says how many threads went with it. One that another source also holds stays."""
    store.db.require_writable()
    with store.db.transaction():
        if not (id := store.sources.at(source.location)):
            return 0  # Another process has just removed it.
        others = store.copies.entangled_with(id) if store.sources.keeps_restricted(id) else []
        removed = store.copies.remove_source(id)
        try:
            delete_upload(store.db.path.parent, source.location)
        except OSError as error:
            raise StoreError(f"the upload could not be deleted, so it stays: {error}") from error
    store.scrub()
    for other in others:
        reporter.say(
            f"{other} may still hold restricted comments of {source.name}, since an older whyso "
            f"kept one copy of a thread for both. `whyso sync --full {other}` takes them out."
        )
    return removed
