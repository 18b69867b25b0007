"""The sentences that may state a rule. They are kept as places in posts, and leave with those."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whyso.records import Post, Span, Thread
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.maintainers import maintainers_in
from whyso.retrieval.store.threads import read_heading


class Place(NamedTuple):
    position: int  # of its post in the thread
    span: Span
    chance: float  # that it states a rule
    vector: NDArray[np.float32]


class Kept(NamedTuple):
    id: int
    thread: Thread  # with only the post that holds the sentence
    place: Place
    passage: int | None  # the one that holds it


def unsifted(db: Database, version: str | None = None) -> list[int]:
    """The threads that have not been looked through as they now stand, by this version or any."""
    return db.column(
        "SELECT id FROM threads WHERE NOT EXISTS"
        " (SELECT 1 FROM posts JOIN sifted ON post = posts.id WHERE thread = threads.id"
        " AND position = 0 AND version = coalesce(?, version)) ORDER BY id",
        [version],
    )


def keep_statements(
    db: Database, id: int, read: Thread, version: str, found: Iterable[Place]
) -> None:
    """Unless the thread has changed since it was `read`. Call it in a transaction."""
    rows = db.rows("SELECT id, text FROM posts WHERE thread = ? ORDER BY position", [id])
    if not rows or [text for _, text in rows] != [post.text for post in read.posts]:
        return
    db.rows("DELETE FROM statements WHERE post IN (SELECT id FROM posts WHERE thread = ?)", [id])
    for position, span, chance, vector in found:
        db.rows(
            "INSERT INTO statements VALUES (?, ?, ?, ?, ?)",
            [rows[position][0], *span, chance, vector.astype("<f2").tobytes()],
        )
    db.rows("INSERT OR REPLACE INTO sifted VALUES (NULL, ?, ?)", [rows[0][0], version])


def kept_statements(db: Database, limit: int) -> Iterator[Kept]:
    """The likeliest, thread by thread. Call it in a transaction."""
    rows = db.rows(
        "SELECT thread, fields, text, position, start, end, chance, vector,"
        " (SELECT id FROM passages WHERE (thread, position) = (posts.thread, posts.position)"
        " AND end > best.start ORDER BY start)"
        " FROM (SELECT * FROM statements ORDER BY chance DESC LIMIT ?) AS best"
        " JOIN posts ON id = post ORDER BY thread, position, start",
        [limit],
    )
    for id, own in groupby(rows, key=lambda row: row[0]):
        heading = read_heading(db, id)
        for _, fields, text, position, start, end, chance, vector, passage in own:
            with db.decoding(f"the thread {heading.key}"):
                post = Post(**json.loads(fields), text=text)
                place = Place(
                    position, (start, end), chance, np.frombuffer(vector, "<f2").astype("f")
                )
            thread = heading.model_copy(update={"posts": (post,)})
            thread = thread.model_copy(update={"maintainers": maintainers_in(db, thread)})
            yield Kept(id, thread, place, passage)


def stamp(db: Database) -> tuple[object, ...]:
    """Changes whenever what `kept_statements` gives may have."""
    return tuple(
        db.rows("SELECT count(*), max(id), (SELECT max(read) FROM sources) FROM sifted")[0]
    )


def regulars(db: Database, source: str, limit: int, fewest_threads: int) -> set[str]:
    """Those who have replied in the most threads of a source."""
    return set(
        db.column(
            "SELECT fields ->> 'author' FROM posts JOIN holdings USING (thread)"
            " WHERE position > 0 AND NOT bot AND source IN (SELECT id FROM sources WHERE name = ?)"
            " GROUP BY 1 HAVING count(DISTINCT thread) >= ?"
            " ORDER BY count(DISTINCT thread) DESC, 1 LIMIT ?",
            [source, fewest_threads, limit],
        )
    )
