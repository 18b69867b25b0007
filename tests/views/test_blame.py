"""`whyso blame`, on real git repositories."""

from pathlib import Path

import pytest
from clones import Repo
from closed_threads import closed
from helpers import saved
from scripted_reader import marks, reading

from whyso import Whyso, WhysoError
from whyso.retrieval.git import Repository
from whyso.text import allowance
from whyso.views.commit_threads import threads_of

POLL = "reply = poll(broker, 'jobs', timeout=30)\n"
LIMIT = "MAX_PAYLOAD_BYTES = 256 * 1024\n"
JITTER = "delay_in_seconds = random.uniform(shortest_delay, longest_delay_so_far)\n"
GREETING = "GREETING = 'a line with no thread'\n"


@pytest.fixture
def repo(tmp_path, monkeypatch):
    repo = Repo(tmp_path / "parcel")
    monkeypatch.chdir(repo.path)
    return repo


@pytest.fixture
def history(repo):
    """A plain commit, a merge, a squash, a rename and a reformat. Each line's first commit."""
    first = repo.commit("Say hello\n\nOperators like a UTF-8 greeting.", {"old.py": GREETING})
    repo.git("switch", "-c", "polling")
    merged = repo.commit("Wait for jobs", {"old.py": GREETING + POLL})
    repo.git("switch", "main")
    repo.commit("Add a readme", {"README": "parcel"})
    repo.git("merge", "--no-ff", "polling", "-m", "Merge PARCEL-1: how workers get jobs")
    repo.git("switch", "-c", "limit")
    repo.commit("wip", {"old.py": GREETING + POLL + LIMIT})
    repo.git("switch", "main")
    repo.git("merge", "--squash", "limit")
    squashed = repo.commit("Limit the payload size (PARCEL-4)", {})
    repo.git("mv", "old.py", "worker.py")
    repo.commit("PARCEL-2 Rename the module", {})
    wrapped = 'reply = poll(\n    broker,\n    "jobs",\n    timeout=30,\n)\n'
    formatted = GREETING.replace("'", '"') + wrapped + LIMIT.replace(" * ", "*")
    repo.commit("PARCEL-3 Run the formatter", {"worker.py": formatted})
    return {1: first, 2: merged, 4: merged, 6: merged, 7: squashed}


def marking(*phrases):
    """Its reader takes the sentences that hold these phrases for reasons."""
    return reading(marks("", *phrases))


def origins(place):
    return [(origin.commit.hash, origin.threads) for origin in marking().blame(place).origins]


def test_a_line_leads_past_a_rename_and_a_reformat_to_its_thread(history, demo_home):
    threads = {1: (), 7: ("PARCEL-4",)}
    for line, commit in history.items():
        assert origins(f"worker.py:{line}") == [(commit, threads.get(line, ("PARCEL-1",)))]
    assert {hash for hash, _ in origins("worker.py:2-7")} == {history[2], history[7]}
    assert {hash for hash, _ in origins("worker.py")} == set(history.values())


def test_it_leads_with_the_reason_and_ends_with_what_was_turned_down(repo, demo_home, cli):
    repo.commit("PARCEL-2 Add an idempotency key", {"job.py": "key = job.idempotency_key\n"})
    ran = cli("blame", "job.py:1")
    assert ran.code == 0 and ran.out.startswith("Because") and "PARCEL-2" in ran.out
    [found] = cli("blame", "job.py:1", "--json").objects()
    assert found["origins"][0]["reasons"][0]["quote"]["thread"] == "PARCEL-2"
    assert "two-phase commit" in found["turned_down"][0]["quotes"][0]["text"]


def test_the_commit_is_still_read_if_the_comments_take_too_long(repo, monkeypatch):
    monkeypatch.setattr(allowance, "_SECONDS", -1)
    repo.commit("Limit it\n\nBig jobs stall the broker.", {"a.py": LIMIT})
    found = marking("stall").blame("a.py:1")
    assert [each.quote.text for each in found.origins[0].reasons] == ["Big jobs stall the broker."]
    assert [w.text.startswith("a.py: its comments took too long") for w in found.warnings] == [True]


def test_a_comment_is_quoted_with_its_own_author_and_a_commit_with_its_body(repo):
    repo.commit("Limit it\n\nBig jobs stall the broker.", {"a.py": LIMIT})
    saved(repo.path / "a.py", "# The proxy refuses any more.\n" + LIMIT)
    repo.git("commit", "-am", "Explain", "--author", "ann <ann@example.invalid>")
    whyso = marking("proxy refuses", "stall")
    reasons = whyso.blame("a.py:2").origins[0].reasons
    assert [(r.said_in, r.quote.author, r.quote.text) for r in reasons] == [
        ("comment", "ann", "The proxy refuses any more."),
        ("commit", "dev", "Big jobs stall the broker."),
    ]


def test_a_commit_that_reverts_it_counts_until_that_is_reverted(repo):
    first = repo.commit("Start", {"a.py": POLL, "b.py": LIMIT})
    repo.commit(f"Mend a typo from {first}", {"b.py": JITTER})
    revert = repo.commit(f"Undo\n\nThis reverts commit {first}.", {"b.py": ""})
    assert Whyso().blame("a.py:1").origins[0].reverted_by.hash == revert
    repo.commit(f"Redo\n\nThis reverts commit {revert}.", {"b.py": LIMIT})
    assert Whyso().blame("a.py:1").origins[0].reverted_by is None


def test_a_rebased_pull_request_is_found_by_its_commits_or_title(repo, importer, store, tmp_path):
    def landed(subject, day):
        return repo.commit(subject, {"a.py": subject}, landed=f"2024-{day}T12:00:00Z")

    commits = {
        "titled": landed("Add jitter", "01-10"),
        "landed with it": landed("Test the jitter", "01-10"),
        "merged that moment": landed("Wait", "02-10"),
        "named": landed("Limit", "03-10"),
        "only mended later": landed("Greet", "04-10"),
        "titled alike long after": landed("Add jitter.", "06-10"),
    }
    pulls = [
        ("Add Jitter.", "", "01-01", "01-11T00"),
        ("Polling", "", "02-01", "02-10T12"),
        ("Limits", f"ACK {commits['named'][:9]}", "03-01", "03-11T00"),
        ("Mend it", f"Broken by {commits['only mended later']}", "04-11", "04-12T00"),
    ]
    for number, (title, body, opened, merged) in enumerate(pulls, 1):
        pull = {
            "number": number,
            "html_url": f"https://github.example/o/parcel/pull/{number}",
            "title": title,
            "body": body,
            "state": "closed",
            "created_at": f"2024-{opened}T00:00:00Z",
        } | dict.fromkeys(["closed_at", "merged_at"], f"2024-{merged}:00:02Z")
        saved(tmp_path / "pulls" / f"{number}.json", {"pull": pull, "comments": []})
    importer.add(tmp_path / "pulls")
    clone = Repository(repo.path)
    found = [threads_of(store, clone, clone.commit(hash))[0] for hash in commits.values()]
    titles = [[store.heading(id).title for id in ids] for ids in found]
    assert titles == [["Add Jitter."], ["Add Jitter."], ["Polling"], ["Limits"], [], []]


def test_a_local_change_leads_to_the_decisions_that_it_touches(repo, cli):
    limit = repo.commit("Limit\n\nBig jobs stall the broker.", {"a b.py": LIMIT})
    others = repo.commit("Wait", {"a b.py": LIMIT + POLL + JITTER + GREETING})
    whyso = marking("stall")

    def touched(diff=None):
        review = whyso.review_diff(diff)
        return [(blame.place, blame.origins[0].commit.hash) for blame in review.touched]

    assert touched() == [] and "no committed line" in cli("review", "--diff").out
    repo.git("mv", "a b.py", "new.py")
    saved(
        repo.path / "new.py", "import os\n" + LIMIT.replace("256", "512") + POLL + JITTER + GREETING
    )
    assert touched() == [("a b.py:1", limit)]
    repo.git("reset", "--hard")
    saved(repo.path / "a b.py", GREETING)
    diff = repo.git("diff") + "\n"
    repo.commit("Cut", {})
    assert touched(diff) == [("a b.py:1", limit), ("a b.py:2-3", others)]
    ran = cli("review", "--diff", "-", stdin=diff.replace("a b.py", "gone.py"))
    assert ran.code == 3 and "gone.py fits no recent version" in ran.err
    assert "not a unified diff" in cli("review", "--diff", "a b.py").err
    assert cli("review").code == 2


def test_a_real_change_in_a_formatting_commit_is_not_looked_past(repo):
    first = repo.commit("Start", {"a.py": POLL + LIMIT})
    second = repo.commit("Format", {"a.py": POLL.replace("'", '"') + LIMIT.replace("256", "512")})
    assert (origins("a.py:1"), origins("a.py:2")) == ([(first, ())], [(second, ())])


def test_lines_moved_to_another_file_keep_their_commit(repo):
    first = repo.commit("Start", {"a.py": GREETING + POLL + LIMIT + JITTER})
    repo.commit("Split", {"a.py": GREETING, "b.py": POLL + LIMIT + JITTER})
    assert origins("b.py:2") == [(first, ())]


def test_a_number_is_looked_up_in_this_repository_alone(repo, tmp_path):
    posts = [{"text": "I propose a random delay, because it spreads the retries."}]
    items = [{"key": f"{name}#7", "title": "Jitter", "posts": posts} for name in ("a/one", "a/two")]
    Whyso().add(saved(tmp_path / "threads.json", items))
    hash = repo.commit("Add jitter (#7)", {"a.py": JITTER})
    repo.git("remote", "add", "origin", "git@github.example:fork/two.git")
    assert origins("a.py:1") == [(hash, ("a/two#7",))]
    repo.git("remote", "set-url", "origin", "https://github.example/a/three")
    [origin] = Whyso().blame("a.py:1").origins
    assert (origin.threads, origin.missing) == ((), ("#7",))


@pytest.mark.parametrize(
    ("message", "keys"),
    [
        ('Revert "Poll (#1)" (#2)', ["o/r#2"]),
        ("Mend a crash\n\n#0 0x55d4 in evict\n#1 0x55d5 in main", []),
        ("Fix #3 and #1 (#2)", ["o/r#3", "o/r#2"]),
        ("Poll (#4)", []),
    ],
)
def test_a_commit_does_not_come_from_every_thread_that_it_names(
    repo, importer, store, tmp_path, message, keys
):
    others = closed(number=4, html_url="https://github.com/other/r/pull/4")
    importer.add(saved(tmp_path / "a.json", [*(closed(number=n) for n in (1, 2, 3)), others]))
    repo.git("remote", "add", "origin", "git@github.com:o/r.git")
    hash, clone = repo.commit(message, {"a.py": POLL}), Repository(repo.path)
    ids, _ = threads_of(store, clone, clone.commit(hash))
    assert [store.heading(id).key for id in ids] == keys


@pytest.mark.parametrize("name", ["--output=x.py", "-L1,1", "ü b.py", 'ü "b".py'])
def test_any_file_name_is_a_file_name(repo, name):
    first = repo.commit("Start", {name: POLL})
    repo.commit("Format", {name: POLL.replace("'", '"')})
    assert origins(f"{name}:1") == [(first, ())]
    assert {path.name for path in Path().iterdir()} == {".git", name}


@pytest.mark.parametrize(
    ("messages", "keys"),
    [
        (["job-1: expire idle sessions"], ["JOB-1"]),
        (["Expire them", "Merge branch 'fix/Job-1-idle'"], ["JOB-1"]),
        (["Use utf-8\n\nAs was agreed in job-1."], ["JOB-1"]),
        (["Release job-1.2, with job-9"], []),
    ],
)
def test_a_key_in_lower_case_counts_if_it_is_stored(
    repo, importer, store, tmp_path, messages, keys
):
    item = {"key": "JOB-1", "title": "Expire sessions", "posts": [{"text": "Tills are shared."}]}
    importer.add(saved(tmp_path / "thread.json", item))
    repo.commit("Start", {"a.py": POLL})
    repo.git("switch", "-c", "topic")
    hash = repo.commit(messages[0], {"a.py": LIMIT})
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "topic", "-m", [*messages, "Merge it"][1])
    clone = Repository(repo.path)
    ids, missing = threads_of(store, clone, clone.commit(hash))
    assert ([store.heading(id).key for id in ids], missing) == (keys, ())


def test_the_users_git_settings_change_nothing(repo, monkeypatch):
    first = repo.commit("Завершать сеанс", {"a.py": GREETING + POLL, ".gitattributes": "* -diff"})
    repo.commit("Format", {"a.py": GREETING + POLL.replace("'", '"')})
    for setting in (
        "i18n.logOutputEncoding KOI8-R",
        "blame.ignoreRevsFile .git-blame-ignore-revs",
        "blame.markIgnoredLines true",
        "color.ui always",
        "diff.orderFile missing",
        "format.pretty unknown",
    ):
        repo.git("config", *setting.split())
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u3")
    [origin] = Whyso().blame("a.py:2").origins
    assert (origin.commit.hash, origin.commit.message) == (first, "Завершать сеанс")


def test_a_list_of_ignored_commits_is_followed_or_named(repo):
    first = repo.commit("Start", {"a.py": LIMIT})
    ignored = repo.commit("Rename", {"a.py": LIMIT.replace("MAX", "MOST")})
    repo.git("config", "blame.ignoreRevsFile", "ignored")
    saved(repo.path / "ignored", f"# Renames\n{ignored}\n")
    assert origins("a.py:1") == [(first, ())]
    saved(repo.path / "ignored", ignored[:8])
    with pytest.raises(WhysoError, match=r"blame\.ignoreRevsFile.*line 1"):
        origins("a.py:1")


def test_lines_not_yet_committed_are_said_to_be(repo):
    repo.commit("Start", {"a.py": POLL})
    saved(repo.path / "a.py", POLL + LIMIT)
    found = Whyso().blame("a.py:2")
    assert (found.origins, found.warnings[0].code) == ((), "uncommitted")


def test_a_bad_place_gets_its_cause(repo, tmp_path):
    repo.commit("Start", {"a.py": POLL})
    saved(repo.path / "new.py", POLL)
    causes = {
        "b.py:1": "is not a file",
        "~nosuchuser/a.py:1": "is not a file",
        "a.py:9": "only 1 line",
        "a.py:0": "count from 1",
        "new.py": "no such path",
        str(saved(tmp_path / "outside.py", POLL)): "not a git repository",
    }
    for place, cause in causes.items():
        with pytest.raises(WhysoError, match=cause):
            Whyso().blame(place)
