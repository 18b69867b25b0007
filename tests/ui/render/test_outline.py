"""The answer as each of the three renderers draws it, from hand-made records."""

import re

import pytest
from bs4 import BeautifulSoup
from drawn_records import (
    DROP,
    FIRST,
    LATE,
    PASS,
    POLLING,
    PORT,
    SECOND,
    SLOW,
    TEA,
    THIRD,
    answer_of,
    assert_once_and_in_order,
    headings,
    in_terminal,
    printed,
    thread_of,
)
from rendered_markdown import outside_code, rendered
from rich.cells import cell_len

from whyso.records import (
    Reversal,
)
from whyso.ui.render.html.answer import answer_html
from whyso.ui.render.markdown.answer import answer_context
from whyso.ui.render.markdown.block import CHARACTERS
from whyso.ui.render.terminal.answer import print_answer


def in_markdown(answer):
    return rendered(answer_context(answer)).get_text()


def in_html(answer):
    """What is seen before anything is unfolded."""
    page = BeautifulSoup(answer_html(answer), "html.parser")
    for folded in page.select("details"):
        folded.decompose()
    return page.get_text(" ")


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
