"""FTS5 queries. Every word is quoted, so nothing that a user types is query syntax."""

import json
import re
from collections.abc import Iterable
from math import log

import numpy as np

from whyso.records import Match, Matches, Post, Span
from whyso.retrieval.passages import Passage
from whyso.retrieval.row_ids import RowIds, row_ids
from whyso.retrieval.scope import Scope
from whyso.retrieval.store import Store
from whyso.retrieval.store.database import Database
from whyso.text.words import (
    content_words,
    has_unspaced_script,
    signed_names,
    spaced_out,
    unspaced_pairs,
    words,
)

_MOST_TERMS = 40
_MOST_SCORED = 20_000  # rows; BM25 takes ten times as long for a row as finding it does
_LONGEST_MATCH = 300
_SIGN = re.compile(r"[^\w\s]")


def query_terms(question: str) -> list[str]:
    spaced = [word for word in content_words(spaced_out(question)) if not has_unspaced_script(word)]
    terms = [*spaced, *signed_names(question), *unspaced_pairs(question)] or words(question)
    return list(dict.fromkeys(terms))[:_MOST_TERMS]


def best_passages(
    db: Database, terms: list[str], limit: int, scope: Scope | None = None
) -> dict[int, float]:
    """Passage ids with their BM25, best first."""
    among = scope.rows(db, "passages") if scope else None
    return _ranked(db, "passage_words", "1.0, 1.0, 0.5", terms, limit, among)


def best_threads(
    db: Database, terms: list[str], limit: int, scope: Scope | None = None
) -> dict[int, float]:
    """Thread ids with the BM25 of all their prose, best first."""
    among = scope.rows(db, "threads") if scope else None
    return _ranked(db, "thread_words", "3.0, 1.0, 0.5", terms, limit, among)


def threads_with(db: Database, term: str) -> set[int]:
    return set(rows_with(db, "thread_words", term).tolist())


def rows_with(db: Database, table: str, term: str) -> RowIds:
    return row_ids(db, f"SELECT rowid AS id FROM {table} WHERE {table} MATCH ?", [_phrase(term)])


def threads_with_prefix(db: Database, start: str) -> list[int]:
    """Those in which any word begins so, even in code or a link."""
    sql = "SELECT DISTINCT thread FROM post_words JOIN posts ON id = post_words.rowid"
    return db.column(f"{sql} WHERE post_words MATCH ?", [f"{_phrase(start)} *"])


def rarity(holders: int, threads: int) -> float:
    return log((threads + 1) / (holders + 0.5))


def read_passages(db: Database, ids: Iterable[int]) -> dict[int, tuple[int, Passage]]:
    """By passage id: the id of its thread, and the passage."""
    rows = db.rows(
        "SELECT passages.id, thread, position, start, end, title, text FROM json_each(?)"
        " CROSS JOIN passages ON passages.id = value"
        " CROSS JOIN passage_words ON passage_words.rowid = value",
        [json.dumps(list(ids))],
    )
    return {id: (thread, Passage(*fields)) for id, thread, *fields in rows}


def threads_saying(db: Database, text: str) -> dict[int, int]:
    """The threads with a post that holds all the words, best first, each with that post's place."""
    phrases = _phrases(text)
    if not phrases:
        return {}
    # The index drops signs, so to it `.NET` is `net`, and `C` is also in `C#`. The posts that
    # hold such a word as it was typed come first.
    typed = [_as_typed(each) for each in phrases if _SIGN.search(each) or len(each) == 1]
    rows = db.rows(
        "SELECT thread, position, iif(?, posts.title || ' ' || posts.text, '')"
        " FROM post_words JOIN posts ON id = post_words.rowid"
        " WHERE post_words MATCH ? ORDER BY bm25(post_words, 3.0, 1.0)",
        [bool(typed), " ".join(map(_phrase, [*phrases, *signed_names(text)]))],
    )
    rows.sort(key=lambda row: sum(not pattern.search(row[2]) for pattern in typed))
    best_post: dict[int, int] = {}
    for thread, position, _ in rows:
        best_post.setdefault(thread, position)
    return best_post


def exact_matches(store: Store, text: str, limit: int, scope: Scope | None = None) -> Matches:
    found = threads_saying(store.db, text).items()
    best_post = {id: position for id, position in found if not scope or id in scope.threads}
    phrases = _phrases(text)[:_MOST_TERMS]
    matches = []
    for id, position in list(best_post.items())[:limit]:
        thread = store.thread(id)
        span = _where(thread.posts[position], phrases)
        matches.append(
            Match(thread=thread, quote=thread.quote(thread.posts[position], span) if span else None)
        )
    searched = scope.coverage if scope else store.coverage()
    return Matches(words=text, total=len(best_post), matches=tuple(matches), searched=searched)


def _where(post: Post, phrases: list[str]) -> Span | None:
    """The sentence, or else the stretch of code, that holds the most of the phrases."""
    spaced = not has_unspaced_script(post.text)
    start_of_word, gap = (r"(?<![^\W_])", r"[\W_]+") if spaced else (r"(?<![a-z0-9])", r"[\W_]*")
    pieces = (re.findall(r"[^\W_]+", spaced_out(phrase)) for phrase in phrases)
    patterns = [re.compile(start_of_word + gap.join(own), re.IGNORECASE) for own in pieces]
    patterns += map(_as_typed, phrases)
    around = []
    for found in filter(None, (pattern.search(post.text) for pattern in patterns)):
        start = max(
            post.text.rfind("\n", 0, found.start()) + 1, found.start() - _LONGEST_MATCH // 2
        )
        line_end = (post.text + "\n").find("\n", found.end())
        around.append((start, min(line_end, found.end() + _LONGEST_MATCH // 2)))
    if not around:
        return None
    spans = [*post.sentences, *around]
    return max(spans, key=lambda span: sum(bool(p.search(post.text, *span)) for p in patterns))


def _as_typed(phrase: str) -> re.Pattern[str]:
    """Matches the phrase with its signs, and not as a part of a longer name."""
    return re.compile(rf"(?<![a-z0-9]){re.escape(phrase)}(?![a-z+#])", re.IGNORECASE)


def _ranked(
    db: Database, table: str, weights: str, terms: list[str], limit: int, among: RowIds | None
) -> dict[int, float]:
    if not terms:
        return {}
    scored = _worth_scoring(db, table, terms, among)
    return dict(
        db.rows(
            f"SELECT rowid, -bm25({table}, {weights}) AS score FROM {table} WHERE {table} MATCH ?1"
            # The plus keeps SQLite from running the query again for each of these rows.
            " AND (?3 IS NULL OR +rowid IN (SELECT value FROM json_each(?3)))"
            " ORDER BY score DESC LIMIT ?2",
            [" OR ".join(map(_phrase, terms)), limit, scored],
        )
    )


def _worth_scoring(db: Database, table: str, terms: list[str], among: RowIds | None) -> str | None:
    """As JSON, the rows that hold a term; of very many, those that hold the most and the rarest.

    None stands for all.
    """
    with db.transaction(writes=False):
        last = db.value(f"SELECT rowid FROM {table} ORDER BY rowid DESC LIMIT 1") or 0
        held = np.zeros(last + 1, np.float32)
        for term in terms:
            rows = rows_with(db, table, term)
            held[rows] += rarity(len(rows), last)
    rows = np.flatnonzero(held)
    if among is not None:
        rows = rows[np.isin(rows, among)]
    if len(rows) > _MOST_SCORED:
        rows = rows[held[rows] >= np.partition(held[rows], -_MOST_SCORED)[-_MOST_SCORED]]
    elif among is None:
        return None
    return json.dumps(rows.tolist())


def _phrases(text: str) -> list[str]:
    """Each word, or each run of words in double quotes."""
    found = (quoted or word for quoted, word in re.findall(r'"([^"]*)"|([^\s"]+)', text))
    return list(filter(words, dict.fromkeys(found)))


def _phrase(text: str) -> str:
    return '"' + " ".join(words(spaced_out(text))) + '"'
