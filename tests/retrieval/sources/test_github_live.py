"""Syncing a GitHub repository."""

import json
import re

import pytest
from helpers import serving, texts_by_post
from syncing import backup, corpus_files, discussion, from_files, log_in, moment, sample, texts
from trackers import GitHub, head

from whyso.errors import SourceError
from whyso.progress import Reporter
from whyso.retrieval.sources.live import Sync, places_at_url
from whyso.retrieval.sources.omissions import Omissions

pytestmark = pytest.mark.usefixtures("no_waiting")


def issue_backup(number, comments=1):
    pull = backup(number, comments)
    issue = pull["pull"] | {"html_url": f"https://github.com/o/r/issues/{number}"}
    return {"issue": issue, "events": pull["events"][:-1]}


def test_a_real_repository_of_2000_threads_takes_few_requests(shared, monkeypatch):
    """The count depends on the posts' number and times. So no text is converted or indexed here."""
    backups = list(map(json.loads, corpus_files(shared, "github-secp256k1")))
    for number in range(5000, 7000 - len(backups)):
        backups.append(
            json.loads(json.dumps(backup(number)).replace("o/r", "bitcoin-core/secp256k1"))
        )
    for each in backups:
        for post in (head(each), *each["events"], *each.get("comments", ())):
            post["body"] = ""
    github, stored, cursor = GitHub(backups, "bitcoin-core/secp256k1"), {}, {}

    def requests_of_a_sync():
        github.requests.clear()
        sync = Sync(dict(cursor), False, stored.get, Omissions(), Reporter())
        for batch in places_at_url(f"{site}/{github.repo}/pulls")[0].changes(sync):
            stored.update({t.url.replace("/pull/", "/issues/"): t for t in batch.threads})
            cursor.update(batch.cursor)
        return len(github.requests)

    with serving(github) as site:
        log_in(monkeypatch, site)
        first, second = requests_of_a_sync(), requests_of_a_sync()
    print(f"{first} requests, then {second}")
    assert len(stored) == 2000 and first < 300 and second < 10


def test_syncing_a_real_repository_stores_what_its_files_do(
    shared, importer, store, tmp_path, monkeypatch
):
    github = GitHub(sample(shared, "github-secp256k1"), "bitcoin-core/secp256k1")
    with serving(github) as site:
        log_in(monkeypatch, site)
        assert importer.add(f"{site}/{github.repo}").added == len(github.backups)
        again = importer.add(f"{site}/{github.repo}")
    assert (again.added, again.updated) == (0, 0)
    assert texts_by_post(store) == from_files(tmp_path, github.backups)


def test_github_sync_finds_edits_and_full_finds_deletions(importer, store, tmp_path, monkeypatch):
    backups = [backup(1, comments=250), backup(2), backup(3)]
    with serving(GitHub(backups)) as site:
        log_in(monkeypatch, site)
        importer.add(f"{site}/o/r")
        assert texts_by_post(store) == from_files(tmp_path / "before", backups)
        backups[1]["events"][0] |= {"body": "Edited.", "updated_at": moment(99)}
        del backups[2], backups[0]["events"][0]
        assert importer.add(f"{site}/o/r").updated == 1
        assert store.thread(2).posts[2].text == "Edited."
        full = importer.add(f"{site}/o/r", full=True)
    assert (full.updated, full.removed) == (1, 1)
    assert texts_by_post(store) == from_files(tmp_path / "after", backups)


@pytest.mark.parametrize("most_nodes", [100, 12])
def test_discussions_come_with_all_their_replies(importer, store, monkeypatch, most_nodes):
    github = GitHub([backup(1)])
    github.discussions, github.most_nodes = [discussion(7, replies=[130, *[0] * 59])], most_nodes
    with serving(github) as site:
        log_in(monkeypatch, site)
        assert importer.add(f"{site}/o/r").warnings == ()
    assert len(store.thread(store.find_one("o/r#7")).posts) == 1 + 60 + 130


HIDDEN = {"minimized": {"reason": "spam"}}


@pytest.mark.parametrize(
    ("change", "left"),
    [
        (lambda b: b["events"].pop(0), ["Comment 1.", "On the diff.", "Review."]),
        (lambda b: b["events"].pop(), ["Comment 0.", "Comment 1.", "On the diff."]),
        (lambda b: b["comments"].clear(), ["Comment 0.", "Comment 1.", "Review."]),
        (lambda b: b["events"][0].update(HIDDEN), ["Comment 1.", "On the diff.", "Review."]),
    ],
)
@pytest.mark.parametrize("moved", ["the thread's time", "a comment's time"])
def test_sync_drops_deleted_and_hidden_comments(importer, store, monkeypatch, change, left, moved):
    changing = backup(1, comments=2)
    edited = changing["pull"] if moved == "the thread's time" else changing["events"][1]
    with serving(GitHub([changing, backup(2)])) as site:
        log_in(monkeypatch, site)
        importer.add(f"{site}/o/r")
        change(changing)
        edited |= {"updated_at": moment(50), "body": edited["body"] + " "}
        assert importer.add(f"{site}/o/r").updated == 1
    assert sorted(text.strip() for text in texts(store, "o/r#1")[1:]) == left


def test_a_review_that_only_graphql_calls_hidden_is_dropped(importer, store, monkeypatch):
    pull = backup(1)
    with serving(GitHub([pull])) as site:
        log_in(monkeypatch, site)
        importer.add(f"{site}/o/r")
        pull["events"][-1]["hidden_in_graphql"], pull["pull"]["updated_at"] = "SPAM", moment(5)
        importer.add(f"{site}/o/r")
    assert texts(store, "o/r#1") == ["Body.", "Comment 0.", "On the diff."]


def test_github_without_pull_requests_and_with_heavy_pages(importer, store, monkeypatch):
    github = GitHub([issue_backup(1, comments=120)])
    github.has_pulls, github.largest_page = False, 50
    with serving(github) as site:
        log_in(monkeypatch, site)
        assert importer.add(f"{site}/o/r").warnings == ()
        assert len(texts(store, "o/r#1")) == 121
        github.backups[0]["issue"]["updated_at"] = moment(9)
        github.backups[0]["events"].pop()
        assert importer.add(f"{site}/o/r").warnings == ()
    assert len(texts(store, "o/r#1")) == 120


@pytest.mark.parametrize("fate", ["deleted", "transferred"])
def test_the_comments_of_a_vanished_issue_block_nothing(importer, store, monkeypatch, fate):
    github = GitHub([issue_backup(1), issue_backup(2), backup(3)])
    elsewhere = issue_backup(9)["issue"] | {"html_url": "https://github.com/o/other/issues/9"}
    github.mishaps = {"/moved": elsewhere}
    with serving(github) as site:
        log_in(monkeypatch, site)
        setattr(github, fate, {1: f"{site}/moved"})
        [warning] = importer.add(f"{site}/o/r").warnings
        assert warning.code == "thread_gone" and "o/r#1" in warning.text
        importer.add(f"{site}/o/r")
        assert importer.add(f"{site}/o/r").warnings == ()
        setattr(github, fate, {1: f"{site}/moved", 2: f"{site}/moved"})
        assert importer.add(f"{site}/o/r", full=True).removed == 1
    assert store.ids() == store.find("o/r#3")


def test_a_thread_that_github_fails_on_is_named_and_tried_again(importer, store, monkeypatch):
    github = GitHub([backup(1), backup(2)])
    with serving(github) as site:
        log_in(monkeypatch, site)
        importer.add(f"{site}/o/r")
        github.backups[0]["pull"] |= {"body": "Edited.", "updated_at": moment(5)}
        github.backups.append(backup(20))
        github.discussions, github.broken = [discussion(7), discussion(8)], {1, 7}
        partly = importer.add(f"{site}/o/r")
        assert partly.added == 2
        assert [(w.code, re.search(r"#\d+", w.text)[0]) for w in partly.warnings] == [
            ("skipped", "#1"),
            ("skipped", "#7"),
        ]
        github.broken = set()
        assert importer.add(f"{site}/o/r").warnings == ()
    assert texts(store, "o/r#1")[0] == "Edited." and store.find("o/r#7")


@pytest.mark.parametrize("path", ["issues", "issues/1/comments", "graphql"])
def test_github_pages_that_never_end_are_an_error(importer, monkeypatch, path):
    github = GitHub([backup(1)])
    with serving(github) as site:
        log_in(monkeypatch, site)
        listing = f"/api/v3/repos/o/r/{path}"
        page = {"pageInfo": {"hasNextPage": True, "endCursor": "1"}, "nodes": []}
        github.mishaps = {
            listing: (
                200,
                {"Link": f'<{site}{listing}>; rel="next"'},
                [backup(1)["pull"] | {"id": 1}],
            )
        }
        github.mishaps["/api/graphql"] = {"data": {"repository": {"pullRequests": page}}}
        with pytest.raises(SourceError, match="never end"):
            importer.add(f"{site}/o/r/pull/1" if "comments" in path else f"{site}/o/r")


def test_an_interrupted_sync_goes_on_where_it_stopped(importer, store, tmp_path, monkeypatch):
    github = GitHub([backup(number) for number in range(1, 251)])
    github.mishaps = dict.fromkeys(range(6, 10), (503, {}, b"down"))
    with serving(github) as site:
        log_in(monkeypatch, site)
        with pytest.raises(SourceError, match="503"):
            importer.add(f"{site}/o/r")
        assert store.sources.listed()[0].read is None
        importer.add(f"{site}/o/r")
    assert all("since" in r.query for r in github.requests[9:] if r.path.endswith("/issues"))
    assert texts_by_post(store) == from_files(tmp_path, github.backups)
