"""Answers and views when the store holds a repository beside its tracker."""

import pytest
from clones import Repo
from helpers import POLLING
from scripted_reader import POLLING_MARKS, add, marks, reading

from whyso.ui.render.markdown.adr import decision_record
from whyso.ui.render.outline import outline

COMMENT = "Workers poll for jobs, as a firewall may close a WebSocket at any time."
CODE = {"src/poll.py": f"def wait():\n    # {COMMENT}\n    pass\n"}
PLACE = "src/poll.py:2"
BODY = "Sleeping a little between tries keeps the broker alive."


@pytest.fixture
def repo(tmp_path, demo_home):
    repo = Repo(tmp_path / "parcel")
    repo.git("remote", "add", "origin", "https://github.com/acme/parcel")
    repo.commit("PARCEL-1: Use long polling", CODE)
    return repo


def asked(repo, *script, question=POLLING, **options):
    whyso = reading(*script)
    whyso.add(repo.path)
    return whyso.ask(question, quick=True, **options)


def keys_under(heading, answer):
    return [item.thread.key for item in outline(answer).sections[heading]]


def test_a_thread_leads_and_the_comment_is_shown_too(repo):
    answer = asked(repo, POLLING_MARKS, marks(PLACE, "firewall"))
    assert (keys_under("from", answer), keys_under("also", answer)) == (["PARCEL-1"], [PLACE])
    assert keys_under("went_in", answer) == [repo.git("rev-parse", "HEAD")[:12]]
    assert answer.also[0].url.endswith("/src/poll.py#L2")


def test_a_far_likelier_comment_leads_and_the_thread_is_shown_too(repo):
    answer = asked(repo, POLLING_MARKS | {"chance": 0.7}, marks(PLACE, "firewall", chance=0.99))
    assert (keys_under("from", answer), keys_under("also", answer)) == ([PLACE], ["PARCEL-1"])
    assert (answer.reasons[0].text, answer.threads[0].mined) == (COMMENT, False)


def test_an_unsure_answer_says_whose_change_went_in(repo):
    answer = asked(repo, POLLING_MARKS | {"sure": 0})
    commit = repo.git("rev-parse", "HEAD")[:12]
    assert outline(answer).sections["went_in"] == [f"{commit}, for PARCEL-1"]


def test_an_unlikely_comment_is_left_out(repo):
    answer = asked(repo, POLLING_MARKS, marks(PLACE, "firewall", chance=0.02))
    assert [thread.key for thread in answer.threads] == ["PARCEL-1"]


def test_a_question_can_be_kept_to_the_repository(repo):
    answer = asked(repo, POLLING_MARKS, marks(PLACE, "firewall"), source="parcel.git")
    assert [thread.key for thread in answer.threads] == [PLACE]
    assert (answer.searched.threads, answer.searched.in_repository) == (2, 2)


def test_the_reason_is_found_in_the_ticket_when_the_question_matches_the_commit(repo):
    repo.commit("PARCEL-1: Add the zebra flag", {"a": ""})
    whyso = reading()
    whyso.add(repo.path)
    found = whyso._extractor.find("Why was the zebra flag added?").candidates.values()
    fits = {c.thread.key: c.features["fit"] for c in found if not c.thread.in_repository}
    assert max(fits, key=fits.get) == "PARCEL-1"


def test_the_reason_is_found_in_the_commit_when_the_question_names_the_ticket(repo):
    key = repo.commit(f"PARCEL-5: Back off\n\n{BODY}", {"a": ""})[:12]
    answer = asked(repo, marks(key, "Sleeping"), question="Why PARCEL-5?")
    assert (answer.threads[0].key, answer.reasons[0].text) == ("PARCEL-5", BODY)


def test_a_commit_outweighs_the_trackers_state_until_it_is_reverted(repo):
    url, post = "https://github.com/acme/parcel/pull/7", {"text": BODY, "date": "2024-01-01"}
    pull = {"html_url": url, "number": 7, "title": "Sleep between tries", "state": "closed"}
    pull |= {"body": post["text"], "created_at": post["date"], "pull_request": {}, "comments": []}
    whyso = add(reading(marks("acme/parcel#7", "Sleeping")), pull)
    assert 'status: "closed"' in decision_record(whyso.adr("#7"))
    landed = repo.commit("Sleep between tries (#7)", {"a": ""})
    whyso.add(repo.path)
    record = decision_record(whyso.adr("#7"))
    assert 'status: "accepted"' in record and f"/commit/{landed}" in record
    assert whyso.show("#7").decision.outcome == "adopted"
    repo.git("revert", "--no-edit", landed)
    whyso.sync("parcel.git")
    revert = repo.git("rev-parse", "HEAD")[:12]
    assert f'status: "reverted by {revert}"' in decision_record(whyso.adr("#7"))
    assert keys_under("reverted", whyso.ask("Why sleep between tries?", quick=True)) == [revert]


def test_the_other_commands_tell_a_repository_from_threads(repo, cli):
    alone = repo.commit(f"Poll with long polling again\n\n{BODY}", {"a": ""})[:12]
    whyso = reading()
    whyso.add(repo.path)
    assert cli("status").out.startswith("12 threads and 3 commits, comments and sections, ")
    assert whyso.mining_cost() == (0, 0)
    shown = " ".join(cli("show", PLACE).out.split())
    assert shown.startswith(f"{PLACE} wait · comment in the code") and COMMENT in shown
    changes = [change.thread for change in whyso.history("long polling").changes]
    assert [thread.key for thread in changes if thread.in_repository] == [alone]
