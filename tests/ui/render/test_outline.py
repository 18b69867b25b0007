"""The answer as each of the three renderers draws it, from hand-made records."""

import io
import re

import pytest
from bs4 import BeautifulSoup
from rendered_markdown import outside_code, rendered
from rich.cells import cell_len
from rich.console import Console

from whyso.records import (
    Alternative,
    Answer,
    Argument,
    Blame,
    Change,
    Commit,
    Coverage,
    Decision,
    History,
    LineReason,
    MainDecision,
    Match,
    Matches,
    Origin,
    Post,
    Reversal,
    Review,
    Solution,
    Thread,
    alias_of,
)
from whyso.ui.render.html.answer import answer_html
from whyso.ui.render.html.quotes import quotation
from whyso.ui.render.html.threads import history_html, thread_html
from whyso.ui.render.markdown.adr import decision_record
from whyso.ui.render.markdown.answer import answer_context
from whyso.ui.render.markdown.blame import blame_context
from whyso.ui.render.markdown.block import CHARACTERS
from whyso.ui.render.markdown.context import history_context, thread_context
from whyso.ui.render.markdown.review import review_comment
from whyso.ui.render.terminal.answer import print_answer
from whyso.ui.render.terminal.blame import print_blame
from whyso.ui.render.terminal.page import Page
from whyso.ui.render.terminal.threads import print_history, print_matches, print_thread

SEARCHED = Coverage(threads=3, newest=None, sources=("tracker",))
HEADINGS = (
    "Because|On record|Possibly|Chosen|Turned down|Proposed|Against|In its favour|From|Later|Also"
    "|Nearest"
)


def thread_of(key, *sentences, **fields):
    text = " ".join(sentences)
    spans = [(text.index(s), text.index(s) + len(s)) for s in sentences]
    url = fields.get("url") and fields["url"] + "#1"
    post = Post(id="1", author="ann", date="2024-03-05", url=url, text=text, sentences=spans)
    return Thread(**{"key": key, "title": f"Title of {key}", "posts": [post], **fields})


SAID = ["Use polling.", "Sockets drop.", "Proxies pass it.", "It is slow.", "Tea is hot."]
FIRST = thread_of(
    "T-1", *SAID, url="https://t.example/1", state="Fixed", closed="2024-04-01", versions=["3.4"]
)
SECOND = thread_of("T-2", "Push needs a port.", url="https://t.example/2")
THIRD = thread_of("T-3", "Mail is late.")
POLLING, DROP, PASS, SLOW, TEA = FIRST.sentences()
[PORT], [LATE] = SECOND.sentences(), THIRD.sentences()


def answer_of(*because, **fields):
    """Sure if it is given reasons to show."""
    usual = {
        "question": "Why poll?",
        "status": "answered",
        "sure": bool(because),
        "reasons": [*because, TEA],
        "because": [quote.id for quote in because],
        "threads": [FIRST, SECOND, THIRD],
        "searched": SEARCHED,
    }
    return Answer(**usual | fields)


def printed(print_record, record, width=200, **console):
    file = io.StringIO()
    print_record(Page(Console(file=file, width=width, **console)), record)
    return file.getvalue()


def in_terminal(answer):
    return " ".join(printed(print_answer, [answer]).split())


def in_markdown(answer):
    return rendered(answer_context(answer)).get_text()


def in_html(answer):
    return BeautifulSoup(answer_html(answer), "html.parser").get_text(" ")


def headings(text):
    return list(dict.fromkeys(re.findall(HEADINGS, text)))


def assert_once_and_in_order(text, *expected):
    assert [text.count(each) for each in expected] == [1] * len(expected), text
    assert list(expected) == sorted(expected, key=text.index), text


each_form = pytest.mark.parametrize("draw", [in_terminal, in_markdown, in_html])


@each_form
@pytest.mark.parametrize("because", [[DROP], []])
@pytest.mark.parametrize("kind", ["reverted", "replaced"])
def test_a_decision_that_no_longer_holds_says_so_first(draw, because, kind):
    undone = [Reversal(thread=THIRD, quote=LATE, kind=kind)]
    drawn = draw(answer_of(*because, later=[THIRD], reversals=undone, also=[LATE]))
    lead = "Because" if because else "Possibly"
    assert_once_and_in_order(drawn, f"{kind.title()} by", "Title of T-3", LATE.text, lead)
    assert "Later" not in drawn


@each_form
def test_the_thread_that_undid_a_decision_is_listed_once_with_its_best_sentence(draw):
    undone = [Reversal(thread=SECOND, quote=None, kind="reverted")]
    drawn = draw(answer_of(DROP, later=[SECOND, THIRD], reversals=undone, also=[PORT]))
    parts = "Reverted by", "Title of T-2", PORT.text, "Because", "Later", "Title of T-3"
    assert_once_and_in_order(drawn, *parts)


def test_the_terminal_leads_with_the_reason():
    answer = answer_of(
        DROP, PASS, choice=POLLING, outcome="adopted", against=[SLOW], later=[THIRD], also=[PORT]
    )
    assert printed(print_answer, [answer]).splitlines() == [
        'Because         "Sockets drop."  ann, 2024-03-05 [1]',
        '                "Proxies pass it."  ann, 2024-03-05 [1]',
        'Chosen          "Use polling."  ann, 2024-03-05 [1]',
        'Against         "It is slow."  ann, 2024-03-05 [1]',
        "From            T-1  Title of T-1 · Fixed 2024-04 · in 3.4 [2]",
        "Later           T-3  Title of T-3",
        "Also            T-2  Title of T-2",
        '                  "Push needs a port."  ann, 2024-03-05 [3]',
        "[1] https://t.example/1#1",
        "[2] https://t.example/1",
        "[3] https://t.example/2#1",
        "Searched 3 threads of tracker.  More: whyso show T-1",
    ]


@each_form
@pytest.mark.parametrize(
    ("outcome", "heading"),
    [("adopted", "Chosen"), ("rejected", "Turned down"), ("open", "Proposed")],
)
def test_a_sure_answer_has_its_parts_in_order(draw, outcome, heading):
    drawn = draw(
        answer_of(DROP, choice=POLLING, outcome=outcome, against=[SLOW], later=[THIRD], also=[PORT])
    )
    assert_once_and_in_order(
        drawn,
        *("Because", DROP.text, heading, POLLING.text),
        *("In its favour" if heading == "Turned down" else "Against", SLOW.text),
        *("From", "Title of T-1", "Later", "Title of T-3", "Also", "Title of T-2", PORT.text),
        "Searched 3",
    )
    assert TEA.text not in drawn and "not sure" not in drawn and "not shown" not in drawn


@each_form
def test_a_line_with_nothing_to_say_is_left_out(draw):
    assert headings(draw(answer_of(DROP, outcome="adopted"))) == ["Because", "From"]


@each_form
def test_an_unsure_answer_has_a_sentence_of_each_thread_and_no_verdict(draw):
    marks = {"choice": POLLING, "outcome": "adopted", "against": [SLOW], "later": [THIRD]}
    drawn = draw(answer_of(reasons=[DROP, PASS], also=[PORT, LATE], **marks))
    assert_once_and_in_order(
        drawn, DROP.text, "Title of T-1", PORT.text, "Title of T-2", LATE.text, "Title of T-3"
    )
    assert headings(drawn) == ["Possibly"] and "not sure" in drawn
    assert not any(quote.text in drawn for quote in (PASS, POLLING, SLOW))


@each_form
def test_nothing_on_record_names_the_nearest_threads(draw):
    drawn = draw(answer_of(status="not_recorded", reasons=[]))
    assert_once_and_in_order(drawn, "Nothing on record", "Title of T-1", "Title of T-3", "Searched")
    assert headings(drawn) == ["Nearest"]
    assert headings(draw(answer_of(status="not_recorded", reasons=[], threads=[]))) == []


def test_the_levels_differ_in_colour_and_in_what_a_coding_agent_reads_first():
    answers = [answer_of(DROP), answer_of(), answer_of(status="not_recorded", reasons=[])]
    colour = {"force_terminal": True, "color_system": "standard", "no_color": False}
    starts = [printed(print_answer, [a], **colour).partition("\x1b[0m")[0] for a in answers]
    assert starts[:2] == ["\x1b[1;32mBecause", "\x1b[1;33mPossibly"]
    verdicts = [answer_context(answer).splitlines()[1].split()[0] for answer in answers]
    assert verdicts == ["Answered:", "Unsure:", "Nothing"]


@each_form
@pytest.mark.parametrize("because", [[PASS], [PASS, DROP], [DROP, PASS]])
def test_a_sentence_comes_once_before_the_one_that_leans_on_it(draw, because):
    drawn = draw(answer_of(*because, context={PASS.id: DROP}))
    assert_once_and_in_order(drawn, DROP.text, PASS.text)


@each_form
def test_a_possible_reason_has_its_context_and_a_gap_between_them_is_marked(draw):
    drawn = draw(answer_of(reasons=[PASS], context={PASS.id: POLLING}))
    assert "Use polling. [...] Proxies pass it." in drawn


@each_form
def test_a_choice_that_is_shown_already_is_pointed_to_if_it_has_an_outcome(draw):
    leaning = {"choice": POLLING, "context": {DROP.id: POLLING}, "against": [POLLING]}
    drawn = draw(answer_of(PASS, DROP, outcome="rejected", **leaning))
    assert_once_and_in_order(drawn, "Use polling. Sockets drop.", "Turned down", "second quote")
    assert drawn.count(POLLING.text) == 1 and "Against" not in drawn
    assert headings(draw(answer_of(POLLING, choice=POLLING))) == ["Because", "From"]


@each_form
def test_a_thread_is_listed_once_and_a_copied_sentence_is_quoted_once(draw):
    copy = thread_of("T-3", DROP.text)
    drawn = draw(
        answer_of(
            DROP, threads=[FIRST, SECOND, copy], later=[SECOND], also=[PORT, *copy.sentences()]
        )
    )
    assert_once_and_in_order(drawn, DROP.text, "Later", "Title of T-2", PORT.text)
    assert "Also" not in drawn


@each_form
def test_a_reason_from_another_thread_names_it(draw):
    drawn = draw(answer_of(PORT, choice=POLLING))
    assert_once_and_in_order(drawn, PORT.text, "in T-2", POLLING.text, "From", "Title of T-1")
    assert "in T-1" not in drawn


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
        *(printed(print_thread, mail), thread_context(mail), thread_html(mail, "")),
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


HOSTILE = "\x1b[2J[red]a[/red] <img src=x onerror=b> ![c](//d.example) @dev ${e}\nChosen \u202ef"


@pytest.mark.parametrize("sure", [True, False])
def test_hostile_quotes_titles_and_keys_stay_text(sure):
    thread = thread_of("T-1; <b>", f"{HOSTILE}.", title=HOSTILE, state=HOSTILE, url="javascript:g")
    [quote] = (q.model_copy(update={"author": HOSTILE}) for q in thread.sentences())
    answer = answer_of(quote, sure=sure, reasons=[quote], threads=[thread])
    terminal, markdown = printed(print_answer, [answer]), answer_context(answer)
    for text in (terminal, markdown, answer_html(answer)):
        assert (
            "\x1b" not in text and "\u202e" not in text and "\\x1b" in text.replace("&#92;", "\\")
        )
    assert "[red]a[/red]" in terminal and "whyso show 'T-1; <b>'" in terminal
    assert not re.search("^(- )?Chosen", terminal + markdown, re.MULTILINE)
    assert {tag.name for tag in rendered(markdown).find_all()} <= {"p", "ul", "li", "code"}
    assert "@dev" not in outside_code(rendered(markdown))
    page = BeautifulSoup(answer_html(answer), "html.parser")
    assert not page.select("img, a, b") and "<img src=x" in page.select_one(".quote").text
    assert "${" not in answer_html(answer)


@pytest.mark.parametrize("width", [24, 59, 60, 80])
def test_a_narrow_terminal_wraps_the_rows_and_loses_no_word(width):
    thread = thread_of("T-1", "Idle sockets drop " * 9 + "套接字" * 20 + "x" * 90 + ".")
    [quote] = thread.sentences()
    answer = answer_of(quote, threads=[thread], choice=POLLING, outcome="rejected")
    rows, _, _ = printed(print_answer, [answer], width).partition("\n[1] ")
    assert max(map(cell_len, rows.splitlines())) <= width
    assert "".join(quote.text.split()) in "".join(rows.split())
    assert re.findall(r"^\S+(?: down)?", rows, re.MULTILINE) == ["Because", "Turned down", "From"]


@each_form
@pytest.mark.parametrize("filling", ["word ", "x"])
def test_very_long_sentences_are_cut_with_a_mark_and_push_nothing_out(draw, filling):
    thread = thread_of("T-1", *(f"Part{n} {filling * 5000}end." for n in range(3)))
    before, reason, choice = thread.sentences()
    answer = answer_of(reason, threads=[thread], context={reason.id: before}, choice=choice)
    drawn = draw(answer)
    assert_once_and_in_order(drawn, "Part0", "Part1", "Proposed", "Part2", "From", "Searched")
    assert drawn.count("[...]") == 3 and len(drawn) < CHARACTERS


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
