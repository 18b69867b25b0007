"""A guard against a tracker whose list of pages never ends."""

from collections.abc import Hashable, Iterable

from whyso.errors import SourceError

# A page may rightly be empty, or repeat the one before. This many in a row is a loop.
_MOST_IDLE_PAGES = 20


class Paging:
    """Watches the pages of one list, and raises an error if they go round in circles."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._pointers: set[str] = set()
        self._items: set[Hashable] = set()
        self._idle_pages = 0

    def turn(self, items: Iterable[Hashable], pointer: str | None = None) -> None:
        """Call it before asking for more, with this page's ids and its pointer to the next."""
        before = len(self._items)
        self._items.update(items)
        self._idle_pages = 0 if len(self._items) > before else self._idle_pages + 1
        if pointer in self._pointers or self._idle_pages >= _MOST_IDLE_PAGES:
            raise SourceError(
                f"{self._host} keeps pointing to a next page that holds nothing new, so its list"
                " would never end; what was read is kept, and `whyso sync` tries again"
            )
        if pointer:
            self._pointers.add(pointer)
