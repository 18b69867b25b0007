"""Which later threads undid a decision, by the shipped classifier."""

import pytest
from helpers import saved

from whyso.agents.reversals import reversals_of
from whyso.retrieval.search import Search

TITLE = "Add a `lookup_cache` option"


def pull(number, title, *posts, state="merged"):
    day = f"2024-01-{number:02}"
    return {
        "key": f"o/r#{number}",
        "url": f"https://github.com/o/r/pull/{number}",
        "title": title,
        "state": state,
        "closed": None if state == "open" else day,
        "posts": [{"text": text, "date": day} for text in posts or ["As the title says."]],
    }


@pytest.fixture
def undoers(tmp_path, store, importer, demo):
    def of_the_first(*threads):
        importer.add(saved(tmp_path / "threads.json", list(threads)))
        search = Search(store, demo._search.embedder)
        found = reversals_of(search, store.find_one(threads[0]["key"]))
        return [(each.thread.key, each.kind, each.quote and each.quote.text) for each in found]

    return of_the_first


@pytest.mark.parametrize(
    ("title", "said", "kind"),
    [
        ("Fix stale reads", "This reverts #1, which served stale rows.", "reverted"),
        ("Read from the replica", "This supersedes the cache of #1.", "replaced"),
        ("Fix stale reads", "Fixes a bug that came in with #1.", None),
        ("Fix stale reads", "Should we perhaps revert #1 as well?", None),
        ("Fix stale reads", "This builds on #1.", None),
    ],
)
def test_a_mention_counts_only_if_it_undoes_the_decision(undoers, title, said, kind):
    found = undoers(pull(1, TITLE), pull(2, title, f"Reads were stale. {said}"))
    assert found == ([("o/r#2", kind, said)] if kind else [])


@pytest.mark.parametrize(
    ("title", "undoes"),
    [(f'Revert "{TITLE}"', True), ("Document `lookup_cache`", False), (f"{TITLE} (part 2)", False)],
)
def test_a_title_alone_may_show_it(undoers, title, undoes):
    assert undoers(pull(1, TITLE), pull(2, title)) == [("o/r#2", "reverted", None)] * undoes


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("Lower the number of open cursors to 20", "replaced"),
        ("Remove the cap on the number of open cursors", "reverted"),
        ("Log the number of open cursors", None),
        ("Remove an unused import", None),
    ],
)
def test_two_titles_and_a_plain_mention_may_show_it(undoers, title, kind):
    said = "The cap from #1 keeps coming up in bug reports."
    found = undoers(pull(1, "Cap the number of open cursors"), pull(2, title, said))
    assert found == ([("o/r#2", kind, said)] if kind else [])


@pytest.mark.parametrize(("last", "undoes"), [("Fixed in 3fa9c1e.", True), ("Won't do.", False)])
def test_a_closed_issue_undoes_a_decision_only_if_it_was_done(undoers, last, undoes):
    issue = pull(2, "Stale reads", "This reverts #1.", last, state="closed")
    issue["url"] = "https://github.com/o/r/issues/2"
    assert bool(undoers(pull(1, TITLE), issue)) == undoes


def test_the_demos_raised_limit_replaces_the_first(demo):
    [found] = reversals_of(demo._search, demo._store.find_one("PARCEL-4"))
    assert (found.kind, found.thread.key) == ("replaced", "PARCEL-11")


def test_the_old_thread_may_say_it(undoers):
    found = undoers(pull(1, TITLE, "It saves a query.", "Reverted in #2."), pull(2, "Fix reads"))
    assert found == [("o/r#2", "reverted", "Reverted in #2.")]


@pytest.mark.parametrize(
    ("first", "second"), [("merged", "open"), ("merged", "closed"), ("open", "merged")]
)
def test_both_threads_must_have_been_settled_and_the_revert_gone_in(undoers, first, second):
    assert not undoers(pull(1, TITLE, state=first), pull(2, "Undo", "Reverts #1.", state=second))


def test_an_older_thread_undoes_nothing(undoers):
    assert not undoers(pull(2, TITLE), pull(1, "Undo", "Reverts #2."))


def test_a_decision_holds_again_once_its_revert_is_reverted(undoers):
    revert = pull(2, f'Revert "{TITLE}"', "Reverts #1.")
    assert not undoers(pull(1, TITLE), revert, pull(3, f'Revert "{revert["title"]}"'))


def test_the_newest_comes_first(undoers):
    found = undoers(pull(1, TITLE), *(pull(n, "Undo", "Partially reverts #1.") for n in (2, 3)))
    assert [key for key, _, _ in found] == ["o/r#3", "o/r#2"]


def test_a_superseded_decision_record_is_replaced(importer, store, demo, tmp_path):
    folder = tmp_path / "adr"
    folder.mkdir()
    record = "# {}\n\n## Status\n\n{}\n\n## Context\n\nA queue.\n\n## Decision\n\nWe do so.\n"
    status = "Superseded by [2](0002-use-kafka.md)"
    (folder / "0001-use-redis.md").write_text(record.format("1. Use Redis", status))
    (folder / "0002-use-kafka.md").write_text(record.format("2. Use Kafka", "Accepted"))
    importer.add(folder)
    old, new = sorted(store.ids(), key=lambda id: store.heading(id).key)
    search = Search(store, demo._search.embedder)
    [found] = reversals_of(search, old)
    assert (found.kind, found.thread.key) == ("replaced", store.heading(new).key)
    assert not reversals_of(search, new)
