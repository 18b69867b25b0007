from types import SimpleNamespace

import pytest
from scripted_reader import ScriptedReader, marks

from whyso.agents.side_signs import own_signs, signs_in_thread
from whyso.agents.sides import TAKEN_BACK, Scale, Sides, read_sides_card
from whyso.reader.windows import windows_of
from whyso.records import Answer, Coverage, Post, Thread

GAIN, COST = "Polling passes through every proxy.", "It costs a request when the queue is empty."
READER = ScriptedReader([marks("A-1", "every proxy", against=["costs a request"])], True)
BY_MARKS = Scale(
    weights={"gain": {"reason": 1}, "cost": {"against": 0.5}}, least={"gain": 0.5, "cost": 0.5}
)


def sides():
    card = read_sides_card().model_copy(update={"in_thread": BY_MARKS, "alone": BY_MARKS})
    return Sides(SimpleNamespace(reader=READER), card)


def weighed(*said, sure=True):
    posts = [
        Post(id=str(n), author=author, date=None, url=None, text=text, sentences=[(0, len(text))])
        for n, (author, text) in enumerate(said)
    ]
    thread = Thread(key="A-1", title="Polling", posts=posts)
    answer = Answer(
        question="Why poll?",
        status="answered",
        sure=sure,
        reasons=[quote for quote in thread.sentences() if quote.text == GAIN],
        threads=[thread],
        searched=Coverage(threads=1, newest=None, sources=[]),
    )
    found = sides().weigh(answer.question, answer, 1)
    return [(each.quote.text, each.side, each.struck) for each in found]


@pytest.mark.parametrize(
    ("last", "struck"),
    [
        (("bo", "Never mind, I was wrong."), TAKEN_BACK),
        (("bo", "I stand by my objection."), None),
        (("al", "Let us merge it."), None),
        (("cy", "Never mind, I was wrong."), None),
    ],
)
def test_only_its_own_author_can_take_a_point_back(last, struck):
    found = weighed(("bo", COST), ("al", GAIN), last)
    assert found == [(GAIN, "gain", None), (COST, "cost", struck)]


def test_an_unsure_answer_gets_no_points():
    assert weighed(("al", GAIN), sure=False) == []


def test_a_long_thread_is_read_around_the_answers_quotes():
    chatter = [("cy", "Here is another log from the nightly build. " * 16)] * 60
    found = weighed(*chatter, ("al", GAIN), ("bo", COST), *chatter)
    assert [side for _, side, _ in found] == ["gain", "cost"]


def test_each_loose_sentence_gets_a_side_or_none():
    found = sides().weigh_texts("Why poll?", [COST, "Accept our cookies.", GAIN])
    assert [side for side, _ in found] == ["cost", None, "gain"]
    assert sides().weigh_texts("Why poll?", []) == []


def test_the_shipped_weights_are_for_the_signs_that_are_made():
    post = Post(id="1", author="al", date=None, url=None, text=GAIN, sentences=[(0, len(GAIN))])
    thread, card = Thread(key="A-1", title="Polling", posts=[post]), read_sides_card()
    marked = READER.mark("Why poll?", list(windows_of(thread)))
    for scale, signs_of in [(card.in_thread, signs_in_thread), (card.alone, own_signs)]:
        [signs] = signs_of(thread.sentences(), marked)
        assert set(scale.weights["gain"]) == set(scale.weights["cost"]) == set(signs)


def test_a_downside_that_the_reader_takes_for_a_reason_is_no_gain():
    text = "The drawback is that every proxy must be set up again."
    assert [side for side, _ in sides().weigh_texts("Why poll?", [text])] == [None]
