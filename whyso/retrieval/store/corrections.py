"""The rows of the corrections, and how each finds its threads and its sentence again."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import NamedTuple

from whyso.errors import DamagedStore, WhysoError
from whyso.records import UNKNOWN_AUTHOR, Correction, CorrectionKind, Quote, Thread
from whyso.retrieval.store.chores import Chores
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.encoding import digest
from whyso.retrieval.store.standing import bare, editions_keyed
from whyso.retrieval.store.threads import read_heading, read_thread
from whyso.settings import LONGEST_QUESTION
from whyso.text.words import say_the_same, well_formed, words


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

    def said(self) -> tuple[str, ...]:
        """What a person typed, which no change to the store alters."""
        return self.question, self.kind, self.text, self.author, self.date


class _Found(NamedTuple):
    id: int
    thread: Thread
    quote: Quote


_LONGEST_NOTE, _LONGEST_NAME = 2000, 200
_MARKS = ", ".join("?" * len(Row._fields))


def checked(row: Row) -> Row:
    """The row with what a person typed on one line each, if it is whole and within its limits."""
    typed = []
    for text, what, longest in (
        (row.question, "question", LONGEST_QUESTION),
        (row.text, "note", _LONGEST_NOTE),
        (row.author, "author's name", _LONGEST_NAME),
    ):
        if len(text) > longest:
            raise WhysoError(f"the {what} has over {longest:,} characters; shorten it")
        typed.append(" ".join(well_formed(text).split()))
    question, note, author = typed
    if not words(question):
        raise WhysoError("give the question whose answer is to be corrected")
    if not (note if row.kind == "note" else row.thread):
        raise WhysoError("give the reason as a quote or a note, or a wrong or an outdated thread")
    return row._replace(question=question, text=note, author=author or UNKNOWN_AUTHOR)


def fingerprint(sentence: str) -> str:
    return digest(bare(sentence))


def _body_of(thread: Thread, post: str | None) -> str | None:
    return next((digest(each.raw) for each in thread.posts if each.id == post), None)


class CorrectionRows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, row: Row) -> None:
        """In place of any with its id. A sentence's words are kept only if the store holds them."""
        with self._db.transaction():
            self.delete(row.id)
            self._db.rows(f"INSERT INTO corrections VALUES ({_MARKS})", self._anchored(row))

    def delete(self, id: str) -> None:
        self._db.require_writable()
        self._db.rows("DELETE FROM corrections WHERE id = ?", [id])

    def rows(self) -> list[Row]:
        """The oldest first."""
        return self._select("1")

    def named(self, ids: Iterable[str]) -> list[Row]:
        """The oldest first."""
        return self._select("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def correction(self, row: Row) -> Correction:
        """With its sentence and its threads as they now stand."""
        with self._db.transaction(writes=False):
            id, quote = self._id_of(row.thread, row.tracker), None
            if found := self._found(row):
                id, quote = found.id, found.quote
            ids = (id, self._id_of(row.newer, row.newer_tracker))
            thread, newer = (read_heading(self._db, id) if id else None for id in ids)
        with self._db.decoding(f"the correction {row.id}"):
            return Correction(
                **{name: getattr(row, name) for name in Row._fields[:6]},
                quote=quote,
                thread=thread.key if thread else row.thread,
                newer=newer.key if newer else row.newer,
                threads=tuple(filter(None, [thread, newer])),
            )

    def is_restricted(self, row: Row) -> bool:
        """Whether its sentence is in the store only because of `--restricted`."""
        posts = found.thread.posts if (found := self._found(row)) else ()
        return any(post.restricted for post in posts if post.id == row.post or post is posts[0])

    def edition(self) -> str | None:
        """Changes whenever the corrected questions do. None if there are none."""
        listed = self._db.value("SELECT group_concat(id || question) FROM corrections")
        return digest(listed) if listed else None

    def questions(self, embedder: str) -> list[tuple[str, str, str, bytes | None]]:
        """Each one's id, question and key, with the question's vector if that has been made."""
        return self._db.rows(
            "SELECT id, question, coalesce(thread, ''), vector FROM corrections"
            " LEFT JOIN question_vectors ON correction = id AND embedder = ?",
            [embedder],
        )

    def keep_vectors(self, embedder: str, vectors: Mapping[str, bytes]) -> None:
        sql = (
            "INSERT OR REPLACE INTO question_vectors SELECT id, ?, ? FROM corrections WHERE id = ?"
        )
        self._db.require_writable()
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
            with self._db.transaction(writes=False):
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
        editions = editions_keyed(self._db, row.thread or "", row.tracker)
        if not (found := self._found(row)):
            return row._replace(
                sentence=None, body=None, edition=next(iter(editions.values()), None)
            )
        return row._replace(
            thread=found.thread.key,
            post=found.quote.post,
            fingerprint=fingerprint(found.quote.text),
            sentence=found.quote.text,
            body=_body_of(found.thread, found.quote.post),
            edition=editions[found.id],
        )

    def _found(self, row: Row) -> _Found | None:
        """A comment in the code may have moved and left its key to another, so each is tried."""
        for id in (
            editions_keyed(self._db, row.thread or "", row.tracker) if row.fingerprint else ()
        ):
            with suppress(DamagedStore):
                if quote := _sentence(row, thread := read_thread(self._db, id)):
                    return _Found(id, thread, quote)
        return None

    def _id_of(self, key: str | None, tracker: str | None) -> int | None:
        return next(iter(editions_keyed(self._db, key, tracker)), None) if key else None

    def _select(self, condition: str, *values: str) -> list[Row]:
        sql = f"SELECT * FROM corrections WHERE {condition} ORDER BY date, rowid"
        return [Row(*row) for row in self._db.rows(sql, values)]


def _sentence(row: Row, thread: Thread) -> Quote | None:
    """The marked sentence, wherever an edit, another export or another converter has put it."""
    posts = (post for post in thread.posts if post.id == row.post)
    own = [thread.quote(post, span) for post in posts for span in post.sentences]
    # Another form of export may have other ids for its posts.
    for quote in own or thread.sentences():
        if fingerprint(quote.text) == row.fingerprint:
            return quote
    # If nobody has touched its post, then only the converter or the splitter has changed.
    if not (row.sentence and row.body and row.body == _body_of(thread, row.post)):
        return None
    said = row.sentence
    alike = [quote for quote in own if say_the_same(quote.text, said)]
    return max(alike, key=lambda q: SequenceMatcher(None, q.text, said).ratio(), default=None)
