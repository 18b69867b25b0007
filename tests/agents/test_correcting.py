"""Corrections in answers, with the real matcher and a scripted reader."""

import pytest
from helpers import POLLING, POLLING_REPLIES, FakeModel, finding, jira_issue
from rich.console import Console
from scripted_reader import POLLING_MARKS, add, marks, reading

from whyso import Settings, Whyso
from whyso.agents.rewordings.matcher import Matcher, Weighed
from whyso.ui.render.html.answer import answer_html
from whyso.ui.render.markdown.answer import answer_context, answer_markdown
from whyso.ui.render.terminal.answer import print_answer
from whyso.ui.render.terminal.page import Page


def ask(whyso, question, **options):
    return whyso.ask(question, quick=True, early=True, **options)


def sentence(whyso, key, words):
    return next(quote for quote in whyso.corrections.sentences(key) if words in quote.text)


@pytest.fixture
def whyso(demo_home):
    return reading(POLLING_MARKS, marks("PARCEL-3", "Redis"))


def test_a_marked_sentence_leads_and_the_readers_other_marks_go(whyso):
    quote = sentence(whyso, "PARCEL-3", "Postgres")
    made = whyso.corrections.add(POLLING, quote=quote.id, author="Ann")
    [answer] = whyso.stream(POLLING, quick=True, early=True, conversation="one")
    assert answer.corrections == (made,) and answer.sure and answer.because == (quote.id,)
    assert answer.threads[0].key == "PARCEL-3" and answer.choice is None
    [why] = whyso.stream("why?", quick=True, early=True, conversation="one")
    assert why.corrections == (made,)
    whyso.corrections.undo(made.id)
    assert ask(whyso, POLLING).threads[0].key == "PARCEL-1"


def test_a_marked_sentence_answers_what_the_reader_declined(demo_home):
    whyso = reading(answers=False)
    quote = sentence(whyso, "PARCEL-1", "corporate proxies")
    whyso.corrections.add(POLLING, quote=quote.id)
    answer = ask(whyso, POLLING)
    assert (answer.status, answer.reasons, answer.people) == ("answered", (quote,), ())


def test_a_wrong_thread_does_not_lead_until_somebody_marks_a_reason_in_it(whyso):
    whyso.corrections.add(POLLING, wrong="PARCEL-1")
    assert "PARCEL-1" not in [thread.key for thread in ask(whyso, POLLING).threads]
    assert ask(whyso, "Why does a dead connection look healthy?").threads[0].key == "PARCEL-1"
    whyso.corrections.add(POLLING, quote=sentence(whyso, "PARCEL-1", "corporate").id)
    answer = ask(whyso, POLLING)
    assert answer.threads[0].key == "PARCEL-1" and [c.kind for c in answer.corrections] == ["quote"]


def test_rewordings_get_a_correction_and_other_questions_do_not(whyso):
    whyso.corrections.add(POLLING, note="Proxies cut idle sockets.")
    whyso.corrections.add("Why was PARCEL-3 needed?", note="Jobs were lost.")
    matcher = whyso._graph.kit.matcher
    reached = {
        "why long polling instead of websockets": True,
        "How come the workers long-poll and don't use WebSockets?": True,
        "What is the reason for long polling over WebSockets in workers?": True,
        "Why do workers use WebSockets rather than long polling?": False,
        "Why don't workers use long polling?": False,
        "Why is the long poll's timeout 30 seconds?": False,
        "Why isn't the queue kept in Redis?": False,
        "Why was PARCEL-4 needed?": False,
    }
    assert {q: any(each.is_same for each in matcher.nearest(q)) for q in reached} == reached


def test_a_similar_questions_correction_is_shown_beneath_and_changes_nothing(whyso, monkeypatch):
    plain, quote = ask(whyso, POLLING), sentence(whyso, "PARCEL-3", "Postgres")
    made = whyso.corrections.add("Why poll <so> long?", quote=quote.id, note="Ask Bo.", author="Al")
    monkeypatch.setattr(Matcher, "nearest", lambda *_: [Weighed(made, -0.5, True)])
    answer = ask(whyso, POLLING)
    assert answer == plain.model_copy(update={"similar_corrections": (made,)})
    console = Console(record=True, width=300)
    print_answer(Page(console), [answer])
    html = answer_html(answer)
    for text in (console.export_text(), answer_markdown(answer), answer_context(answer), html):
        above, beneath = str(text).split("Similar question")
        assert "corporate proxies" in above and "Ask Bo." not in above
        assert all(part in beneath for part in ("Why poll", "Al marked", "Postgres", "Ask Bo."))
    assert "<so>" not in str(html)


def test_the_corrections_of_one_question_match_together(whyso, monkeypatch):
    """Else a mark that was overruled would apply without the word that overruled it."""
    marked = whyso.corrections.add(POLLING, quote=sentence(whyso, "PARCEL-3", "Postgres").id)
    whyso.corrections.add(POLLING, wrong="PARCEL-3")

    def weighed(_, question, correction, *rest):
        return Weighed(correction, 1 if correction == marked else -1, True)

    monkeypatch.setattr(Matcher, "_weighed", weighed)
    assert [each.kind for each in ask(whyso, "why long polling").corrections] == ["wrong"]


def test_with_no_corrections_nothing_is_embedded(whyso, monkeypatch):
    monkeypatch.setattr(whyso._search.embedder, "embed", None)
    assert Matcher(whyso._search, None).nearest(POLLING) == []


def test_a_narrowed_search_leaves_out_corrections_about_other_sources(whyso):
    add(whyso, jira_issue("EX-1", ["We poll because of firewalls."]))
    whyso.corrections.add(POLLING, quote=sentence(whyso, "EX-1", "firewalls").id)
    assert ask(whyso, POLLING).threads[0].key == "EX-1"
    assert not ask(whyso, POLLING, source="fictional-parcel").corrections


def test_a_note_is_no_quote_and_takes_the_place_of_whom_to_ask(demo_home):
    whyso = reading(answers=False)
    comments = [
        {"body": "The thumbnail cache is cleared at midnight.", "author": {"name": name}}
        for name in ("maria", "Hadoop QA", "release-bot")
    ]
    add(whyso, jira_issue("EX-1", comments, summary="Clear the thumbnail cache"))
    question = "Why is the thumbnail cache cleared at midnight?"
    unknown = ask(whyso, question)
    assert [person.name for person in unknown.people] == ["maria", "reporter"]
    assert "whyso correct" in answer_context(unknown)
    assert not ask(whyso, "Why do cats purr?").people
    whyso.corrections.add(question, note="Traffic is lowest then.", author="Ann")
    answer = ask(whyso, question)
    assert (answer.status, answer.reasons, answer.people) == ("not_recorded", (), ())
    _, first, second, *rest = answer_context(answer).splitlines()
    assert "Ann wrote this down" in first and second == "  - Their note: Traffic is lowest then."
    assert "Nothing on record" not in "".join(rest)


def test_nobody_is_named_before_a_model_has_judged_the_premise(demo_home):
    model = FakeModel(rules={"": finding("Going with Postgres", verdict="false_premise")})
    whyso, question = reading(answers=False, model=model), "Why is the queue kept in Redis?"
    first, *_, last = whyso.stream(question, early=True)
    assert last.contrary and not (first.people or last.people)
    model.rules = {"": finding()}
    assert whyso.ask(question, early=True).people


def test_the_chosen_device_also_matches_questions(monkeypatch):
    monkeypatch.setenv("WHYSO_DEVICE", "cuda")
    assert Whyso(Settings(device="cpu"))._graph.kit.matcher._tuned.device == "cpu"


@pytest.mark.parametrize("same", [[], [1]])
def test_a_capable_model_says_which_question_is_the_same(demo_home, same):
    model = FakeModel(rules={"Which are the same question?": {"same": same}} | POLLING_REPLIES)
    whyso = reading(POLLING_MARKS, model=model)
    quote = sentence(whyso, "PARCEL-1", "looks healthy")
    whyso.corrections.add("why no push to the workers over a socket", quote=quote.id)
    answer = whyso.read(POLLING)
    assert answer.read_by and len(answer.corrections) == len(same)
    assert (answer.reasons[0] == quote) == bool(same)
