"""When an answer is saved, and which one a follow-up follows."""

import threading

import pytest
from helpers import POLLING
from scripted_reader import POLLING_MARKS, marks, reading

from whyso.api import Whyso
from whyso.records import Answer
from whyso.retrieval.store.database import Database

REDIS = "Why isn't the queue kept in Redis?"
ANN = {"conversation": "one", "visitor": "ann"}


@pytest.fixture
def whyso(demo_home):
    return reading(POLLING_MARKS, marks("PARCEL-3", "Redis"))


def subject_after_why(whyso, **who):
    reader = whyso._extractor.reader
    list(whyso.stream("why?", quick=True, early=True, **who))
    return reader.questions[-1]


def test_an_answer_is_saved_as_it_is_shown_and_again_as_it_gains(whyso):
    events = whyso.stream(POLLING, early=True, **ANN)
    first = next(events)
    assert Whyso().conversations.answer(first.saved_as).answer.reasons == first.reasons
    restarted = reading(POLLING_MARKS)
    assert subject_after_why(restarted, **ANN) == POLLING
    assert subject_after_why(restarted, conversation="one", visitor="bob") == "why?"
    *_, last = events
    kept, _ = whyso.conversations.open("ann", "one")
    assert last.saved_as == first.saved_as and kept.answer.analysis == last.analysis is not None


@pytest.mark.parametrize("who", [ANN, {"conversation": "one"}])
def test_a_run_that_ends_late_does_not_take_the_conversation_back(whyso, who):
    slow = whyso.stream(POLLING, early=True, **who)
    next(slow)
    assert subject_after_why(whyso, **who) == POLLING
    list(whyso.stream(REDIS, quick=True, early=True, **who))
    assert isinstance([*slow][-1], Answer)
    assert subject_after_why(whyso, **who) == REDIS


def test_nothing_is_saved_without_a_visitor_or_after_a_stop(whyso, store):
    stopped = threading.Event()
    stopped.set()
    list(whyso.stream(POLLING, quick=True, early=True, cancelled=stopped, **ANN))
    list(whyso.stream(POLLING, quick=True, early=True, conversation="terminal"))
    assert not store.db.rows("SELECT * FROM answers")
    assert subject_after_why(whyso, **ANN) == "why?"


def test_a_read_only_store_answers_with_its_corrections_and_follows_up(whyso, monkeypatch):
    whyso.corrections.add(POLLING, note="Proxies.")
    monkeypatch.setattr(Database, "is_read_only", lambda _: True)
    whyso = reading(POLLING_MARKS)
    [answer] = whyso.stream(POLLING, quick=True, early=True, **ANN)
    assert answer.reasons and answer.corrections and not answer.saved_as
    assert [warning.code for warning in answer.warnings] == ["not_saved"]
    assert subject_after_why(whyso, **ANN) == POLLING
