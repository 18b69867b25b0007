"""GitLab, live on a stand-in and as saved replies."""

import pytest
from clones import Repo
from forums import PROJECT, GitLab, gitlab_issue, log_in, merge_request, note
from helpers import Listener, saved, serving, texts_by_post
from syncing import backup, from_files, moment, texts
from trackers import TOKEN

from whyso.errors import SourceError, StoreError
from whyso.retrieval import lineage
from whyso.retrieval.git import Repository
from whyso.retrieval.importing import Importer
from whyso.retrieval.sources.links import references
from whyso.views.commit_threads import threads_of

pytestmark = pytest.mark.usefixtures("no_waiting")


@pytest.fixture
def live(importer, monkeypatch):
    """A stand-in with a token set for it, whose `add` reads its project."""
    gitlab = GitLab([])
    with serving(gitlab) as site:
        log_in(monkeypatch, site)
        gitlab.url = f"{site}/{PROJECT}"
        gitlab.add = lambda path="", **how: importer.add(gitlab.url + path, **how)
        yield gitlab


def stored(store, key):
    return store.thread(store.find_one(key))


def codes(added):
    return [warning.code for warning in added.warnings]


def test_every_page_of_threads_and_notes_is_read_as_the_files_are(live, store, tmp_path):
    many = [note(n, f"Note {n}.") for n in range(1, 131)]
    # More threads than a page holds changed in the same second.
    live.items = [gitlab_issue(n, updated_at=moment(9)) for n in range(1, 106)]
    live.items += [merge_request(1, many), merge_request(2)]
    assert live.add().added == 107
    assert len(texts(store, f"{PROJECT}!1")) == 131
    assert texts_by_post(store) == from_files(tmp_path, live.items)


def test_a_merge_request_keeps_its_review_and_who_decided(live, store):
    on_diff = note(2, "Use a queue.", position={"new_path": "src/jobs.py"})
    notes = [
        [on_diff, note(3, "Agreed, see #1.", "ana")],
        note(4, "approved this merge request", "ana", system=True),
        note(5, "changed the description", system=True),
        note(6, "Coverage fell.", "project_7_bot_1f"),
    ]
    merged = {"state": "merged", "merged_at": moment(9), "merge_user": {"username": "ana"}}
    duplicate = note(7, "marked this issue as a duplicate of #1", system=True)
    live.items = [
        gitlab_issue(1),
        gitlab_issue(2, [duplicate], state="closed"),
        merge_request(1, notes, description="Closes #1.", labels=["backend"], **merged),
    ]
    live.add()
    request = stored(store, "!1")
    assert (request.kind, request.ending, request.closed_by) == ("pull", "done", "ana")
    assert request.labels == ("backend",)
    assert [(p.text, p.path, p.reply_to, p.association) for p in request.posts[1:]] == [
        ("Use a queue.", "src/jobs.py", None, ""),
        ("Agreed, see #1.", None, "2", "maintainer"),
        ("", None, None, ""),
    ]
    assert request.posts[1].url == f"{live.url}/-/merge_requests/1#note_2"
    assert [(post.author, post.verdict) for post in request.wordless_reviews] == [
        ("ana", "approved")
    ]
    issue = store.find_one(f"{live.url}/-/issues/1#note_9")
    assert lineage.linked(store, issue, "fixes", incoming=True) == store.find("!1")
    assert lineage.linked(store, issue, "duplicates", incoming=True) == store.find("#2")
    assert stored(store, "#2").ending == "dropped"


def test_a_sync_fetches_what_changed_and_a_full_one_finds_deleted_threads(live, store):
    live.items = [gitlab_issue(n, [note(n, "Old.")]) for n in range(1, 6)]
    live.add()
    live.items[0] = gitlab_issue(1, [note(9, "New.")], updated_at=moment(99))
    del live.items[1]
    live.requests.clear()
    added = live.add()
    assert (added.updated, added.removed, texts(store, "#1")) == (1, 0, ["Body.", "New."])
    assert sum("discussions" in request.path for request in live.requests) == 2
    assert live.add(full=True).removed == 1


def test_a_reading_that_breaks_off_goes_on_where_it_stopped(live, store):
    live.items = [gitlab_issue(n) for n in range(1, 11)]
    live.mishaps = dict.fromkeys(range(11, 30), (503, {}, b"down"))
    with pytest.raises(SourceError, match="503"):
        live.add()
    assert len(store.ids()) == 6
    live.mishaps, live.requests = {}, []
    assert live.add().added == 4
    assert sum("discussions" in request.path for request in live.requests) == 5


def test_a_thread_that_fails_is_named_and_tried_again(live, store):
    live.items = [merge_request(1, [note(1, "Late.")]), merge_request(2)]
    path = "/api/v4/projects/acme%2Ftools%2Fapp/merge_requests/1/discussions"
    live.mishaps = {path: (500, {}, {})}
    assert f"{PROJECT}!1 could not be fetched" in live.add().warnings[0].text
    live.mishaps = {}
    assert (live.add().added, texts(store, "!1")) == (1, ["Body.", "Late."])


def test_a_rate_limit_is_waited_out(live, store):
    live.items, listener = [gitlab_issue(1)], Listener()
    live.mishaps = {1: (429, {"Retry-After": "2"}, b"Retry later"), 4: (429, {}, b"Retry later")}
    assert Importer(store, listener).add(live.url).added == 1
    assert {total for task, _, total in listener.steps if "rate limit" in task} == {2, 60}


def test_confidential_issues_and_internal_notes_come_only_when_asked_for(live, store):
    live.items = [
        gitlab_issue(1, [note(1, "Public."), note(2, "Hush.", internal=True)]),
        gitlab_issue(2, description="Hush."),
    ]
    live.add()
    live.items[1] |= {"confidential": True, "updated_at": moment(99)}
    added = live.add()
    assert (added.removed, texts(store, "#1")) == (1, ["Body.", "Public."])
    assert any("1 confidential issues" in warning.text for warning in added.warnings)
    assert not any(b"Hush" in file.read_bytes() for file in store.db.path.parent.iterdir())
    live.add(restricted=True)
    assert (texts(store, "#1")[-1], stored(store, "#2").posts[0].restricted) == ("Hush.", True)


def test_without_a_token_the_notes_are_missing_until_there_is_one(live, store, monkeypatch):
    live.items = [gitlab_issue(n, [note(n, "Why.")]) for n in range(1, 4)]
    monkeypatch.delenv("GITLAB_TOKEN")
    assert codes(live.add()) == ["comments_missing"]
    assert sum("discussions" in request.path for request in live.requests) == 1
    monkeypatch.setenv("GITLAB_TOKEN", TOKEN)
    assert (codes(live.add()), texts(store, "#1")) == ([], ["Body.", "Why."])
    monkeypatch.delenv("GITLAB_TOKEN")
    with pytest.raises(SourceError, match="was read with a token"):
        live.add(full=True)


def test_a_list_that_is_turned_off_is_not_taken_for_deleted(live):
    live.items = [gitlab_issue(1), merge_request(1)]
    live.add()
    live.closed_sections = {"issues"}
    added = live.add(full=True)
    assert (added.removed, codes(added)) == (0, [])


def test_a_renamed_project_keeps_its_threads(live, store):
    live.items = [gitlab_issue(1)]
    live.add()
    shown = live.shown
    live.shown = lambda item: shown(item) | {"web_url": f"{live.site}/acme/new/-/issues/1"}
    assert (live.add().added, stored(store, f"{PROJECT}#1").key) == (0, "acme/new#1")


@pytest.mark.parametrize(
    ("token", "path", "cause"),
    [("expired", "", "refused the token"), (TOKEN, "x", "If it is a group"), ("", "", "private")],
)
def test_a_project_that_cannot_be_read_says_why(live, monkeypatch, token, path, cause):
    live.is_private = True
    monkeypatch.setenv("GITLAB_TOKEN", token)
    with pytest.raises(SourceError, match=cause):
        live.add(path)


def test_gitlab_may_be_installed_under_a_path(importer, store, monkeypatch):
    with serving(GitLab([merge_request(3, [note(1, "Yes.")])], folder="/git")) as site:
        log_in(monkeypatch, f"{site}/git/")
        importer.add(f"{site}/git/{PROJECT}/-/merge_requests/3/diffs")
    assert texts(store, f"{site}/git/{PROJECT}/-/merge_requests/3") == ["Body.", "Yes."]


def test_a_mirror_on_github_keeps_its_own_threads(importer, store, tmp_path):
    elsewhere = "Closes https://github.com/o/r/issues/1"
    request = merge_request(1, project="o/r", description=elsewhere)
    both = [backup(1), gitlab_issue(1, project="o/r"), request]
    assert importer.add(saved(tmp_path / "both.json", both)).added == 3
    assert stored(store, "https://github.com/o/r/pull/1").title == "Pull 1"
    assert stored(store, "https://gitlab.example/o/r/-/issues/1").kind == "issue"
    with pytest.raises(StoreError, match="several"):
        store.find_one("o/r#1")
    [named] = lineage.neighbours(store, store.find_one("o/r!1"))
    assert store.heading(named).tracker == "github.com"


def test_a_commit_leads_to_its_merge_request(importer, store, tmp_path):
    clone = Repo(tmp_path / "clone")
    clone.git("remote", "add", "origin", f"git@gitlab.example:{PROJECT}.git")
    named = clone.commit(f"Merge branch 'a'\n\nSee merge request {PROJECT}!1", {"a": "1"})
    squashed = clone.commit("Thread 2", {"a": "2"}, landed=moment(9))
    requests = [merge_request(1), merge_request(2, state="merged", merged_at=moment(9))]
    importer.add(saved(tmp_path / "requests.json", requests))
    repository = Repository(clone.path)
    found = [
        threads_of(store, repository, repository.commit(each))[0] for each in (named, squashed)
    ]
    assert found == [store.find("!1"), store.find("!2")]


def test_mentions_are_read_as_gitlab_writes_them():
    text = "!2 #3 a/x!4 a/b/x#5 https://h.example/a/x/-/merge_requests/6 UTF-8 a!7 src/a/b.c#8"
    found = [key for _, key in references(text, "a/b/c!1")]
    assert found == ["a/b/c!2", "a/b/c#3", "a/x!4", "a/b/x#5", "a/x!6"]


def test_saved_notes_find_their_thread_in_any_file(importer, store, tmp_path):
    def of(id, body, parent, **fields):
        return note(id, body, noteable_type="Issue", noteable_id=parent, **fields)

    bare = {"discussions": None, "user_notes_count": 1}
    (folder := tmp_path / "saved").mkdir()
    notes = [of(1, "Mine.", "5001"), of(2, "Lost.", 77), of(3, "Hush.", 5002), of(4, 5, 5003)]
    saved(folder / "a.json", [*notes, {"path_with_namespace": PROJECT}])
    issues = [gitlab_issue(1), gitlab_issue(2, confidential=True), *map(gitlab_issue, (3, 4))]
    saved(folder / "b.json", [issue | bare for issue in issues])
    added = importer.add(folder)
    assert texts(store, "#1") == ["Body.", "Mine."]
    assert texts(store, "gitlab-issue-77") == ["", "Lost."]
    assert added.added == 3
    assert set(codes(added)) == {"skipped", "no_links", "restricted_left_out", "comments_missing"}


def test_a_fenced_quote_is_nobodys_argument(importer, store, tmp_path):
    body = ">>>\nPolling is slow.\n\nIt wastes calls.\n>>>\nI disagree.\n```\n>>>\n```\nSo keep it."
    importer.add(saved(tmp_path / "issue.json", gitlab_issue(1, description=body)))
    assert [quote.text for quote in stored(store, "#1").sentences()] == [
        "I disagree.",
        "So keep it.",
    ]
