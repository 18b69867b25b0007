"""Conversations, with the real classifier of questions, a scripted reader and hand-made options."""

import pytest
from closed_threads import closed, reviewed, said
from helpers import POLLING, saved
from scripted_reader import POLLING_MARKS, marks, reading, texts

from whyso.records import Argument, Rationale, Solution


def mined(thread):
    def saying(*words):
        return [q for each in words for q in thread.sentences() if each in q.text]

    push = Solution(
        id="push",
        quotes=saying("over a WebSocket"),
        outcome="rejected",
        outcome_quotes=saying("dropping"),
        arguments=[Argument(stance="con", quotes=saying("corporate proxies"))],
    )
    poll = Solution(
        id="poll",
        quotes=saying("ordinary HTTP", "What about"),
        outcome="adopted",
        outcome_quotes=saying("is merged"),
    )
    return Rationale(solutions=[push, poll])


@pytest.fixture
def talk(demo_home, store):
    store.db.rows("DELETE FROM mined")

    def after_polling(*questions, mine=mined, script=(POLLING_MARKS,)):
        whyso = reading(*script)
        whyso._mining.mine = mine
        options = {"quick": True, "early": True, "conversation": "one"}
        answers = [[*whyso.stream(question, **options)] for question in (POLLING, *questions)]
        return whyso._extractor.reader, *(answer for [answer] in answers[1:])

    return after_polling


@pytest.mark.parametrize(
    ("question", "words", "decision"),
    [
        ("why not the other one?", "corporate proxies", "push"),
        ("who objected?", "costs one request", "poll"),
        ("what happened in the end?", "is merged", "poll"),
        ("who proposed it?", "What about long polling?", "poll"),
        ("what else was considered?", "over a WebSocket", "poll"),
        ("why?", "passes through every proxy", None),
    ],
)
def test_a_follow_up_is_answered_from_the_thread_before(talk, question, words, decision):
    reader, answer = talk(question)
    assert (answer.question, answer.sure, answer.decision) == (question, True, decision)
    assert words in answer.reasons[0].text and answer.because[0] == answer.reasons[0].id
    assert (reader.questions[-1], reader.given[-1]) == (POLLING, ["PARCEL-1"])


def test_the_conversation_stays_with_the_other_option_until_it_turns_back(talk):
    questions = "why not the other one?", "who objected?", "how did it end?", "and the other one?"
    _, other, objected, ended, back = talk(*questions, script=[POLLING_MARKS])
    assert (other.outcome, other.against, other.options) == ("rejected", (), ("poll",))
    assert "WebSocket" in other.choice.text and objected.reasons[0].author == "ops-lead"
    assert texts(ended.reasons) == ["Agreed, I am dropping the WebSocket idea."]
    assert (back.decision, back.outcome) == ("poll", "adopted")
    assert "passes through every proxy" in back.reasons[0].text


def test_a_detail_is_read_for_in_the_same_thread(talk):
    reader, answer = talk("and why is it 25 seconds?")
    assert (reader.questions[-1], reader.given[-1]) == (answer.question, ["PARCEL-1"])


@pytest.mark.parametrize(
    "question",
    [
        "Why do we use Go?",
        "why do we use go",
        "Why are retry delays random?",
        "Why is there no exactly-once delivery?",
        "Who objected to Redis?",
        "Why is it written in Elm?",
    ],
)
def test_a_question_with_a_subject_of_its_own_starts_afresh(talk, question):
    reader, _ = talk(question)
    assert reader.questions[-1] == question and reader.given[-1] != ["PARCEL-1"]


def test_a_question_without_words_follows_nothing(talk):
    _, answer = talk("?")
    assert (answer.status, answer.reasons) == ("not_recorded", ())


def test_a_named_thread_starts_afresh_and_is_then_the_one_followed(talk):
    script = POLLING_MARKS, marks("PARCEL-6", "starve")
    _, named, why = talk("why not PARCEL-6?", "why?", script=script)
    assert named.threads[0].key == why.threads[0].key == "PARCEL-6"


def test_what_rests_on_the_miners_grouping_alone_is_not_sure(talk):
    def unclear(thread):
        push, poll = mined(thread).solutions
        arguments = (Argument(stance="unclear", quotes=push.argued()),)
        return Rationale(solutions=[push.model_copy(update={"arguments": arguments}), poll])

    _, answer = talk("why not the other one?", mine=unclear)
    assert (answer.status, answer.sure, answer.because) == ("answered", False, ())


def test_a_follow_up_that_the_thread_does_not_answer_keeps_the_conversation(talk):
    _, other, why = talk("why not the other one?", "why?", mine=lambda _: Rationale())
    assert (other.status, [t.key for t in other.threads]) == ("not_recorded", ["PARCEL-1"])
    assert why.sure and why.threads[0].key == "PARCEL-1"


def test_a_follow_up_says_when_its_thread_was_too_long_to_mine(talk, monkeypatch):
    monkeypatch.setattr("whyso.agents.extractor.MOST_POSTS_MINED_QUICKLY", 2)
    _, answer = talk("why not the other one?")
    assert [warning.code for warning in answer.warnings] == ["not_mined"]


def test_a_follow_up_that_asks_for_no_reason_is_not_headed_as_one(talk):
    _, objected, other = talk("who objected?", "why not the other one?")
    assert (objected.asks_why, other.asks_why) == (False, True)


def test_who_objected_is_answered_when_no_option_is_known_to_be_meant(talk):
    def only_push(thread):
        return Rationale(solutions=mined(thread).solutions[:1])

    script = [marks("PARCEL-1", "passes through every proxy")]
    _, answer = talk("who objected?", mine=only_push, script=script)
    assert answer.decision is None and answer.status == "answered"
    assert [(q.author, "corporate proxies" in q.text) for q in answer.reasons] == [
        ("ops-lead", True)
    ]


def test_who_objected_quotes_the_grounds_of_a_vote_and_gives_every_position(
    talk, importer, tmp_path
):
    events = [
        said("bob", "Concept NACK. A bound only hides the leak."),
        reviewed("cy", "APPROVED", "It keeps the heap small."),
    ]
    importer.add(saved(tmp_path / "pull.json", closed(*events)))
    script = POLLING_MARKS, marks("o/r#1", "keeps the heap small")
    *_, answer = talk("why o/r#1?", "who objected?", mine=lambda _: Rationale(), script=script)
    assert answer.sure and texts(answer.reasons) == ["A bound only hides the leak."]
    assert [(p.author, p.position) for p in answer.positions] == [
        ("bob", "nack"),
        ("cy", "approved"),
    ]


def test_an_objection_that_only_the_miner_found_is_unsure_and_a_supporter_makes_none(
    talk, importer, tmp_path
):
    def all_against(thread):
        proposal, *replies = thread.sentences()
        against = [Argument(stance="con", quotes=replies[:2])]
        return Rationale(
            solutions=[Solution(id="own", quotes=[proposal], outcome="open", arguments=against)]
        )

    events = [
        said("bob", "A bound only hides the leak."),
        said("cy", "Sadly the linter is slow."),
        reviewed("cy", "APPROVED", "It keeps the heap small."),
    ]
    importer.add(saved(tmp_path / "pull.json", closed(*events)))
    script = POLLING_MARKS, marks("o/r#1", "keeps the heap small")
    *_, answer = talk("why o/r#1?", "who objected?", mine=all_against, script=script)
    assert not answer.sure and texts(answer.reasons) == ["A bound only hides the leak."]
