"""How the recorded answer is put together. The reader is scripted, and all else is real."""

import subprocess
import sys

import pytest
from helpers import DEMO, POLLING, POLLING_REPLIES, FakeModel, jira_issue
from scripted_reader import POLLING_MARKS, add, marks, reading, texts

from whyso.agents.extractor import MOST_POSTS_MINED_QUICKLY
from whyso.errors import ModelError
from whyso.records import Answer, Rationale, alias_of

HEARTBEATS = marks("PARCEL-9", "heartbeat", chance=0.2)
RETRIES = marks("PARCEL-5", "spreads the retries", chance=0.02)


@pytest.fixture
def unmined(demo_home, store):
    store.db.rows("DELETE FROM mined")


def keys(threads):
    return [thread.key for thread in threads]


def thread(number, kind, title, *posts, year=2024, state="merged"):
    return {
        "key": f"o/r#{number}",
        "url": f"https://github.com/o/r/{kind}/{number}",
        "title": title,
        "state": state,
        "closed": f"{year}-01-02",
        "posts": [{"text": text, "date": f"{year}-01-01"} for text in posts],
    }


def test_a_sure_answer_shows_its_sure_reasons_and_the_option_asked_about(demo_home):
    answer = reading(POLLING_MARKS, HEARTBEATS, RETRIES).ask(POLLING, quick=True)
    assert (answer.status, answer.sure, answer.outcome) == ("answered", True, "adopted")
    assert keys(answer.threads) == ["PARCEL-1", "PARCEL-9", "PARCEL-5"]
    assert len(answer.reasons) == 5
    assert answer.because == tuple(quote.id for quote in answer.reasons[:2])
    assert answer.choice.text == "What about long polling?"
    assert "costs one request" in answer.against[0].text
    assert [quote.thread for quote in answer.also] == ["PARCEL-9"]
    [(leaning, before)] = answer.context.items()
    assert leaning == answer.because[0] and "ordinary HTTP request" in before.text


def test_an_unsure_answer_offers_the_best_sentence_of_up_to_three_threads(demo_home):
    fourth = marks("PARCEL-6", "starve", chance=0.02)
    whyso = reading(POLLING_MARKS | {"sure": 0}, HEARTBEATS, RETRIES, fourth)
    answer = whyso.ask(POLLING, quick=True)
    assert (answer.status, answer.sure, answer.because) == ("answered", False, ())
    assert [quote.thread for quote in answer.also] == ["PARCEL-9", "PARCEL-5"]


def test_nothing_on_record_lists_the_nearest_threads_and_mines_nothing(unmined):
    whyso = reading(POLLING_MARKS, answers=False)
    answer = whyso.ask(POLLING)
    assert (answer.status, answer.reasons, answer.choice) == ("not_recorded", (), None)
    assert (answer.threads[0].key, len(answer.threads)) == ("PARCEL-1", 5)
    assert (answer.searched.threads, answer.searched.newest[:7]) == (12, "2024-10")
    assert whyso.status().mined == 0


def test_a_sentence_is_not_both_the_reason_and_against_it(demo_home):
    whyso = reading(POLLING_MARKS | {"against": ["corporate proxies"]})
    assert whyso.ask(POLLING, quick=True).against == ()


def test_only_the_named_thread_is_read_and_it_need_not_answer(demo_home):
    whyso = reading(POLLING_MARKS, marks("PARCEL-6", "starve", chance=0.05), answers=False)
    answer = whyso.ask("Why is parcel-6 written in Elm?")
    assert (answer.status, keys(answer.threads)) == ("not_recorded", ["PARCEL-6"])
    assert whyso._extractor.reader.given == [["PARCEL-6"]]
    assert whyso._extractor.reader.questions == ['Why is "Job priorities" written in Elm?']


def test_a_named_thread_that_may_answer_is_quoted_as_unsure(demo_home):
    whyso = reading(marks("PARCEL-6", "starve", chance=0.3), answers=False)
    answer = whyso.ask("Why was parcel-6 turned down?", quick=True, early=True)
    assert (answer.status, answer.sure) == ("answered", False)


def test_a_mail_thread_is_named_by_its_alias(demo_home):
    mail = {"key": "1@lists.example", "title": "Tabs", "posts": [{"text": "Tabs are shorter."}]}
    whyso = add(reading(POLLING_MARKS, marks(mail["key"], "shorter")), mail)
    answer = whyso.ask(f"Why polling in {alias_of(mail['key'])}?", quick=True, early=True)
    assert keys(answer.threads) == [mail["key"]]


def test_a_named_pull_request_leads_with_the_reason_from_the_issue_that_it_grew_from():
    issue = thread(1, "issues", "Restarts are slow", "Replaying the log takes an hour.", year=2023)
    pull = thread(2, "pull", "Add snapshots", "Fixes #1.")
    answer = add(reading(marks("o/r#1", "an hour")), issue, pull).ask(
        "Why #2?", quick=True, early=True
    )
    assert (answer.sure, keys(answer.threads)) == (True, ["o/r#2", "o/r#1"])
    assert texts(answer.reasons) == ["Replaying the log takes an hour."]


def test_a_thread_that_went_on_elsewhere_is_followed_by_its_successor():
    said = "Snapshots make a restart quick.", "Closing in favour of #2."
    first = thread(1, "pull", "Add snapshots", *said, year=2023, state="closed")
    whyso = reading(marks("o/r#1", "quick"))
    add(whyso, first, thread(2, "pull", "Save the state", "A second try."))
    answer = whyso.ask("Why are there snapshots?", quick=True, early=True)
    assert (keys(answer.threads), keys(answer.later)) == (["o/r#1", "o/r#2"], ["o/r#2"])
    assert answer.later[0].fate == answer.threads[1].fate is not None
    assert whyso.ask("Why #2?", quick=True, early=True).reasons == answer.reasons


@pytest.mark.parametrize("question", ["Why are there snapshots?", "Why #1?"])
@pytest.mark.parametrize(("said", "later"), [("Reverts #1.", ["o/r#2"]), ("Builds on #1.", [])])
def test_an_old_decision_points_only_to_a_thread_that_undid_it(question, said, later):
    first = thread(1, "pull", "Add snapshots", "Snapshots make a restart quick.", year=2023)
    whyso = add(reading(marks("o/r#1", "quick")), first, thread(2, "pull", "Save less", said))
    answer = whyso.ask(question, quick=True, early=True)
    assert keys(answer.later) == keys(each.thread for each in answer.reversals) == later


def test_the_reader_says_which_solution_is_meant_and_the_miner_gives_its_rivals(demo_home):
    answer = reading(POLLING_MARKS).ask(POLLING, quick=True)
    decision, rival = answer.solutions()
    assert (decision.quotes[0], decision.outcome) == (answer.choice, "adopted")
    assert "WebSocket" in rival.quotes[0].text


def test_an_early_answer_comes_before_any_mining(unmined):
    whyso = reading(POLLING_MARKS, model=FakeModel(rules=POLLING_REPLIES))
    events = whyso.stream(POLLING, early=True)
    first = next(events)
    assert first.reasons and (first.decision, whyso.status().mined) == (None, 0)
    reread, last = [event for event in events if isinstance(event, Answer)]
    assert last.reasons == reread.reasons and last.decision and last.analysis


def test_an_answer_without_its_options_does_not_even_import_the_miner(demo, unmined):
    demo.ask(POLLING)  # The reader is converted on its first use, which needs torch.
    script = f"""
import sys, whyso
own = whyso.Whyso()
answer = own.ask({POLLING!r}, quick=True, early=True)
*_, whole = own.stream({POLLING!r}, early=True, options=False)
heavy = {{"torch", "whyso.models.chat.providers"}} & set(sys.modules)
print(answer.status, bool(whole.analysis), own.status().mined, bool(heavy))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["answered", "True", "0", "False"]


def test_a_quick_answer_does_not_wait_for_a_very_long_thread_to_be_mined():
    comments = ["A cap would evict hot entries.", *["+1"] * MOST_POSTS_MINED_QUICKLY]
    whyso = reading(marks("EX-1", "hot entries"))
    whyso._mining.mine = lambda _: Rationale()
    add(whyso, jira_issue(comments=comments))
    answer = whyso.ask("Why has the cache no cap?", quick=True)
    assert answer.sure and not answer.threads[0].mined and whyso.status().mined == 0
    whyso.show("EX-1")
    assert whyso.ask("Why has the cache no cap?", quick=True).threads[0].mined


def failing(error):
    def fail(*_):
        raise error

    return fail


@pytest.mark.parametrize("error", [ModelError("no memory"), RuntimeError("no memory")])
def test_the_recorded_answer_survives_a_failed_miner(unmined, error):
    whyso = reading(POLLING_MARKS)
    whyso._mining._mine = failing(error)
    answer = whyso.ask(POLLING, quick=True)
    [warning] = answer.warnings
    assert answer.sure and not answer.threads[0].mined
    assert warning.code == "model_failed" and "no memory" in warning.text


def test_a_failed_reader_is_an_error_and_not_nothing_on_record(demo_home):
    whyso = reading()
    whyso._extractor.reader.read = failing(ModelError("the reader could not be loaded"))
    with pytest.raises(ModelError, match="the reader"):
        whyso.ask(POLLING)


def test_a_thread_that_changed_after_it_was_read_is_mined_as_it_was_read(demo_home):
    whyso = reading(marks("EX-1", "hot entries"))
    whyso._mining.mine = lambda thread: Rationale(problem=thread.sentences()[-1:])
    extractor = add(whyso, jira_issue(comments=["A cap would evict hot entries."]))._extractor
    answer, id = extractor.answer(extractor.find("Why EX-1?"))
    add(whyso, jira_issue(comments=["Never mind.", "Let us add a cap."]))
    assert extractor.with_options(answer, id).threads[0].problem == answer.reasons


def test_the_index_and_the_store_agree_after_a_removal(demo_home):
    whyso = reading(POLLING_MARKS, HEARTBEATS)
    assert whyso.ask(POLLING, quick=True).threads[0].key == "PARCEL-1"
    assert whyso.remove("PARCEL-1") == 1
    [reason] = whyso.ask(POLLING, quick=True).reasons
    assert reason.thread == "PARCEL-9" and "/PARCEL-9" in reason.url


def test_keywords_work_before_anything_is_embedded():
    whyso = reading(POLLING_MARKS)
    whyso.add(DEMO, embed=False)
    answer = whyso.ask(POLLING, quick=True, early=True)
    assert (answer.status, answer.threads[0].key) == ("answered", "PARCEL-1")
    assert [warning.code for warning in answer.warnings] == ["partly_indexed"]


def test_only_changed_threads_are_mined_again(demo_home):
    whyso = add(reading(), jira_issue())
    assert (whyso.mine(), whyso.mine()) == (1, 0)


def test_an_answer_says_when_its_source_is_stale(demo_home, store):
    store.db.rows("UPDATE sources SET live = 1, read = '2020-01-01T00:00:00Z'")
    [warning] = reading(POLLING_MARKS).ask(POLLING, quick=True).warnings
    assert warning.code == "source_stale"
