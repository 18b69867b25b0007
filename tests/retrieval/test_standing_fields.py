"""Labels, closers, associations and verdicts: from each form of export, and in the store."""

import pytest
from closed_threads import CLOSED, closed, reviewed, said
from exports import csv_text, read, rss
from helpers import jira_issue, saved

from whyso.records import Rationale
from whyso.retrieval.store.merging import merged_in_order

URL = "https://github.com/o/r/pull/1"
BOB, LABELS = {"login": "bob"}, [{"name": "cache"}]
CLOSING = {"event": "closed", "actor": BOB}
REVIEW = reviewed("bob", "APPROVED") | {"id": 5, "author_association": "MEMBER"}
REST = closed(labels=LABELS)["pull"]
NODE = {
    **{"url": URL, "title": "Bound the cache", "state": "MERGED", "body": "It grows."},
    **{"labels": LABELS, "mergedBy": BOB},
    "reviews": [{"author": BOB, "authorAssociation": "MEMBER", "state": "APPROVED", "body": ""}],
}
PLAIN = {
    **{"key": "1", "title": "Bound", "state": "merged", "labels": ["cache"], "closed_by": "bob"},
    "posts": [
        {"text": "A."},
        {"author": "bob", "text": "", "maintainer": True, "verdict": "approved"},
    ],
}


@pytest.mark.parametrize(
    "export",
    [
        closed(REVIEW, CLOSING, labels=LABELS),
        REST | {"event_data": [CLOSING], "review_data": [REVIEW]},
        REST | {"closed_by": BOB, "reviews": [REVIEW]},
        NODE,
        NODE | {"labels": {"nodes": LABELS}},
        PLAIN,
    ],
)
def test_each_form_gives_labels_the_closer_and_verdicts(export):
    [thread] = read(export)
    [review] = thread.wordless_reviews
    assert (thread.labels, thread.closed_by, len(thread.posts)) == (("cache",), "bob", 1)
    assert (review.author, review.verdict, thread.is_by_maintainer(review)) == (
        "bob",
        "approved",
        True,
    )


def test_a_reopened_thread_has_no_closer():
    [thread] = read(closed(CLOSING, kind="issue", state="open", state_reason="reopened"))
    assert (thread.closed_by, thread.state_reason) == (None, None)


def test_jiras_forms_give_labels_and_the_last_resolver():
    def resolved(name, day):
        return {
            "author": {"name": name},
            "created": f"2024-01-0{day}",
            "items": [{"field": "resolution"}],
        }

    issue = jira_issue(labels=["cache"], resolution={"name": "Fixed"})
    [rest] = read(issue | {"changelog": {"histories": [resolved("bob", 5), resolved("cy", 3)]}})
    [xml] = read(rss("<labels><label>cache</label></labels>"))
    rows = [["Issue key", "Summary", "Labels", "Labels"], ["EX-1", "Bound", "cache", ""]]
    [csv] = read(csv_text(rows))
    assert rest.labels == xml.labels == csv.labels == ("cache",) and rest.closed_by == "bob"


@pytest.mark.parametrize(
    ("resolution", "direction", "kind"),
    [
        ("Duplicate", "outward", "duplicates"),
        ("Duplicate", "inward", "duplicates"),
        ("Fixed", "outward", "relates"),
        ("Won't Fix", "inward", "relates"),
    ],
)
def test_the_resolution_shows_which_issue_is_the_duplicate(resolution, direction, kind):
    senses = {"outward": "duplicates", "inward": "is duplicated by"}
    link = {"type": senses, f"{direction}Issue": {"key": "EX-7"}}
    [thread] = read(jira_issue(issuelinks=[link], resolution={"name": resolution}))
    assert [(link.kind, link.key) for link in thread.links] == [(kind, "EX-7")]


def test_a_poorer_copy_takes_nothing_away_but_a_new_closing_does():
    comment = said("cy", "Cap it.")
    [rich] = read(closed(comment | {"author_association": "OWNER"}, REVIEW, CLOSING, labels=LABELS))
    [poor] = read(closed(comment, updated_at="2024-05-01T00:00:00Z"))
    both = merged_in_order([rich, poor])
    assert (both.labels, both.closed_by, both.closed) == (("cache",), "bob", CLOSED)
    assert both.posts[1].association == "owner" and both.wordless_reviews == rich.wordless_reviews
    [again] = read(closed(comment, closed_at="2024-06-01T00:00:00Z"))
    assert merged_in_order([rich, again]).closed_by is None


def marked_authors(store):
    return {q.author for q in store.thread(store.find_one("o/r#1")).sentences() if q.maintainer}


def test_whoever_closed_anothers_thread_in_the_project_is_a_maintainer(store, importer, tmp_path):
    talk = closed(*(said(name, "Cap it.") for name in ("bob", "cy", "dee")))
    own = closed(number=3, user={"login": "cy"}, closed_by={"login": "cy"})
    foreign = closed(html_url="https://github.com/x/y/pull/1", closed_by={"login": "dee"})
    importer.add(saved(tmp_path / "a.json", [talk, own, foreign]))
    importer.add(saved(tmp_path / "b.json", [closed(CLOSING, number=2)]))
    assert marked_authors(store) == {"bob"}
    store.copies.remove_thread(store.find_one("#2"))
    assert marked_authors(store) == set()


def test_gaining_them_keeps_passages_and_mined_results_and_marks_those(store, importer, tmp_path):
    comment = said("cy", "Cap it.")
    importer.add(saved(tmp_path / "a.json", closed(comment)))
    [id], passages = store.ids(), store.db.rows("SELECT * FROM passages")
    mined = Rationale(problem=store.thread(id).sentences())
    store.keep_rationale(id, store.edition(id), "paid", mined)
    richer = closed(comment | {"author_association": "OWNER"}, REVIEW, CLOSING, labels=LABELS)
    importer.add(saved(tmp_path / "a.json", richer))
    thread = store.thread(id).with_rationale(store.rationale(id, "paid"))
    assert [quote.maintainer for quote in thread.problem] == [False, True]
    assert store.db.rows("SELECT * FROM passages") == passages
