"""Commits, pull requests, tickets and mails that name each other."""

import pytest
from clones import Repo
from helpers import saved

from whyso.retrieval import lineage
from whyso.retrieval.landings import landing_of, reverting_commits, went_in_with
from whyso.retrieval.sources.repository.claims import links_of

TITLE = "Poll for the next job"


def github(number, kind="issues", project="acme/parcel", text="Why?", title=TITLE, **fields):
    url = f"https://github.com/{project}/{kind}/{number}"
    user, dates = {"login": "ann"}, {"created_at": "2020-01-02T00:00:00Z"}
    pull = {"pull_request": {"merged_at": None}} if kind == "pull" else {}
    own = {"number": number, "html_url": url, "title": title, "body": text, "user": user}
    return own | dates | pull | {"state": "closed", "comments": []} | fields


def ticket(key, text="Why?", site="jira.example"):
    post = {"text": text, "date": "2020-01-01"}
    return {"key": key, "url": f"https://{site}/browse/{key}", "title": TITLE, "posts": [post]}


@pytest.fixture
def world(tmp_path, importer, store):
    class World(Repo):
        def change(self, message):
            self.day += 1
            return self.commit(message, {"log": message}, f"2021-01-{self.day:02}T00:00:00Z")

        def read(self, *threads):
            importer.add(self.path)
            if threads:
                importer.add(saved(tmp_path / "threads.json", list(threads)))

        def went_in(self, key):
            return [commit.title for commit in went_in_with(store, store.find_one(key))]

        def reverts(self, key):
            return [commit.title for commit in reverting_commits(store, store.find_one(key), set())]

    world = World(tmp_path / "clone")
    world.day = 0
    world.git("remote", "add", "origin", "git@github.com:acme/parcel.git")
    return world


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("JOB-1, JOB-2: Poll, unlike JOB-3", "fixes JOB-1 fixes JOB-2 mentions JOB-3"),
        ("[job-1] Poll", "fixes JOB-1"),
        ("Poll (#12)\n\nFixes #1 and #2. See #3.", "merges #12 fixes #1 fixes #2 mentions #3"),
        ("Merge a/b#12: Poll", "merges a/b#12"),
        ("Merge branch 'x'\n\nSee merge request a/b!3", "merges a/b!3"),
        ("Poll\n\nCloses #12 from ann/poll", "merges #12"),
        ("Poll\n\nResolves https://github.com/a/b/issues/1", "fixes github.com/a/b#1"),
        ("Prepare for JOB-1 (see #2)", "mentions JOB-1 mentions #2"),
        ("Poll\n\nThis does not fix #1.\nPartially fixes #2", "mentions #1 mentions #2"),
        ("Poll\n\nRefs: #1", "mentions #1"),
        ("Poll\n\n#3 broke it:\n  #1 0x55d5 in poll\n  #2  main () at a.c:3", "mentions #3"),
        ('Revert "JOB-1: Poll (#2)" (#3)', "reverts JOB-1 reverts #2 merges #3"),
        ('Revert "Poll"\n\nThis reverts commit abc1234.\nFixes #1', "mentions #1 reverts abc1234"),
        ('Revert "Revert "JOB-1: Poll""', "mentions JOB-1"),
        ('Revert "Fix #1 by polling"', "reverts #1"),
        ('Revert "Prepare for JOB-1"', "mentions JOB-1"),
        ("JOB-2: Revert JOB-1", "fixes JOB-2 reverts JOB-1"),
        ("JOB-1. Reverting a bad line", "mentions JOB-1"),
        ("Roll back a part of JOB-1", "mentions JOB-1"),
    ],
)
def test_a_message_says_what_went_in_and_what_it_undoes(message, expected):
    assert " ".join(f"{link.kind} {link.key}" for link in links_of(message)) == expected


def test_a_change_goes_in_is_reverted_and_goes_in_again(world):
    world.change("Prepare for JOB-1")
    world.read(ticket("JOB-1"))
    assert world.went_in("JOB-1") == []
    first = world.change("JOB-1: Poll")
    world.read()
    assert (world.went_in("JOB-1"), world.reverts("JOB-1")) == (["JOB-1: Poll"], [])
    revert = world.change(f"Stop polling\n\nThis reverts commit {first}.")
    world.read()
    assert (world.went_in("JOB-1"), world.reverts("JOB-1")) == ([], ["Stop polling"])
    world.change(f"Poll after all\n\nThis reverts commit {revert}.")
    world.read()
    assert (world.went_in("JOB-1"), world.reverts("JOB-1")) == (["JOB-1: Poll"], [])
    world.change("Revert JOB-1")
    world.read()
    assert world.reverts("JOB-1") == ["Revert JOB-1"]
    world.change("JOB-1: Poll with care")
    world.read()
    assert (world.went_in("JOB-1"), world.reverts("JOB-1")) == (["JOB-1: Poll with care"], [])


@pytest.mark.parametrize("days_between", [0, 1])
def test_reverting_a_follow_up_is_no_reversal(world, days_between):
    world.change("JOB-1: Poll")
    world.day += days_between - 1
    addendum = world.change("JOB-1: Tidy")
    world.change(f'Revert "JOB-1: Tidy"\n\nThis reverts commit {addendum}.')
    world.read(ticket("JOB-1"))
    assert (world.went_in("JOB-1"), world.reverts("JOB-1")) == (["JOB-1: Poll"], [])


def test_a_merged_branch_belongs_to_its_pull_request(world, store):
    world.change("Begin")
    world.git("switch", "-c", "topic")
    main = world.change(TITLE)
    side = world.change("Tidy\n\nThe old names were too long to fit on a line.")
    world.git("switch", "main")
    date = {"GIT_COMMITTER_DATE": "2021-01-03T12:00:00Z"}
    world.git("merge", "--no-ff", "-m", f"Merge #12: {TITLE}", "topic", **date)
    world.change(f"Untidy\n\nThis reverts commit {side}.")
    world.read(github(12, "pull"))
    assert lineage.origins(store, store.find_one(side)) == store.find("#12")
    assert (len(world.went_in("#12")), world.reverts("#12")) == (1, [])
    world.change(f"Stop polling\n\nThis reverts commit {main}.")
    world.read()
    assert (world.went_in("#12"), world.reverts("#12")) == ([], ["Stop polling"])


def test_closing_a_rival_pull_request_does_not_adopt_it(world, store):
    world.change("Use sockets\n\nCloses #12")
    world.read(github(12, "pull"))
    assert not landing_of(store, store.find_one("#12")).commits


def test_a_number_is_never_another_projects(world, store):
    world.change("Tidy\n\nFixes #12, #13 and #14.")
    later = github(14, created_at="2022-01-01T00:00:00Z")
    world.read(
        github(12), github(12, project="other/tool"), github(13, project="other/parcel"), later
    )
    keys = ("acme/parcel#12", "other/tool#12", "other/parcel#13", "acme/parcel#14")
    assert [world.went_in(key) for key in keys] == [["Tidy"], [], [], []]
    # In a fork, a commit shows by the title whose pull request it is.
    world.change(f"{TITLE} (#13)")
    world.read()
    assert world.went_in("other/parcel#13") == [f"{TITLE} (#13)"]


def test_links_are_followed_both_ways_between_any_two_sources(world, store, importer, tmp_path):
    commit = world.change("Poll\n\nProxies drop the sockets that are idle. See JOB-1.")
    pull = "https://github.com/acme/parcel/pull/12"
    world.read(
        ticket("JOB-1"),
        ticket("JOB-2", f"As <20200101.1@list.example> says, {commit[:9]} broke it."),
        ticket("OPS-1", site="one.example"),
        ticket("OPS-1", site="two.example"),
        github(12, "pull", text="For JOB-1, and perhaps OPS-1."),
    )
    headers = "From: a@list.example\nDate: 1 Jan 2020 10:00 +0000\nSubject: Polling\n"
    mail = f"{headers}Message-ID: <20200101.1@list.example>\n\nPlease look at {pull} and #1.\n"
    importer.add(saved(tmp_path / "one.eml", mail))

    def neighbours(key):
        found = lineage.neighbours(store, store.find_one(key), with_repository=True)
        return {store.heading(id).key for id in found}

    assert neighbours("JOB-1") == {commit[:12], "acme/parcel#12"}
    assert neighbours("#12") == {"JOB-1", "20200101.1@list.example"}
    assert neighbours("20200101.1@list.example") == {"acme/parcel#12", "JOB-2"}
    assert neighbours(commit) == {"JOB-1", "JOB-2"}
    assert lineage.origins(store, store.find_one("#12")) == store.find("JOB-1")
    assert lineage.neighbours(store, store.find_one("JOB-1")) == store.find("#12")


@pytest.mark.parametrize(
    "name",
    [
        "<20200102.2@list.example>",
        "https://lore.example/all/20200102.2@list.example/",
        "https://archive.example/mod_mbox/dev/202001.mbox/%3C20200102.2%40list.example%3E",
    ],
)
def test_any_mail_of_a_thread_ties_it(world, store, importer, tmp_path, name):
    commit = world.change(f"Poll\n\nSee {name}")
    world.read(ticket("JOB-1", "Ann said so in <20200102.2@list.example> last week."))
    headers = "From: a@list.example\nSubject: Polling\nMessage-ID: <2020010{0}.{0}@list.example>\n"
    (tmp_path / "list").mkdir()
    for day in (1, 2):
        mail = f"{headers.format(day)}Date: {day} Jan 2020 10:00 +0000\n\nMail {day} is here.\n"
        saved(tmp_path / "list" / f"{day}.eml", mail)
    importer.add(tmp_path / "list")
    thread = store.find_one("20200101.1@list.example")
    assert lineage.origins(store, store.find_one(commit)) == [thread]
    naming = lineage.neighbours(store, thread, with_repository=True)
    assert naming == store.find("JOB-1") + store.find(commit)
