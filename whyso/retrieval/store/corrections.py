"""The rows of the corrections, and how each finds its threads and its sentence again."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import NamedTuple

from whyso.errors import DamagedStore
from whyso.records import Correction, CorrectionKind, Quote, Thread
from whyso.retrieval.store.chores import Chores
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.encoding import digest
from whyso.retrieval.store.standing import bare, editions_keyed
from whyso.retrieval.store.threads import read_heading, read_thread
from whyso.text.words import say_the_same


class Row(NamedTuple):
    """As the table's definition describes it."""

    id: str
    question: str
    kind: CorrectionKind
    text: str
    author: str
    date: str
    tracker: str | None = None
    thread: str | None = None
    newer_tracker: str | None = None
    newer: str | None = None
    post: str | None = None
    fingerprint: str | None = None
    sentence: str | None = None
    body: str | None = None
    edition: str | None = None


_MARKS = ", ".join("?" * len(Row._fields))


def fingerprint(sentence: str) -> str:
    return digest(bare(sentence))


def body_of(thread: Thread, post: str | None) -> str | None:
    return next((digest(each.raw) for each in thread.posts if each.id == post), None)


class CorrectionRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, row: Row) -> bool:
        """Says whether it was new. Its sentence's words are kept only if the store holds them."""
        self._db.require_writable()
        with self._db.transaction():
            sql = f"INSERT OR IGNORE INTO corrections VALUES ({_MARKS}) RETURNING 1"
            return bool(self._db.rows(sql, self._anchored(row)))

    def delete(self, id: str) -> None:
        self._db.require_writable()
        self._db.rows("DELETE FROM corrections WHERE id = ?", [id])

    def rows(self) -> list[Row]:
        """The oldest first."""
        return self._select("1")

    def named(self, ids: Iterable[str]) -> list[Row]:
        """The oldest first."""
        ids = list(ids)
        return self._select(f"id IN ({', '.join('?' * len(ids))})", *ids)

    def correction(self, row: Row) -> Correction:
        """With its sentence and its threads as they now stand."""
        with self._db.transaction(writes=False):
            id = self._id_of(row.thread, row.tracker)
            thread = read_heading(self._db, id) if id else None
            newer_id = self._id_of(row.newer, row.newer_tracker)
            newer = read_heading(self._db, newer_id) if newer_id else None
            quote = _sentence(row, read_thread(self._db, id)) if id and row.fingerprint else None
        with self._db.decoding(f"the correction {row.id}"):
            return Correction(
                **{name: getattr(row, name) for name in Row._fields[:6]},
                quote=quote,
                thread=thread.key if thread else row.thread,
                newer=newer.key if newer else row.newer,
                threads=tuple(filter(None, [thread, newer])),
            )

    def questions(self, embedder: str) -> list[tuple[str, str, bytes | None]]:
        """Each one's id and question, with the question's vector if that has been made."""
        return self._db.rows(
            "SELECT id, question, vector FROM corrections"
            " LEFT JOIN question_vectors ON correction = id AND embedder = ?",
            [embedder],
        )

    def keep_vectors(self, embedder: str, vectors: Mapping[str, bytes]) -> None:
        sql = (
            "INSERT OR REPLACE INTO question_vectors SELECT id, ?, ? FROM corrections WHERE id = ?"
        )
        with self._db.transaction():
            for id, vector in vectors.items():
                self._db.rows(sql, [embedder, vector, id])

    def redact(self) -> None:
        """Looks again for each sentence whose thread has changed, and drops words that left."""
        changed = (
            "fingerprint IS NOT NULL AND NOT EXISTS"
            " (SELECT 1 FROM threads WHERE key = corrections.thread AND digest = edition)"
        )
        for row in self._select(changed):
            if self._anchored(row) == row:
                continue
            with self._db.transaction():
                for before in self.named([row.id]):
                    after = self._anchored(before)
                    self._db.rows(
                        f"UPDATE corrections SET ({', '.join(Row._fields)}) = ({_MARKS})"
                        " WHERE id = ?",
                        [*after, row.id],
                    )
                    if before.sentence not in (None, after.sentence):
                        Chores(self._db).note("scrub")

    def _anchored(self, row: Row) -> Row:
        if not row.fingerprint:
            return row
        lost = row._replace(sentence=None, body=None, edition=None)
        editions = editions_keyed(self._db, row.thread or "", row.tracker)
        for id, edition in list(editions.items())[:1]:
            with suppress(DamagedStore):
                thread = read_thread(self._db, id)
                if not (quote := _sentence(row, thread)):
                    return lost._replace(edition=edition)
                return row._replace(
                    thread=thread.key,
                    post=quote.post,
                    fingerprint=fingerprint(quote.text),
                    sentence=quote.text,
                    body=body_of(thread, quote.post),
                    edition=edition,
                )
        return lost

    def _id_of(self, key: str | None, tracker: str | None) -> int | None:
        return next(iter(editions_keyed(self._db, key, tracker)), None) if key else None

    def _select(self, condition: str, *values: str) -> list[Row]:
        sql = f"SELECT * FROM corrections WHERE {condition} ORDER BY date, rowid"
        return [Row(*row) for row in self._db.rows(sql, values)]


def _sentence(row: Row, thread: Thread) -> Quote | None:
    """The marked sentence, wherever an edit, another export or another converter has put it."""
    sentences = thread.sentences()
    own = [quote for quote in sentences if quote.post == row.post]
    for quote in own or sentences:
        if fingerprint(quote.text) == row.fingerprint:
            return quote
    # If nobody has touched its post, then only the converter or the splitter has changed.
    if not (row.sentence and row.body and row.body == body_of(thread, row.post)):
        return None
    said = row.sentence
    alike = [quote for quote in own if say_the_same(quote.text, said)]
    return max(alike, key=lambda q: SequenceMatcher(None, q.text, said).ratio(), default=None)
