import pytest
from drawn_records import DROP, FIRST, answer_of, printed

from whyso.records import Elsewhere, Position
from whyso.ui.render.html.answer import answer_html
from whyso.ui.render.markdown.answer import answer_context
from whyso.ui.render.markdown.context import decision_context
from whyso.ui.render.terminal.answer import print_answer
from whyso.ui.render.terminal.threads import print_decision
from whyso.ui.render.wording import facts

URL = "https://github.com/a-long-owner/and_a_long_repository/pull/7"
NACK = Position(author="@bob", maintainer=True, position="nack", date=None, url=None, quote=None)
SAID = DROP.model_copy(update={"maintainer": True})
THREAD = FIRST.model_copy(
    update={
        **{"state": "closed", "fate": "moved", "fate_inferred": True, "fate_quote": SAID},
        "positions": (NACK,),
        "elsewhere": Elsewhere(key="a/b#7", url=URL, command=f"whyso add {URL}"),
    }
)
ANSWER = answer_of(SAID, threads=[THREAD], positions=[NACK])


@pytest.mark.parametrize(
    "text",
    [
        printed(print_answer, [ANSWER], width=70),
        printed(print_decision, THREAD, width=70),
        answer_context(ANSWER),
        decision_context(THREAD),
        str(answer_html(ANSWER)),
    ],
)
def test_each_renderer_shows_the_standing_and_keeps_the_command_whole(text):
    assert f"whyso add {URL}" in text
    words = " ".join(text.replace("`", "").split())
    for each in ("ann (maintainer)", "seems moved", "NACK: @bob (maintainer)", "a/b#7"):
        assert each in words


def test_a_name_among_the_positions_notifies_nobody():
    assert "`@bob`" in answer_context(ANSWER) and "`@bob`" in decision_context(THREAD)


@pytest.mark.parametrize(
    ("state", "fate", "told"),
    [("closed", "done", ["done"]), ("closed", "closed", []), ("Won't Fix", "refused", [])],
)
def test_a_recorded_fate_is_told_only_where_the_state_does_not_tell_it(state, fate, told):
    thread = FIRST.model_copy(update={"state": state, "fate": fate, "versions": ()})
    assert facts(thread) == [f"{state} 2024-04", *told]
