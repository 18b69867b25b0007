"""What spares a question from reading the whole of a large store must not change what it finds."""

import pytest
from helpers import saved

from whyso.progress import Reporter
from whyso.retrieval import keywords, lineage
from whyso.retrieval.importing import Importer
from whyso.retrieval.scope import scope_of
from whyso.retrieval.store import Store

TERMS = ["cache", "eviction", "quorum"]


def threads(*texts, project="APP"):
    return [
        {"key": f"{project}-{number}", "title": "A choice", "posts": [{"text": text}]}
        for number, text in enumerate(texts, 1)
    ]


@pytest.fixture
def filled(importer, store, tmp_path):
    texts = ["The cache is slow."] * 20 + ["Eviction from the cache.", "We need a quorum."]
    importer.add(saved(tmp_path / "app.json", threads(*texts, *["Nothing of note."] * 30)))
    importer.add(saved(tmp_path / "web.json", threads("The cache is big.", project="WEB")))
    return store


@pytest.mark.parametrize("best", [keywords.best_threads, keywords.best_passages])
def test_of_many_matches_those_with_the_rarest_words_are_scored(filled, monkeypatch, best):
    everything = list(best(filled.db, TERMS, 100).items())
    monkeypatch.setattr(keywords, "_MOST_SCORED", 2)
    assert len(everything) == 23
    assert list(best(filled.db, TERMS, 100).items()) == everything[:2]
    # Neither a tie nor a better match outside the scope may put a row out.
    assert len(best(filled.db, ["cache"], 100)) == 22
    assert len(best(filled.db, TERMS, 100, scope_of(filled, "web"))) == 1


def test_what_is_kept_is_read_again_after_anyone_has_written(filled, importer, tmp_path):
    readings = []

    def count():
        return filled.db.until_changed("count", lambda: readings.append(1) or len(filled.ids()))

    assert (count(), count(), len(readings)) == (53, 53, 1)
    importer.add(saved(tmp_path / "own.json", threads("One more.", project="OWN")))
    assert count() == 54
    other = Importer(Store(filled.db.path.parent), Reporter())
    other.add(saved(tmp_path / "other.json", threads("And another.", project="OTHER")))
    assert count() == 55


def test_a_scope_finds_what_its_threads_say_after_a_sync(filled, importer, tmp_path):
    scope = scope_of(filled, "web")
    assert not keywords.best_passages(filled.db, ["quorum"], 10, scope)
    importer.add(saved(tmp_path / "web.json", threads("It has a quorum now.", project="WEB")))
    assert len(keywords.best_passages(filled.db, ["quorum"], 10, scope)) == 1


def test_links_are_followed_without_going_through_a_tracker(filled):
    asked, thread = [], filled.heading(1)
    filled.db._connection().set_trace_callback(asked.append)
    lineage.linked(filled, 1)
    lineage.linked(filled, 1, incoming=True)
    lineage.id_of(filled, thread)
    plans = [str(filled.db.rows(f"EXPLAIN QUERY PLAN {sql}")) for sql in list(asked)]
    assert len(plans) == 3
    assert not any("threads_by_tracker" in plan or "SCAN" in plan for plan in plans)
