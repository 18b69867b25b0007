import json
import re
import tarfile
from functools import cache

import pytest
from helpers import POLLING, Listener, jira_issue, saved, serving, texts_by_post
from trackers import TOKEN, GitHub, Jira, head

from whyso.errors import SourceError
from whyso.progress import Reporter
from whyso.retrieval.importing import Importer
from whyso.retrieval.sources import service
from whyso.retrieval.sources.jira import tokens
from whyso.retrieval.sources.live import Sync, place_at_url
from whyso.retrieval.sources.omissions import Omissions
from whyso.retrieval.store import Store


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(service.time, "sleep", lambda _: None)


def moment(number):
    return f"2024-01-{1 + number // 1440:02}T{number // 60 % 24:02}:{number % 60:02}:00Z"


def backup(number, comments=1):
    url = f"https://github.com/o/r/pull/{number}"
    common = {
        "user": {"login": "sam", "type": "User"},
        "created_at": moment(number),
        "updated_at": moment(number),
    }
    events = [
        common | {"event": "commented", "id": number * 1000 + n, "body": f"Comment {n}."}
        for n in range(comments)
    ]
    review = {
        "event": "reviewed",
        "id": number,
        "body": "Review.",
        "state": "APPROVED",
        "user": common["user"],
    }
    review |= {"html_url": f"{url}#pullrequestreview-{number}", "submitted_at": moment(number)}
    pull = common | {
        "number": number,
        "html_url": url,
        "title": f"Pull {number}",
        "state": "open",
        "body": "Body.",
    }
    on_diff = common | {"id": number * 1000 + 999, "body": "On the diff.", "path": "a.c"}
    return {"pull": pull, "events": [*events, review], "comments": [on_diff]}


def issue_backup(number, comments=1):
    pull = backup(number, comments)
    issue = pull["pull"] | {"html_url": f"https://github.com/o/r/issues/{number}"}
    return {"issue": issue, "events": pull["events"][:-1]}


def discussion(number, replies=()):
    """`replies` says how many replies each of its comments has."""
    post = {"body": "Text.", "createdAt": moment(1), "author": None}
    comments = [post | {"id": f"c{n}", "replies": [post] * each} for n, each in enumerate(replies)]
    heading = {"id": f"d{number}", "number": number, "title": "Plan", "closed": False}
    return post | heading | {"updatedAt": moment(number), "comments": comments}


def texts(store, key):
    return [post.text for post in store.thread(store.find_one(key)).posts]


def log_in(monkeypatch, site, token=TOKEN):
    monkeypatch.setenv("GH_HOST", site.removeprefix("http://"))
    monkeypatch.setenv("GH_ENTERPRISE_TOKEN", token)
    monkeypatch.setenv("JIRA_URL", site)
    monkeypatch.setenv("JIRA_TOKEN", token)


def from_files(tmp_path, items):
    store = Store(tmp_path / "from-files")
    Importer(store, Reporter()).add(saved(tmp_path / "export.json", items))
    return texts_by_post(store)


@cache
def corpus_files(shared, name):
    with tarfile.open(shared / "corpora" / f"{name}.tar.xz") as tar:
        return [tar.extractfile(member).read() for member in tar if member.isfile()]


def sample(shared, name, first=0):
    """Every twelfth thread of a real project."""
    return list(map(json.loads, corpus_files(shared, name)[first::12]))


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
        for batch in place_at_url(f"{site}/{github.repo}").changes(sync):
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


@pytest.mark.parametrize("cloud", [False, True])
def test_syncing_a_real_jira_stores_what_its_files_do(shared, importer, store, tmp_path, cloud):
    issues = sample(shared, "jira-zookeeper", first=cloud)
    with serving(Jira(issues, cloud)) as site:
        importer.add(f"{site}/jira/projects/ZOOKEEPER/issues")
    assert texts_by_post(store) == from_files(tmp_path, issues)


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
        Importer(store, listener).add(f"{site}/o/r")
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
        answer = demo.ask(f"{POLLING} See {site}/o/r/issues/4", quick=True, early=True)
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
    assert (place_at_url(url).name, place_at_url(url).site) == (name, site)


def test_a_url_with_a_password_is_refused_without_repeating_it():
    with pytest.raises(SourceError) as refused:
        place_at_url("https://me:hunter2@x.example/o/r")
    assert "hunter2" not in str(refused.value)
