"""A mail thread's key is a long message id, so every view shows a short alias for it."""

from drawn_records import FIRST, SEARCHED, answer_of, in_terminal, printed, thread_of

from whyso.records import (
    Change,
    Decision,
    History,
    Match,
    Matches,
    Review,
    Solution,
    alias_of,
)
from whyso.ui.render.html.answer import answer_html
from whyso.ui.render.html.pane import pane_html
from whyso.ui.render.html.quotes import quotation
from whyso.ui.render.html.tags import Html
from whyso.ui.render.html.threads import history_html
from whyso.ui.render.markdown.adr import decision_record
from whyso.ui.render.markdown.answer import answer_context
from whyso.ui.render.markdown.context import history_context, thread_context
from whyso.ui.render.markdown.review import review_comment
from whyso.ui.render.terminal.threads import print_history, print_matches, print_thread


def test_every_view_names_a_mail_thread_by_its_alias():
    key = "CAF:x1y2z3@mail.example"
    mail = thread_of(key, "Use a list.", title="A list", kind="mail", created="2020-02-03")
    [quote] = mail.sentences()
    answers = [
        answer_of(quote, threads=[mail], reasons=[quote]),
        answer_of(quote, threads=[FIRST.model_copy(update={"continued_in": key}), mail]),
        answer_of(threads=[mail], reasons=[quote]),
        answer_of(threads=[mail], reasons=[], status="not_recorded"),
    ]
    change = Change(date=None, thread=mail, quote=quote, outcome="open")
    history = History(topic="lists", changes=[change], searched=SEARCHED)
    matches = Matches(
        words="a", total=1, matches=[Match(thread=mail, quote=quote)], searched=SEARCHED
    )
    option = Solution(id="s", quotes=[quote], outcome="open")
    views = [
        *(draw(a) for a in answers for draw in (in_terminal, answer_context, answer_html)),
        *(printed(print_history, history), history_context(history), history_html(history)),
        *(printed(print_thread, mail), thread_context(mail), pane_html(mail, "", Html())),
        printed(print_matches, matches),
        quotation(quote, None),
        decision_record(Decision(thread=mail, solution=option, rivals=[], separate=[])),
        review_comment(Review(thread=mail, points=[], earlier=[], people=[], searched=SEARCHED)),
    ]
    for view in views:
        assert (
            alias_of(key) in view
            and "x1y2z3" not in view
            and "None" not in view.replace("None found", "")
        )
    assert f"More: whyso show {alias_of(key)}" in views[0] and "[1]" not in views[0]
