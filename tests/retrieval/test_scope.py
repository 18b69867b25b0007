"""`--in`, `--since` and `--before`."""

import pytest
from helpers import saved

from whyso import Whyso, WhysoError
from whyso.retrieval import search, vectors

QUESTION = "Why are receipts printed in blue?"


def thread(key, date, text):
    post = {"author": "ann", "date": date, "text": text}
    return {"key": key, "title": "The colour of receipts", "posts": [post]}


@pytest.fixture
def whyso(tmp_path):
    said = "Receipts are printed in blue because {} ink fades in the sun."
    shop = [thread(f"SHOP-{n}", f"202{n}-03-04", said.format("black")) for n in (1, 2, 3)]
    till = [thread("TILL-1", "2022-01-01", "We print in blue, as red ink costs more.")]
    whyso = Whyso()
    whyso.add(saved(tmp_path / "shop.json", shop))
    whyso.add(saved(tmp_path / "till.json", [*till, thread("TILL-2", None, "Blue it is.")]))
    return whyso


@pytest.mark.parametrize(
    ("narrowing", "keys"),
    [
        ({"source": "till"}, {"TILL-1", "TILL-2"}),
        ({"since": "2022"}, {"SHOP-2", "SHOP-3", "TILL-1"}),
        ({"before": "2022-01-01"}, {"SHOP-1"}),
        ({"before": "2022-01-01T01:00:01+01:00"}, {"SHOP-1", "TILL-1"}),
        ({"source": "shop", "since": "2022-03-04", "before": "2023-03"}, {"SHOP-2"}),
        ({"since": "2030"}, set()),
    ],
)
def test_only_the_threads_of_the_scope_are_found(whyso, narrowing, keys):
    matches = whyso.search("blue", **narrowing)
    assert {match.thread.key for match in matches.matches} == keys
    answer = whyso.ask(QUESTION, quick=True, early=True, **narrowing)
    found = {thread.key for thread in answer.threads}
    assert found <= keys and bool(found) == bool(keys)
    assert answer.searched.threads == matches.searched.threads == len(keys)


def test_a_thread_is_found_however_many_outside_the_scope_match_better(whyso, monkeypatch):
    monkeypatch.setattr(vectors, "_COMPARED_EXACTLY", 1)
    monkeypatch.setattr(search, "_PASSAGES_FETCHED", 1)
    monkeypatch.setattr(search, "_THREADS_FETCHED", 1)
    tools = whyso.tools("till")
    for query in ("black ink fades in the sun", "azure"):
        assert "TILL-" in tools.search(query) and "SHOP-" not in tools.search(query)


def test_the_last_line_says_what_was_searched(whyso, cli):
    ran = cli("search", "blue", "--in", "shop", "--since", "2022")
    assert "Searched 2 threads of shop opened since 2022" in ran.out


@pytest.mark.parametrize(
    ("narrowing", "cause"),
    [
        ({"source": "nowhere"}, "nowhere is not in the store"),
        ({"since": "last week"}, "since needs a date"),
        ({"before": "2024-13"}, "before needs a date"),
        ({"since": "2024", "before": "2023"}, "no date is both"),
    ],
)
def test_a_bad_scope_is_an_error_and_never_nothing_on_record(whyso, narrowing, cause):
    with pytest.raises(WhysoError, match=cause):
        whyso.ask(QUESTION, quick=True, **narrowing)
