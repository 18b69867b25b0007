"""The threads as they are shown: reading and writing their rows, and the rows that index them."""

import json

from whyso.errors import StoreError
from whyso.records import REPOSITORY, Post, Thread
from whyso.retrieval.passages import passages_of
from whyso.retrieval.store.database import Database
from whyso.retrieval.store.encoding import digest, edition_of, fields_json, heading_json
from whyso.retrieval.store.maintainers import maintainers_in, note_closer
from whyso.text.words import hidden_words, identifier_parts

# Raise this in a release that turns bodies into text, splits them or indexes their words in
# another way. Each thread of an older store is then converted again, from its posts' raw bodies.
CONVERSION = 2
# The condition on a row of `threads` that Thread.in_repository is.
IN_REPOSITORY = f"tracker LIKE '{REPOSITORY}%'"
_POSTS_A_STATEMENT = 100


def outdated_threads(db: Database) -> list[int]:
    return sorted(db.column("SELECT id FROM threads WHERE conversion < ?", [CONVERSION]))


def read_heading(db: Database, id: int) -> Thread:
    """A thread without its posts."""
    rows = db.rows(
        "SELECT key, fields, (SELECT name FROM holdings JOIN sources ON source = sources.id"
        " WHERE thread = threads.id ORDER BY incidental, source) FROM threads WHERE id = ?",
        [id],
    )
    if not rows:
        raise StoreError("a thread was removed while it was being read; try again")
    key, fields, source = rows[0]
    with db.decoding(f"the thread {key}"):
        return Thread(**json.loads(fields), source=source or "")


def read_thread(db: Database, id: int) -> Thread:
    sql = "SELECT fields, text, raw FROM posts WHERE thread = ? ORDER BY position"
    with db.transaction(writes=False):
        rows, heading = db.rows(sql, [id]), read_heading(db, id)
    with db.decoding(f"the thread {heading.key}"):
        posts = tuple(Post(**json.loads(fields), text=text, raw=raw) for fields, text, raw in rows)
    thread = heading.model_copy(update={"posts": posts})
    return thread.model_copy(update={"maintainers": maintainers_in(db, thread)})


def write_thread(db: Database, id: int | None, thread: Thread, before: Thread | None) -> int:
    """Writes a new thread, or the one with this id, which until now read as `before`."""
    edition = edition_of(thread)
    # Mined results are tied to the stored digest, which an older whyso may have made otherwise.
    says_the_same = before is not None and edition_of(before) == edition
    dates = [thread.closed, *(post.date for post in thread.posts if not post.bot)]
    written: int = db.value(
        "INSERT INTO threads (id, tracker, key, digest, newest, fields, tracker_id, conversion)"
        " VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE SET tracker = ?2, key = ?3,"
        " digest = iif(?9, digest, ?4), newest = ?5, fields = ?6, tracker_id = ?7 RETURNING id",
        [
            id,
            thread.tracker,
            thread.key,
            edition,
            max(filter(None, dates), default=None),
            heading_json(thread),
            thread.tracker_id or None,
            CONVERSION,
            says_the_same,
        ],
    )
    for table in ("links", "former_keys"):
        db.rows(f"DELETE FROM {table} WHERE thread = ?", [written])
    for link in thread.links:
        db.rows("INSERT INTO links VALUES (?, ?, ?)", [written, link.kind, link.key])
    for key in thread.former_keys:
        db.rows("INSERT OR IGNORE INTO former_keys VALUES (?, ?)", [written, key])
    note_closer(db, written, thread)
    if before is None or (before.title, before.posts) != (thread.title, thread.posts):
        (_write_post_fields if says_the_same else write_posts)(db, written, thread)
    return written


def _write_post_fields(db: Database, id: int, thread: Thread) -> None:
    """For posts whose words are as they were, so that their passages stay."""
    for position, post in enumerate(thread.posts):
        db.rows(
            "UPDATE posts SET fields = ? WHERE thread = ? AND position = ?",
            [fields_json(post, {"text", "raw"}), id, position],
        )


def write_posts(db: Database, id: int, thread: Thread) -> None:
    """Writes the thread's posts afresh, with their passages and their keyword index."""
    for table in ("posts", "passages"):
        db.rows(f"DELETE FROM {table} WHERE thread = ?", [id])
    rows = []
    for position, post in enumerate(thread.posts):
        title, fields = "" if position else thread.title, fields_json(post, {"text", "raw"})
        hidden = hidden_words(f"{title} {post.text}")
        rows.append([id, position, post.bot, title, fields, post.text, post.raw, hidden])
    # The keyword index writes out what it holds at each such statement, so there are few of them.
    for start in range(0, len(rows), _POSTS_A_STATEMENT):
        some = rows[start : start + _POSTS_A_STATEMENT]
        marks = ", ".join(["(NULL, ?, ?, ?, ?, ?, ?, ?, ?)"] * len(some))
        db.rows(f"INSERT INTO posts VALUES {marks}", [value for row in some for value in row])
    _index(db, id, thread)


def _index(db: Database, id: int, thread: Thread) -> None:
    def add_words(table: str, row: int, text: str) -> None:
        titled = f"{thread.title} {text}"
        parts = " ".join([*identifier_parts(titled), hidden_words(titled)])
        db.rows(
            f"INSERT OR REPLACE INTO {table} (rowid, title, text, parts) VALUES (?, ?, ?, ?)",
            [row, thread.title, text, parts],
        )

    passages = list(passages_of(thread))
    # All come before their words, since each would make the index write out those before it.
    rows = [
        db.value(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id",
            [id, passage.position, passage.start, passage.end, digest(passage.titled())],
        )
        for passage in passages
    ]
    for row, passage in zip(rows, passages, strict=True):
        add_words("passage_words", row, passage.text)
    paths = dict.fromkeys(post.path for post in thread.posts if post.path)
    add_words("thread_words", id, "\n".join([*(p.text for p in passages), *paths]))
