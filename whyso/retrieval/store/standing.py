"""Whether what was once quoted or listed still stands in the store."""

from collections.abc import Collection
from contextlib import suppress

from whyso.errors import DamagedStore
from whyso.records import Post, Quote, Thread
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.encoding import digest
from whyso.retrieval.store.threads import read_thread
from whyso.text.words import words


def editions_keyed(db: Database, key: str, tracker: str | None = None) -> dict[int, str]:
    """By id, the edition of each thread that has this key, and then of those that once had it."""
    rows = db.rows(
        "SELECT id, digest FROM threads WHERE id IN (SELECT id FROM threads WHERE key = ?1"
        " UNION SELECT thread FROM former_keys WHERE key = ?1)"
        # Some exports do not say which tracker they are from.
        " AND (?2 = '' OR tracker IN (?2, '')) ORDER BY key != ?1, id",
        [key, tracker or ""],
    )
    return dict(rows)


def bare(text: str) -> str:
    """The words alone, which two forms of export agree on."""
    return f" {' '.join(words(text))} "


class Standing:
    """Checks one answer, and notes what it rests on. `bodies` are those of its last check."""

    def __init__(self, db: Database, bodies: Collection[str] = ()) -> None:
        self._db, self._bodies_before = db, bodies
        self._threads: dict[int, Thread | None] = {}
        self.editions: dict[int, str] = {}
        self.bodies: set[str] = set()

    def title_of(self, thread: Thread) -> str | None:
        """Its title as it is now, or None if the thread has gone."""
        titles = [each.title for each in self._keyed(thread.key, thread.tracker)]
        return thread.title if thread.title in titles else next(iter(titles), None)

    def holds(self, quote: Quote) -> bool:
        for thread in self._keyed(quote.thread):
            if post := next((post for post in thread.posts if self._says(post, quote)), None):
                self.bodies.add(digest(post.raw))
                return True
            if bare(quote.text) in bare(thread.title):
                return True
        return False

    def _says(self, post: Post, quote: Quote) -> bool:
        # A newer converter may make other text of a body that nobody has touched.
        if post.id == quote.post and digest(post.raw) in self._bodies_before:
            return True
        # Another export may number the posts otherwise. A reply that repeats it does not count.
        if post.id != quote.post and (post.author, post.date) != (quote.author, quote.date):
            return False
        return quote.text in post.text or bare(quote.text) in bare(post.text)

    def _keyed(self, key: str, tracker: str | None = None) -> list[Thread]:
        editions = editions_keyed(self._db, key, tracker)
        self.editions |= editions
        for id in editions.keys() - self._threads.keys():
            self._threads[id] = None
            with suppress(DamagedStore):  # Removing is the way out of damage, so it must not fail.
                self._threads[id] = read_thread(self._db, id)
        return [thread for id in editions if (thread := self._threads[id])]
