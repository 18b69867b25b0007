import sqlite3

import pytest
from helpers import jira_issue, saved

from whyso.errors import StoreError
from whyso.records import Rationale
from whyso.retrieval.keywords import best_passages, exact_matches, query_terms
from whyso.retrieval.store import Store


def dump(store):
    with sqlite3.connect(store.db.path) as connection:
        return [line for line in connection.iterdump() if '"sources"' not in line]


def test_adding_twice_changes_nothing(importer, store, tmp_path):
    file = saved(tmp_path / "a.json", jira_issue(comments=["Cap it at a thousand entries."]))
    importer.add(file)
    before = dump(store)
    assert importer.add(file).unchanged == 1
    assert dump(store) == before
    assert len(store.sources.listed()) == 1


def test_two_trackers_with_one_key_stay_apart(importer, store, tmp_path):
    importer.add(saved(tmp_path / "a.json", jira_issue(site="https://a.example")))
    importer.add(saved(tmp_path / "b.json", jira_issue(site="https://b.example/jira")))
    with pytest.raises(StoreError, match="a:EX-1, b:EX-1"):
        store.find_one("EX-1")
    assert store.find("b:EX-1") == store.find("https://b.example/jira/browse/EX-1?x=1") == [2]
    assert len({store.thread(id).sentences()[0].id for id in store.ids()}) == 2


def test_removing_a_source_keeps_what_another_holds(importer, store, tmp_path):
    importer.add(saved(tmp_path / "a.json", [jira_issue("EX-1"), jira_issue("EX-2")]))
    importer.add(saved(tmp_path / "b.json", jira_issue("EX-2")))
    assert store.copies.remove_source(1) == 1
    assert [match.thread.key for match in exact_matches(store, "cache", 9).matches] == ["EX-2"]


def test_a_rationale_is_kept_until_the_thread_or_the_miner_changes(importer, store, tmp_path):
    importer.add(saved(tmp_path / "a.json", jira_issue()))
    store.keep_rationale(1, store.edition(1), "v1", Rationale())
    assert (store.rationale(1, "v1"), store.rationale(1, "v2")) == (Rationale(), None)
    importer.add(saved(tmp_path / "a.json", jira_issue(comments=["New."])))
    assert store.rationale(1, "v1") is None


@pytest.mark.parametrize("words", ["why don't we?", "foo-bar", "a:b", "NOT", '"foo', "x_y"])
def test_nothing_typed_is_query_syntax(importer, store, tmp_path, words):
    importer.add(
        saved(
            tmp_path / "a.json",
            jira_issue(description="Why don't we use foo-bar, a:b and x_y? Not yet."),
        )
    )
    assert exact_matches(store, words, 5).matches[0].quote.post == "description"
    assert best_passages(store.db, query_terms(words), 5)


def test_a_lone_quotation_mark_finds_nothing(importer, store, tmp_path):
    importer.add(saved(tmp_path / "a.json", jira_issue()))
    assert exact_matches(store, '"', 5).total == 0
    assert best_passages(store.db, query_terms('"'), 5) == {}


def test_search_finds_words_in_code_and_inside_identifiers(importer, store, tmp_path):
    issue = jira_issue(description="Raise maxClientCnxns.\n{code}tickTime=2000{code}")
    importer.add(saved(tmp_path / "a.json", issue))
    assert exact_matches(store, "tickTime", 5).matches[0].quote.text == "tickTime=2000"
    assert best_passages(store.db, query_terms("client"), 5)


def test_a_store_of_a_newer_format_is_refused_untouched(store, tmp_path):
    store.db.rows("PRAGMA user_version = 9999")
    before = dump(store)
    with pytest.raises(StoreError, match="newer whyso"):
        Store(tmp_path / "home").ids()
    assert dump(store) == before


def test_each_miner_keeps_its_own_rationale(importer, store, tmp_path):
    importer.add(saved(tmp_path / "a.json", jira_issue()))
    found = {"chat": Rationale(roles={"q1": (1, 0, 0)}), "default": Rationale()}
    for miner, rationale in found.items():
        store.keep_rationale(1, store.edition(1), miner, rationale)
    assert {miner: store.rationale(1, miner) for miner in found} == found
