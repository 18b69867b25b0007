"""A blame as terminal text and as Markdown."""

import pytest
from drawn_records import (
    DROP,
    FIRST,
    LATE,
    POLLING,
    PORT,
    SEARCHED,
    SLOW,
    TEA,
    THIRD,
    answer_of,
    assert_once_and_in_order,
    headings,
    printed,
)

from whyso.records import (
    Alternative,
    Argument,
    Blame,
    Commit,
    LineReason,
    MainDecision,
    Origin,
    Reversal,
    Solution,
)
from whyso.ui.render.markdown.blame import blame_context
from whyso.ui.render.terminal.blame import print_blame


def blame_of(*threads, turned_down=(), **fields):
    commit = Commit(hash="abc", author="ann", date=None, message="Poll\n\nA body.")
    origin = Origin(commit=commit, lines=1, threads=[t.key for t in threads], missing=[], **fields)
    return Blame(
        place="a.py:1",
        origins=[origin],
        total=1,
        answers=[answer_of(reasons=[TEA], threads=[thread]) for thread in threads],
        turned_down=turned_down,
        later=[],
        searched=SEARCHED,
    )


each_blame = pytest.mark.parametrize("draw", [lambda b: printed(print_blame, b), blame_context])


@each_blame
def test_blame_leaves_out_what_is_unsure_and_quotes_the_commit(draw):
    unsure = FIRST.model_copy(update={"decision": MainDecision(choice=POLLING)})
    drawn = draw(blame_of(unsure))
    assert_once_and_in_order(drawn, "1 line · T-1", "A body.", "no sentence", "Title of T-1")
    assert headings(drawn) == ["From"] and TEA.text not in drawn


@each_blame
def test_blame_leads_with_a_reversal_then_the_reason_and_repeats_nothing(draw):
    against = Argument(stance="con", quotes=[SLOW])
    push = Alternative(solution="push", quote=PORT, outcome="open", argument=against)
    decision = MainDecision(choice=POLLING, against=[DROP], outcome="adopted", alternatives=[push])
    blame = blame_of(
        FIRST.model_copy(update={"decision": decision}),
        turned_down=[Solution(id="push", quotes=[PORT], outcome="open")],
        reasons=[LineReason(said_in="review", quote=DROP)],
        reversals=[Reversal(thread=THIRD, quote=LATE, kind="replaced")],
    )
    drawn = draw(blame)
    said = (
        LATE.text,
        DROP.text,
        "review of this file",
        "Commit",
        POLLING.text,
        PORT.text,
        SLOW.text,
    )
    assert_once_and_in_order(drawn, "Replaced by", "Title of T-3", *said)
    assert "outcome" not in drawn.partition("Replaced by")[2] and "A body." not in drawn
