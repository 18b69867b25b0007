"""`whyso blame`, on real git repositories."""

import os
import subprocess
from pathlib import Path

import pytest
from helpers import saved

from whyso import Whyso, WhysoError
from whyso.views.blame import _threads_named

POLL = "reply = poll(broker, 'jobs', timeout=30)\n"
LIMIT = "MAX_PAYLOAD_BYTES = 256 * 1024\n"
JITTER = "delay_in_seconds = random.uniform(shortest_delay, longest_delay_so_far)\n"
GREETING = "GREETING = 'a line with no thread'\n"


class Repo:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "-b", "main")

    def git(self, *arguments):
        person = ["-c", "user.name=dev", "-c", "user.email=dev@example.invalid"]
        alone = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        command = ["git", *person, *arguments]
        return subprocess.check_output(command, cwd=self.path, env=alone, text=True).strip()

    def commit(self, message, files):
        for name, text in files.items():
            saved(self.path / name, text)
        self.git("add", "--all")
        self.git("commit", "-m", message)
        return self.git("rev-parse", "HEAD")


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


def origins(place):
    return [(origin.commit.hash, origin.threads) for origin in Whyso().blame(place).origins]


def test_a_line_leads_past_a_rename_and_a_reformat_to_its_thread(history, demo_home):
    threads = {1: (), 7: ("PARCEL-4",)}
    for line, commit in history.items():
        assert origins(f"worker.py:{line}") == [(commit, threads.get(line, ("PARCEL-1",)))]
    assert {hash for hash, _ in origins("worker.py:2-7")} == {history[2], history[7]}
    assert {hash for hash, _ in origins("worker.py")} == set(history.values())


def test_it_ends_with_what_to_know_before_a_change(repo, history, demo_home, cli):
    ran = cli("blame", "worker.py:7")
    why, _, before = ran.out.partition("Before you change it")
    assert ran.code == 0 and "PARCEL-4" in why and "PARCEL-11" in before
    assert "Because" in why or "Possibly" in why
    repo.commit("PARCEL-2 Add an idempotency key", {"job.py": "key = job.idempotency_key\n"})
    [found] = cli("blame", "job.py:1", "--json").objects()
    assert "two-phase commit" in found["turned_down"][0]["quotes"][0]["text"]


def test_without_a_thread_the_commit_message_is_quoted(history, cli):
    ran = cli("blame", "worker.py:1")
    assert ran.code == 0 and "No thread was found" in ran.out
    assert '"Operators like a UTF-8 greeting."' in ran.out and "does not hold" not in ran.out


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
def test_a_key_in_lower_case_counts_if_it_is_stored(importer, store, tmp_path, messages, keys):
    item = {"key": "JOB-1", "title": "Expire sessions", "posts": [{"text": "Tills are shared."}]}
    importer.add(saved(tmp_path / "thread.json", item))
    ids, missing = _threads_named(store, None, messages)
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
