"""Syncing a Jira project."""

import pytest
from helpers import jira_issue, serving, texts_by_post
from syncing import from_files, log_in, moment, sample, texts
from trackers import Jira

from whyso.errors import SourceError
from whyso.retrieval.sources.jira import tokens

pytestmark = pytest.mark.usefixtures("no_waiting")


@pytest.mark.parametrize("cloud", [False, True])
def test_syncing_a_real_jira_stores_what_its_files_do(shared, importer, store, tmp_path, cloud):
    issues = sample(shared, "jira-zookeeper", first=cloud)
    with serving(Jira(issues, cloud)) as site:
        importer.add(f"{site}/jira/projects/ZOOKEEPER/issues")
    assert texts_by_post(store) == from_files(tmp_path, issues)


def test_an_issue_that_jira_fails_on_is_named_and_tried_again(importer, store):
    issues = [jira_issue(f"EX-{n}", ["Said."] * 25, updated=moment(n * 60)) for n in (1, 2)]
    jira = Jira(issues, cloud=True)
    jira.mishaps = {"/jira/rest/api/3/issue/EX-1/comment": (500, {}, {})}
    with serving(jira) as site:
        [warning] = importer.add(f"{site}/jira/browse/EX").warnings
        assert warning.code == "skipped" and "EX-1" in warning.text and store.find("EX-2")
        jira.mishaps = {}
        assert importer.add(f"{site}/jira/browse/EX").warnings == ()
    assert len(texts(store, "EX-1")) == 26


def test_an_outage_is_not_blamed_on_each_thread(importer):
    jira = Jira([jira_issue(f"EX-{n}", ["Said."] * 25) for n in range(1, 9)], cloud=True)
    jira.mishaps = dict.fromkeys(range(3, 99), (503, {}, {}))
    with serving(jira) as site, pytest.raises(SourceError, match="503"):
        importer.add(f"{site}/jira/browse/EX")
    assert len(jira.requests) == 10


def test_a_jira_work_log_is_read_to_its_end(importer, store):
    relayed = (
        "sam commented on issue #1: T\nURL: https://github.com/o/r/pull/1#issuecomment-1\n\n\n"
    )
    entries = [
        {"id": n, "author": {"name": "githubbot"}, "comment": f"{relayed}   Remark {n}."}
        for n in range(70)
    ]
    with serving(Jira([jira_issue(worklog={"worklogs": entries})], cloud=False)) as site:
        assert importer.add(f"{site}/jira/browse/EX").warnings == ()
    assert texts(store, "EX-1")[1:] == [f"Remark {n}." for n in range(70)]


@pytest.mark.parametrize("cloud", [False, True])
def test_jira_pages_that_never_end_are_an_error(importer, cloud):
    jira = Jira([jira_issue(f"EX-{n}") for n in range(1, 42)], cloud)
    jira.stuck = True
    with serving(jira) as site, pytest.raises(SourceError, match="never end"):
        importer.add(f"{site}/jira/browse/EX")


def test_a_first_jira_token_brings_the_old_private_issues(importer, store, monkeypatch):
    jira = Jira([jira_issue(f"EX-{n}", updated=moment(n * 60)) for n in (1, 2)], cloud=True)
    jira.private = {"EX-1"}
    with serving(jira) as site:
        assert importer.add(f"{site}/jira/browse/EX").added == 1
        log_in(monkeypatch, site)
        assert importer.add(f"{site}/jira/browse/EX").added == 1


def test_a_token_that_lacks_a_scope_is_not_called_expired(importer, monkeypatch):
    with serving(lambda _: (401, {}, {"message": "Unauthorized; scope does not match"})) as site:
        log_in(monkeypatch, site)
        with pytest.raises(SourceError, match="lacks a scope"):
            importer.add(f"{site}/jira/browse/EX")


def test_jira_tokens_need_their_site_named(monkeypatch):
    monkeypatch.setenv("JIRA_TOKEN", "t")
    assert tokens.jira_authorization("https://a.example") is None
    monkeypatch.setenv("JIRA_URL", "https://a.example/jira")
    assert tokens.jira_authorization("https://a.example") == "Bearer t"
    assert tokens.jira_authorization("http://a.example") is None
    monkeypatch.setenv("JIRA_EMAIL", "me")
    assert tokens.jira_authorization("https://a.example") == "Basic bWU6dA=="


@pytest.mark.parametrize("cloud", [False, True])
def test_jira_sync_pages_fully_and_then_fetches_only_changes(importer, store, cloud):
    issues = [jira_issue(f"EX-{n}", updated=moment(n * 60)) for n in range(1, 101)]
    issues[0] = jira_issue("EX-1", ["A comment."] * 120, updated=moment(0))
    with serving(Jira(issues, cloud)) as site:
        url = f"{site}/jira/issues/?jql=project%20%3D%20EX%20order%20by%20key"
        assert importer.add(url).added == 100
        assert len(store.thread(1).posts) == 121
        issues[5]["fields"] |= {"summary": "Edited", "updated": moment(9000)}
        del issues[7]
        changed = importer.add(url)
        assert (changed.updated, changed.unchanged) == (1, 1)
        assert importer.add(url, full=True).removed == 1
        issues.clear()
        with pytest.raises(SourceError, match="shows no threads"):
            importer.add(url, full=True)
    assert len(store.ids()) == 99
