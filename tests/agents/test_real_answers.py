"""What any good reader should make of the demo tracker. Every model here is the real one."""

import pytest
from helpers import POLLING, jira_issue
from scripted_reader import add, texts

from whyso.api import Whyso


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


@pytest.mark.parametrize(
    "question",
    ["Why is the dashboard written in Elm?", "Why does React need hooks in a fixed order?", '"'],
)
def test_nothing_on_record_is_an_answer_on_a_small_tracker(demo, question):
    assert demo.ask(question, quick=True).status == "not_recorded"


def test_what_a_latecomer_says_after_the_change_went_in_is_no_reason():
    why = "Let us compress snapshots with zstd, because gzip takes twice as long."
    late = {"body": "We compress snapshots with zstd since it is new.", "created": "2025-05-05"}
    issue = jira_issue(
        comments=[why, late],
        summary="Smaller snapshots",
        resolution={"name": "Fixed"},
        resolutiondate="2024-01-03T09:00:00.000+0000",
    )
    answer = add(Whyso(), issue).ask("Why are snapshots compressed with zstd?", quick=True)
    assert why in texts(answer.reasons) and late["body"] not in texts(answer.reasons)
