"""What a host is taken for, and which token it is then sent."""

import pytest
from forums import Discourse, GitLab, gitlab_issue, log_in, topic
from helpers import serving
from syncing import backup
from trackers import GitHub

from whyso.errors import SourceError
from whyso.retrieval.sources.live import places_at_url

pytestmark = pytest.mark.usefixtures("no_waiting")


def tokens_sent(tracker):
    names = ("authorization", "private-token", "api-key")
    return [next(filter(None, map(r.headers.get, names)), None) for r in tracker.requests]


@pytest.mark.parametrize(
    ("tracker", "path", "key"),
    [
        (GitHub([backup(1)]), "/o/r", "o/r#1"),
        (GitLab([gitlab_issue(1)], "o/r"), "/o/r.git", "o/r#1"),
        (GitLab([gitlab_issue(1)], "o/r"), "/o/r/issues/1", "o/r#1"),
        (Discourse([topic(1)]), "", "t/1"),
    ],
)
def test_a_host_that_the_user_did_not_name_gets_no_token(
    importer, store, monkeypatch, tracker, path, key
):
    for name in ("GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "DISCOURSE_API_KEY"):
        monkeypatch.setenv(name, "a-token-for-another-site")
    with serving(tracker) as site:
        importer.add(site + path)
    assert store.find(key) and not any(tokens_sent(tracker))


def test_a_gitlab_that_was_named_as_github_is_not_sent_githubs_token(importer, monkeypatch):
    gitlab = GitLab([gitlab_issue(1)], "o/r")
    with serving(gitlab) as site:
        monkeypatch.setenv("GH_HOST", site.removeprefix("http://"))
        monkeypatch.setenv("GH_ENTERPRISE_TOKEN", "for-github")
        assert importer.add(f"{site}/o/r").added == 1
    assert not any(tokens_sent(gitlab))


def test_a_host_that_hides_what_it_is_is_taken_for_what_the_user_says(importer, monkeypatch):
    gitlab = GitLab([gitlab_issue(1)], "o/r")
    gitlab.mishaps = {1: (200, {}, b"<html>Log in</html>")}
    with serving(gitlab) as site:
        log_in(monkeypatch, site)
        assert importer.add(f"{site}/o/r").added == 1
    assert [bool(token) for token in tokens_sent(gitlab)[:2]] == [False, True]


def test_a_stored_source_is_not_asked_again_what_it_is(importer, store):
    github = GitHub([backup(1)])
    with serving(github) as site:
        importer.add(f"{site}/o/r")
        # The released version's cursors name no kind either.
        assert "kind" not in store.sources.cursor(1)
        github.requests.clear()
        importer.add(f"{site}/o/r")
    assert all(request.path.startswith("/api/v3/") for request in github.requests)


@pytest.mark.parametrize(("status", "cause"), [(200, "is not a Jira project"), (503, "503")])
def test_a_site_of_no_known_kind_is_refused(importer, status, cause):
    with (
        serving(lambda _: (status, {}, b"<html>")) as site,
        pytest.raises(SourceError, match=cause),
    ):
        importer.add(site)


@pytest.mark.parametrize(
    ("named", "url", "gets_it"),
    [
        ("", "https://gitlab.com/a/b", True),
        ("", "https://gitlab.com.example/a/b", False),
        ("git.example", "https://gitlab.com/a/b", False),
        ("git.example", "https://GIT.example/a/b", True),
        ("git.example", "http://git.example/a/b", False),
        ("git.example", "https://git.example:8443/a/b", False),
        ("http://git.example", "http://git.example/a/b", True),
        ("https://git.example/api/v4/", "https://git.example/a/b", True),
        ("https://gitlab.com/a/b", "https://gitlab.com/a/b", True),
    ],
)
def test_gitlabs_token_is_for_one_site(monkeypatch, named, url, gets_it):
    monkeypatch.setenv("GITLAB_HOST", named)
    [place] = [place for place in places_at_url(url) if place.kind == "gitlab"]
    assert place.is_set_up == gets_it


@pytest.mark.parametrize(
    ("named", "url", "gets_it"),
    [
        ("https://example.org/talk", "https://example.org/talk/t/1", True),
        ("https://example.org/talk/latest", "https://example.org/talk/t/1", True),
        ("https://example.org/talk", "https://example.org/someone/t/1", False),
        ("example.org/talk", "https://example.org/t/1", False),
        ("example.org", "https://example.org/talk/t/1", True),
        ("example.org", "http://example.org/t/1", False),
    ],
)
def test_discourses_key_is_for_one_forum(monkeypatch, named, url, gets_it):
    monkeypatch.setenv("DISCOURSE_URL", named)
    assert places_at_url(url)[0].is_set_up == gets_it
