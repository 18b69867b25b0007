"""`ask --in URL` for a project that is not in the store."""

import asyncio
from contextlib import contextmanager

import pytest
from forums import PROJECT, Discourse, GitLab, gitlab_issue, log_in, merge_request, note, topic
from helpers import jira_issue, saved, serving
from mcp import Client
from syncing import backup
from syncing import log_in as log_in_to_github
from trackers import GitHub, Jira

from whyso.api import Whyso
from whyso.errors import SourceError, WhysoError
from whyso.progress import Reporter
from whyso.retrieval.identifying import identify
from whyso.retrieval.sources.live import Sync
from whyso.retrieval.tracker_search import search_tracker
from whyso.settings import Settings
from whyso.ui.mcp import build_server
from whyso.ui.render.markdown.answer import answer_context

pytestmark = pytest.mark.usefixtures("no_waiting")

# No thread has the word that comes first among its keywords.
QUESTION = "Why do the Zanzibar workers use polling rather than sockets?"
TITLE = "Polling or sockets for the workers"
REASON = "We chose polling for the workers because corporate proxies drop idle sockets."
WANTED = 1234


def said(number, comments):
    """Many threads share two words with the question, and those have more comments than a page."""
    if number == WANTED:
        return TITLE, ["Should we use sockets?", REASON]
    if number % 40:
        return f"Thread {number}", []
    return "Polling workers log too much", [f"It is line {n}." for n in range(comments)]


def on_github(number, title, comments):
    pull = backup(number, comments=len(comments))
    for event, comment in zip(pull["events"], comments, strict=False):
        event["body"] = comment
    return pull | {"pull": pull["pull"] | {"title": title}}


def on_gitlab(number, title, comments):
    notes = [note(n, comment) for n, comment in enumerate(comments, 1)]
    return (merge_request if number % 80 else gitlab_issue)(number, notes, title=title)


TRACKERS = {
    "github": (GitHub, on_github, "/o/r"),
    "gitlab": (GitLab, on_gitlab, f"/{PROJECT}"),
    "jira": (
        lambda issues: Jira(issues, cloud=True),
        lambda n, title, comments: jira_issue(f"EX-{n}", comments, summary=title),
        "/jira/browse/EX",
    ),
    "discourse": (Discourse, lambda n, title, comments: topic(n, comments, title=title), ""),
}


@contextmanager
def tracker_of(kind, numbers=(1, 40, WANTED), comments=1):
    server, thread, path = TRACKERS[kind]
    tracker = server([thread(number, *said(number, comments)) for number in numbers])
    with serving(tracker) as tracker.origin:
        tracker.url = tracker.origin + path
        yield tracker


def found_at(url, store):
    sync = Sync.without_store(Reporter(), is_urgent=True)
    return search_tracker(identify(url, store.sources, sync), QUESTION, sync)


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    """An empty store, which no test adds to."""
    return Whyso(Settings(home=tmp_path_factory.mktemp("empty"), quick=True))


@pytest.mark.parametrize("kind", TRACKERS)
def test_a_tracker_of_2000_threads_is_asked_at_most_30_times(store, monkeypatch, kind):
    with tracker_of(kind, range(1, 2001), comments=101) as tracker:
        log_in(monkeypatch, tracker.origin)
        log_in_to_github(monkeypatch, tracker.origin)
        found = found_at(tracker.url, store)
    print(f"{kind}: {len(tracker.requests)} requests, {len(found.threads)} threads")
    assert len(tracker.requests) <= 30 and not found.failure
    # On GitLab each query takes three requests, and this question needs five queries.
    assert len(found.threads) == (13 if kind == "gitlab" else 20)
    best = found.threads[0]
    assert REASON in [post.text for post in best.posts] and "comments" in best.complete
    assert [notice.code for notice in found.notices] == ["comments_missing"]
    assert not any("rather" in str(request.query) for request in tracker.requests)


def test_the_answer_says_what_it_rests_on_and_nothing_is_kept(cli, no_embedding):
    with tracker_of("github") as tracker:
        asked = cli("ask", QUESTION, "--in", tracker.url, "--quick")
        assert cli("status", "--json").objects()[0]["threads"] == 0
        assert cli("add", tracker.url, "--json").objects()[0]["added"] == 3
    screen = " ".join(asked.out.split())
    assert asked.code == 0 and REASON in screen
    assert "Searched only the 2 threads that the search of o/r found for: zanzibar," in screen
    assert f"whyso show {tracker.url}/pull/{WANTED}" in screen
    assert f"whyso add {tracker.url}" in asked.err


def test_a_follow_up_sends_nothing_and_the_tools_reach_what_was_found(empty):
    def ask(question):
        *_, answer = empty.stream(question, early=True, source=tracker.url, conversation="c")
        return answer

    with tracker_of("jira") as tracker:
        first, sent = ask(QUESTION), len(tracker.requests)
        second = ask("Why was that?")
    assert (first.reasons[0].text, len(tracker.requests)) == (REASON, sent)
    assert (second.threads[0].key, second.searched) == (f"EX-{WANTED}", first.searched)
    assert REASON in empty.tools(key=f"EX-{WANTED}").read_thread(f"EX-{WANTED}")
    assert REASON in empty.tools(tracker.url).search("proxies")


def test_has_anyone_tried_is_no_follow_up_and_searches_afresh(empty):
    with tracker_of("jira") as tracker:
        for question in (QUESTION, "Has anyone tried a dark theme?"):
            *_, answer = empty.stream(question, early=True, source=tracker.url, conversation="c")
    assert "theme" in answer.searched.keywords


def test_an_agent_may_search_only_the_sites_that_were_named(tmp_path):
    async def talk(calls):
        async with Client(build_server(whyso)) as client:
            return [(await client.call_tool(*call)).content[0].text for call in calls]

    whyso, key = Whyso(Settings(home=tmp_path / "home")), {"key": f"o/r#{WANTED}"}
    with tracker_of("github") as named, tracker_of("jira") as other:
        whyso.keep_to_searching([named.url, "github.com"])
        calls = [("why", {"question": QUESTION, "source": each.url}) for each in (named, other)]
        calls += [("read_thread", key), ("show", {"key": f"{other.url}-1"})]
        answer, refusal, page, _ = asyncio.run(talk(calls))
    assert "corporate proxies" in answer and "call read_thread" in answer and REASON in page
    assert f"--site {other.origin}" in refusal and not other.requests


def test_a_search_that_finds_no_answer_is_not_nothing_on_record(empty):
    with tracker_of("discourse", [1]) as tracker:
        answer = empty.ask(QUESTION, source=tracker.url)
    assert (answer.searched.threads, answer.warnings[0].code) == (0, "partly_searched")
    assert "own search found no thread" in answer_context(answer)
    assert "on record" not in answer_context(answer)


@pytest.mark.parametrize(
    ("kind", "path", "reply"),
    [
        ("github", "/api/v3/search/issues", (403, {"Retry-After": "60"}, {})),
        ("github", "/api/v3/search/issues", {"items": [], "incomplete_results": True}),
        ("gitlab", "/api/v4/projects/acme%2Ftools%2Fapp/issues", (200, {}, b"<html>")),
        ("jira", "/jira/rest/api/3/search/jql", {"unexpected": 1}),
        ("discourse", "/search.json", {"grouped_search_result": {"error": "Under load"}}),
        ("discourse", f"/t/{WANTED}.json", (500, {}, {})),
    ],
)
def test_a_search_that_fails_is_an_error(empty, kind, path, reply):
    with tracker_of(kind) as tracker, pytest.raises(SourceError, match="searched"):
        tracker.mishaps = {path: reply}
        empty.ask(QUESTION, source=tracker.url, early=True)


def test_an_answer_from_a_search_that_failed_in_part_says_so(empty):
    with tracker_of("discourse") as tracker:
        tracker.mishaps = {"/t/40.json": (500, {}, {})}
        answer = empty.ask(QUESTION, source=tracker.url, early=True)
    assert answer.reasons[0].text == REASON
    assert [warning.code for warning in answer.warnings] == ["partly_searched", "source_failed"]


def test_a_fine_grained_token_searches_each_kind_of_thread(store, monkeypatch):
    with tracker_of("github") as tracker:
        log_in_to_github(monkeypatch, tracker.origin)
        tracker.is_fine_grained = True
        assert TITLE in [thread.title for thread in found_at(tracker.url, store).threads]


def test_gitlab_without_a_token_says_that_comments_are_missing(store):
    with tracker_of("gitlab") as tracker:
        found = found_at(tracker.url, store)
    assert len(found.threads) == 2 and "GITLAB_TOKEN" in found.notices[0].text


def test_gitlab_says_which_of_its_lists_it_refused_to_search(store):
    with tracker_of("gitlab") as tracker:
        tracker.closed_sections = {"merge_requests"}
        found = found_at(tracker.url, store)
    assert not found.threads and "merge requests were not searched" in found.notices[0].text


def test_a_restricted_thread_is_left_out(store, monkeypatch):
    with tracker_of("discourse") as tracker:
        log_in(monkeypatch, tracker.origin)
        tracker.topics[-1]["category_id"] = 3
        found = found_at(tracker.url, store)
    assert TITLE not in [thread.title for thread in found.threads]
    assert found.notices[0].code == "restricted_left_out"


def test_a_stored_project_is_only_narrowed_to(tmp_path):
    whyso = Whyso(Settings(home=tmp_path / "home", fetch=False))
    issues = [jira_issue(key, ["Polling."]) for key in ("EX-1", "EX-2", "EXTRA-1")]
    whyso.add(saved(tmp_path / "export.json", issues), embed=False)
    with tracker_of("gitlab") as tracker:
        whyso.add(tracker.url, embed=False)
    for url, threads, name in [
        (f"{tracker.url}/-/merge_requests?state=all", 3, PROJECT),
        ("https://jira.example/projects/EX/summary", 2, "export"),
    ]:
        searched = whyso.search("polling", source=url).searched
        assert (searched.threads, searched.sources) == (threads, (name,))


def test_nothing_is_sent_where_that_is_not_allowed(empty, tmp_path):
    shared = Whyso(Settings(home=tmp_path / "shared"))
    shared.keep_to_known_sites()
    offline = Whyso(Settings(home=tmp_path / "offline", fetch=False))
    with tracker_of("jira") as tracker:
        for whyso, question, source, since, cause in [
            (shared, QUESTION, tracker.url, None, "only from the sites"),
            (offline, QUESTION, tracker.url, None, "fetch is off"),
            (empty, QUESTION, f"{tracker.url}-1", None, "put its link in the question"),
            (empty, QUESTION, tracker.url, "soon", "needs a date"),
            (empty, "Why is it so?", tracker.url, None, "no word"),
        ]:
            with pytest.raises(WhysoError, match=cause):
                whyso.ask(question, source=source, since=since)
    assert not tracker.requests
