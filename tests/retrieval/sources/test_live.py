"""What live sources share: their URLs, the fetching of a linked thread, and a missing token."""

import pytest
from helpers import POLLING, jira_issue, serving
from syncing import backup, discussion, log_in
from trackers import GitHub, Jira

from whyso.errors import SourceError
from whyso.retrieval.sources.live import places_at_url

pytestmark = pytest.mark.usefixtures("no_waiting")


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("path", ["/o/r", "/jira/browse/EX"])
def test_a_sync_without_its_token_stops_and_changes_nothing(
    importer, store, monkeypatch, path, full
):
    github, jira = GitHub([backup(1)]), Jira([jira_issue("EX-1"), jira_issue("EX-2")], True)
    github.discussions, jira.private = [discussion(7)], {"EX-2"}
    with serving(github if path == "/o/r" else jira) as site:
        log_in(monkeypatch, site)
        importer.add(site + path)
        cursor = store.sources.cursor(1)
        log_in(monkeypatch, site, token="")
        with pytest.raises(SourceError, match="was read with a token"):
            importer.add(site + path, full=full)
    assert (len(store.ids()), store.sources.cursor(1)) == (2, cursor)


def test_show_and_ask_fetch_just_the_thread_that_is_linked(cli):
    github = GitHub([backup(1), backup(2), backup(3)])
    with serving(github) as site:
        shown = cli("show", f"{site}/o/r/pull/2/files#top", "--json")
        asked = cli("ask", f"Why {site}/o/r/pull/3?", "--quick", "--json")
    assert len(shown.objects()[0]["posts"]) == 4
    assert asked.objects()[0]["threads"][0]["key"] == "o/r#3"
    assert len(github.requests) == 8


@pytest.mark.parametrize(
    ("reply", "cause"), [((404, {}, {}), "404"), ((429, {"Retry-After": "900"}, {}), "limiting")]
)
def test_a_link_that_cannot_be_fetched_is_only_a_warning(demo, reply, cause):
    requests = []
    with serving(lambda request: requests.append(request) or reply) as site:
        answer = demo.ask(f"{POLLING} See {site}/o/r/pull/4", quick=True, early=True)
    assert answer.threads[0].key == "PARCEL-1"
    assert answer.warnings[0].code == "source_failed" and cause in answer.warnings[0].text
    assert len(requests) == 1


@pytest.mark.parametrize(
    ("url", "name", "site"),
    [
        ("https://www.github.com/o/r.git", "o/r", "https://github.com"),
        ("https://github.com/o/r/pulls?q=x", "o/r", "https://github.com"),
        ("https://git.example/o/r/issues/12#issuecomment-1", "o/r#12", "https://git.example"),
        ("https://x.example/jira/browse/ZK-1?focusedCommentId=2", "ZK-1", "https://x.example/jira"),
        ("https://x.example/jira/projects/ZK/issues/ZK-9", "ZK-9", "https://x.example/jira"),
        ("https://x.example/jira/software/c/projects/ZK/boards/1", "ZK", "https://x.example"),
    ],
)
def test_pasted_urls_are_understood(url, name, site):
    assert (name, site) in [(place.name, place.site) for place in places_at_url(url)]


def test_a_url_with_a_password_is_refused_without_repeating_it():
    with pytest.raises(SourceError) as refused:
        places_at_url("https://me:hunter2@x.example/o/r")
    assert "hunter2" not in str(refused.value)
