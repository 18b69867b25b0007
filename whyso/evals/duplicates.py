"""People's own labels of precedents: a thread that was closed as a duplicate names one."""

from collections.abc import Iterator

from whyso.retrieval import lineage
from whyso.retrieval.store import Store


def duplicates_in(store: Store, *, reversed_too: bool = False) -> dict[int, list[int]]:
    """By the id of each duplicate, the earlier threads that it names.

    With `reversed_too`, a thread also counts as the duplicate of one that was closed in its favour.
    """
    found: dict[int, list[int]] = {}
    for id, named in _linked_pairs(store):
        opened, other = store.heading(id).created, store.heading(named).created
        if opened and other and (other < opened or (reversed_too and opened < other)):
            later, earlier = (id, named) if other < opened else (named, id)
            found.setdefault(later, []).append(earlier)
    return found


def _linked_pairs(store: Store) -> Iterator[tuple[int, int]]:
    linking = "SELECT DISTINCT thread FROM links WHERE kind = 'duplicates' ORDER BY thread"
    for id in store.db.column(linking):
        yield from ((id, named) for named in lineage.linked(store, id, "duplicates"))
