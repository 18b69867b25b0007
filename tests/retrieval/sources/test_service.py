"""Requests to any tracker: retries, rate limits, tokens and network settings."""

import pytest
from helpers import Listener, jira_issue, serving
from syncing import backup, log_in
from trackers import TOKEN, GitHub, Jira

from whyso.errors import SourceError
from whyso.retrieval.importing import Importer

pytestmark = pytest.mark.usefixtures("no_waiting")


def test_a_passing_fault_is_retried_and_an_endless_rate_limit_is_not(importer):
    github = GitHub([backup(1), backup(2)])
    github.mishaps = dict.fromkeys(range(1, 4), (503, {}, b"down"))
    with serving(github) as site:
        assert importer.add(f"{site}/o/r/pull/1").added == 1
        before = len(github.requests)
        github.mishaps = dict.fromkeys(range(99), (429, {"Retry-After": "1"}, {}))
        with pytest.raises(SourceError, match="keeps limiting"):
            importer.add(f"{site}/o/r/pull/2")
    assert len(github.requests) - before == 9


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("all_proxy", "ftp://me:hunter2@127.0.0.1", "proxy setting"),
        ("http_proxy", "http://me:hunter2@127.0.0.1:port", "proxy setting"),
        ("SSL_CERT_FILE", "no-such-file.pem", "SSL_CERT_FILE"),
    ],
)
def test_an_unusable_network_setting_is_named(importer, monkeypatch, variable, value, cause):
    monkeypatch.setenv(variable, value)
    with serving(GitHub([backup(1)])) as site, pytest.raises(SourceError, match=cause) as refused:
        importer.add(f"{site}/o/r")
    assert "hunter2" not in str(refused.value)


def test_rate_limits_are_waited_out_and_heavy_queries_shrink(store, monkeypatch):
    github, listener = GitHub([backup(1)]), Listener()
    github.mishaps = {
        2: (429, {"Retry-After": "3"}, {}),
        3: (403, {}, {"message": "You have exceeded a secondary rate limit"}),
        7: (200, {"Retry-After": "2"}, {"errors": [{"type": "RATE_LIMITED"}]}),
        8: (502, {}, b"<html>"),
        9: (502, {}, b"<html>"),
    }
    with serving(github) as site:
        log_in(monkeypatch, site)
        Importer(store, listener).add(f"{site}/o/r/pulls")
    waits = [
        total for task, done, total in listener.steps if "rate limit" in task and done == total
    ]
    assert waits == [3, 120, 2]
    assert github.requests[9].body["variables"]["first"] == 25
    assert len(store.thread(1).posts) == 4


@pytest.mark.parametrize(
    ("tracker", "path"),
    [(GitHub([backup(1)]), "/o/r"), (Jira([jira_issue()], True), "/jira/browse/EX")],
)
def test_an_expired_token_is_an_error(importer, store, monkeypatch, tracker, path):
    with serving(tracker) as site:
        log_in(monkeypatch, site, "expired-token")
        with pytest.raises(SourceError, match="refused the token"):
            importer.add(site + path)
    assert store.sources.listed() == []


def test_a_token_goes_only_to_its_own_site_and_is_not_stored(importer, store, monkeypatch):
    own, other = GitHub([backup(1)]), GitHub([backup(1)])
    with serving(own) as own_site, serving(other) as other_site:
        log_in(monkeypatch, own_site)
        monkeypatch.setenv("GH_TOKEN", "the-public-token")
        assert importer.add(f"{other_site}/o/r").warnings[0].code == "comments_missing"
        own.mishaps = {1: (302, {"Location": f"{other_site}/api/v3/repos/o/r/issues/1"}, {})}
        importer.add(f"{own_site}/o/r/pull/1")
        own.mishaps = {len(own.requests) + 2: (200, {"Link": f'<{other_site}/x>; rel="next"'}, [])}
        with pytest.raises(SourceError, match="another site"):
            importer.add(f"{own_site}/o/r/pull/1")
    assert not any("authorization" in request.headers for request in other.requests)
    assert not any(TOKEN.encode() in file.read_bytes() for file in store.db.path.parent.iterdir())
