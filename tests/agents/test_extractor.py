"""The recorded answer, from the real embedder, reranker and miner."""

import json

import pytest
from helpers import DEMO, POLLING, jira_issue, saved

from whyso.api import Whyso
from whyso.retrieval.sources.files import read_path


def turns(whyso, *questions):
    name = " ".join(questions)
    return [next(whyso.stream(question, quick=True, conversation=name)) for question in questions]


@pytest.mark.parametrize(
    ("question", "key", "words"),
    [
        (POLLING, "PARCEL-1", "prox"),
        ("Why isn't the queue kept in Redis?", "PARCEL-3", "loses up to a second"),
        ("Why are retry delays random?", "PARCEL-5", "spreads the retries"),
        ("Why does Parcel use long polling?", "PARCEL-1", "prox"),
        ("Why was parcel-6 turned down?", "PARCEL-6", "starve"),
    ],
)
def test_a_question_gets_its_thread_and_its_reason(demo, question, key, words):
    answer = demo.ask(question, quick=True)
    assert (answer.status, answer.threads[0].key, answer.analysis) == ("answered", key, None)
    assert any(words in reason.text for reason in answer.reasons)
    assert len(answer.reasons) <= 5 and len(answer.threads) <= 5


@pytest.mark.parametrize(
    "question",
    ["Why is the dashboard written in Elm?", "Why does React need hooks in a fixed order?", '"'],
)
def test_nothing_on_record_is_an_answer_on_a_small_tracker(demo, question):
    answer = demo.ask(question)
    assert (answer.status, answer.reasons, answer.analysis) == ("not_recorded", (), None)
    assert (answer.searched.threads, answer.searched.newest[:7]) == (12, "2024-10")


def test_an_old_decision_points_to_the_one_that_changed_it(demo):
    assert [thread.key for thread in demo.ask("Why PARCEL-4?", quick=True).later] == ["PARCEL-11"]


def test_history_is_dated_quoted_and_oldest_first(demo):
    changes = demo.history("payload size limit").changes
    assert [c.thread.key for c in changes if "limit" in c.thread.title.lower()] == [
        "PARCEL-4",
        "PARCEL-11",
    ]
    assert all(change.date and change.quote for change in changes)
    assert demo.history("kubernetes operator").changes == ()


def test_the_index_and_the_store_agree_after_a_removal(demo_home):
    whyso = Whyso()
    assert whyso.ask(POLLING, quick=True).threads[0].key == "PARCEL-1"
    assert whyso.remove("PARCEL-1") == 1
    assert "PARCEL-1" not in [thread.key for thread in whyso.ask(POLLING, quick=True).threads]
    reason = whyso.ask("Why isn't the queue kept in Redis?", quick=True).reasons[0]
    assert reason.thread == "PARCEL-3" and "/PARCEL-3" in reason.url


def test_keywords_work_before_anything_is_embedded():
    whyso = Whyso()
    whyso.add(DEMO, embed=False)
    answer = whyso.ask(POLLING, quick=True)
    assert (answer.status, answer.threads[0].key) == ("answered", "PARCEL-1")
    assert [warning.code for warning in answer.warnings] == ["partly_indexed"]


def test_only_changed_threads_are_mined_again(demo_home, tmp_path):
    whyso = Whyso()
    whyso.add(saved(tmp_path / "new.json", jira_issue()))
    assert (whyso.mine(), whyso.mine()) == (1, 0)


def test_an_answer_says_when_its_source_is_stale(demo_home, store):
    store.db.rows("UPDATE sources SET live = 1, read = '2020-01-01T00:00:00Z'")
    assert [warning.code for warning in Whyso().ask(POLLING, quick=True).warnings] == [
        "source_stale"
    ]


def test_follow_ups_lean_on_the_turn_before(demo):
    first, other, objected = turns(demo, POLLING, "why not the other one?", "who objected?")
    assert other.threads[0].key == objected.threads[0].key == "PARCEL-1"
    assert other.decision == objected.decision != first.decision
    assert objected.reasons[0].author == "ops-lead"


def test_a_change_of_subject_starts_afresh(demo):
    _, changed, unknown = turns(
        demo, POLLING, "Why are retry delays random?", "Why is it written in Elm?"
    )
    assert changed.threads[0].key == "PARCEL-5"
    assert unknown.status == "not_recorded"


def test_the_answers_evaluation_scores_whyso_beside_plain_search(cli, tmp_path):
    thread = next(read_path(DEMO))
    quotes = thread.sentences()
    sentences = [{"post": q.post, "start": q.start, "end": q.end} for q in quotes]
    label = {"corpus": "demo", "thread": thread.key, "sentences": sentences, "solutions": []}
    evidence = [index for index, quote in enumerate(quotes) if "prox" in quote.text]
    common = {"corpus": "demo", "split": "dev", "kind": "why"}
    questions = [
        common | {"question": POLLING, "thread": thread.key, "evidence": evidence},
        common | {"question": "Why Elm?"},
    ]
    saved(tmp_path / "corpora" / "demo.json", DEMO.read_text())
    saved(tmp_path / "labelled" / "threads" / "dev.jsonl", label)
    saved(
        tmp_path / "labelled" / "threads" / "questions.jsonl", "\n".join(map(json.dumps, questions))
    )
    [report] = cli("eval", "answers", "--data", tmp_path, "--split", "dev", "--json").objects()
    assert [report[name] for name in ("thread@1", "reason@5", "declined", "wrongly_declined")] == [
        1,
        1,
        1,
        0,
    ]
    assert set(report["compared"]) == {"keyword", "hybrid"}


@pytest.fixture
def tracker(demo_home, tmp_path):
    def with_issues(*issues):
        whyso = Whyso()
        whyso.add(saved(tmp_path / "more.json", list(issues)))
        return whyso

    return with_issues


def fixed(key, kind, summary, description, comments=(), year=2024):
    return jira_issue(
        key,
        comments,
        summary=summary,
        description=description,
        issuetype={"name": kind},
        resolution={"name": "Fixed"},
        created=f"{year}-01-01T09:00:00.000+0000",
        resolutiondate=f"{year}-01-03T09:00:00.000+0000",
    )


SNAPSHOT_BUG = fixed(
    "EX-2",
    "Bug",
    "Snapshots are lost when the disk is full",
    "Snapshots were added last year. Snapshots are lost because the write is never checked.",
)


def test_a_broad_question_goes_to_the_proposal_and_not_to_a_later_fix(tracker):
    why = "I propose snapshots, because replaying the whole log makes a restart take an hour."
    whyso = tracker(fixed("EX-1", "New Feature", "Add snapshots", why, year=2023), SNAPSHOT_BUG)
    answer = whyso.ask("Why were snapshots added?", quick=True)
    assert (answer.threads[0].key, answer.reasons[0].text) == ("EX-1", why)


def test_bug_reports_alone_do_not_say_why_a_thing_exists(tracker):
    answer = tracker(SNAPSHOT_BUG).ask("Why were snapshots added?", quick=True)
    assert answer.status == "not_recorded" and "EX-2" in [t.key for t in answer.threads]


def test_what_a_newcomer_says_after_the_change_went_in_is_no_reason(tracker):
    why = "Let us compress snapshots with zstd, because gzip takes twice as long."
    late = {"body": "Compressing snapshots with zstd is slow for us.", "created": "2025-05-05"}
    whyso = tracker(fixed("EX-1", "Task", "Smaller snapshots", "They fill the disk.", [why, late]))
    reasons = [quote.text for quote in whyso.ask("Why zstd in EX-1?", quick=True).reasons]
    assert why in reasons and late["body"] not in reasons
