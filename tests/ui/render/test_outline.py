import io

import pytest
from rich.console import Console

from whyso.records import Answer, Argument, Coverage, Post, Solution, Thread
from whyso.ui.render.html.answer import answer_html
from whyso.ui.render.markdown.answer import answer_context
from whyso.ui.render.terminal.answer import print_answer
from whyso.ui.render.terminal.page import Page

SEARCHED = Coverage(threads=2, newest=None, sources=("tracker",))


def as_terminal_text(answer):
    printed = io.StringIO()
    print_answer(Page(Console(file=printed, width=200)), [answer])
    return printed.getvalue()


def thread_of(key, *sentences):
    text = " ".join(sentences)
    spans = [(text.index(s), text.index(s) + len(s)) for s in sentences]
    post = Post(id="1", author="ann", date=None, url=None, text=text, sentences=spans)
    return Thread(key=key, title=f"Title of {key}", posts=[post])


each_form = pytest.mark.parametrize("draw", [as_terminal_text, answer_context, answer_html])


@each_form
def test_each_form_shows_the_reason_then_the_decision_then_the_rest(draw):
    said = ["Sockets drop.", "So we poll.", "Use polling.", "It is slow.", "Use push.", "Use mail."]
    thread = thread_of("T-1", *said)
    before, reason, polling, slow, push, mail = thread.sentences()
    against = Argument(stance="con", quotes=[slow])
    solutions = (
        Solution(id="mail", quotes=[mail], outcome="open"),
        Solution(id="push", quotes=[push], outcome="rejected"),
        Solution(id="polling", quotes=[polling], outcome="adopted", arguments=[against]),
    )
    answer = Answer(
        question="Why poll?",
        status="answered",
        threads=[thread.model_copy(update={"solutions": solutions})],
        reasons=[reason],
        context={reason.id: before},
        decision="polling",
        options=["push"],
        later=[thread_of("T-2")],
        searched=SEARCHED,
    )
    drawn = draw(answer)
    expected = ["Title of T-1", "Sockets drop. So we poll.", *said[2:5], "T-2", "Searched 2"]
    places = [drawn.index(text) for text in expected]
    assert places == sorted(places)
    assert "Use mail." not in drawn


@each_form
def test_each_form_says_when_nothing_is_on_record_and_names_the_nearest_threads(draw):
    nearest = [thread_of("T-1"), thread_of("T-2")]
    drawn = draw(Answer(question="Why?", status="not_recorded", threads=nearest, searched=SEARCHED))
    expected = ["Nothing on record", "Title of T-1", "Title of T-2", "Searched 2"]
    places = [drawn.index(text) for text in expected]
    assert places == sorted(places)
