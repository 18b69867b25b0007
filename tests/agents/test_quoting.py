"""The agents with no chat model. Which sentence is a gain or a cost is scripted."""

from types import SimpleNamespace

import pytest
from helpers import POLLING, printed_analysis
from scripted_reader import POLLING_MARKS, ScriptedReader

from whyso.agents.sides import Weighed
from whyso.api import Whyso
from whyso.records import Answer, Reversal, WebPassage
from whyso.retrieval.web import Background
from whyso.settings import Settings
from whyso.ui.render.html.analysis import analysis_html

PROBLEM, DECISION = "Workers wait for jobs.", "Use long polling rather than WebSockets."
PAGE = WebPassage(id="w1", url="https://blog.example/a", text="Polling adds latency and memory.")


@pytest.fixture(scope="module")
def quoting(demo):
    """Returns a Whyso that finds these sides. Each sentence is named by some of its words."""
    whyso, sentences = Whyso(demo.settings), demo.show("PARCEL-1").sentences()
    whyso._extractor.reader = ScriptedReader([POLLING_MARKS | {"against": []}], answers=True)
    whyso._graph.kit.web = SimpleNamespace(passages=lambda sent, *_: Background([PAGE], sent, []))

    def script(*found):
        weighed = [
            Weighed(next(q for q in sentences if words in q.text), side, 0.9, *struck)
            for words, side, *struck in found
        ]
        whyso._graph.kit.sides = SimpleNamespace(
            weigh=lambda *_: weighed, weigh_texts=lambda _, texts: [("cost", 1)] * len(texts)
        )
        return whyso

    return script


def test_every_claim_is_a_quote_and_none_is_printed_twice(quoting):
    whyso = quoting(
        ("corporate proxies", "gain"),
        ("costs one request", "cost"),
        ("I am against", "cost", "about another option"),
    )
    answer = whyso.ask(POLLING, web=True)
    analysis = answer.analysis
    gain, cost, from_web = analysis.tradeoff
    texts = {item.id: item.text for item in analysis.evidence}
    assert all([claim.text] == [texts[id] for id in claim.cites] for claim in analysis.claims())
    assert [(claim.side, claim.basis) for claim in analysis.tradeoff] == [
        ("gain", "recorded"),
        ("cost", "recorded"),
        ("cost", "web"),
    ]
    by_name = {aspect.name: aspect for aspect in analysis.aspects}
    assert from_web in by_name["performance"].claims
    assert by_name[""].struck_because == ("about another option",)
    assert all(
        set(phrase.split()[:-1]) <= set(POLLING.lower().strip("?").split())
        for phrase in analysis.web_searches
    )
    assert (answer.model_use.calls, analysis.written_by) == (0, None) and answer.solutions()
    for shown in (printed_analysis(analysis, answer), analysis_html(analysis, answer)):
        assert gain.text not in shown and "quoted above" in shown and "model" not in shown
        assert shown.count(cost.text) == shown.count(PAGE.text) == 1
        assert PAGE.url in shown and "about another option" in shown


@pytest.mark.parametrize("found", [[], [("corporate proxies", "gain")]])
def test_nothing_to_add_is_one_line_that_says_how_to_get_more(quoting, found):
    answer = quoting(*found).ask(POLLING)
    [line] = printed_analysis(answer.analysis, answer).splitlines()
    assert "not pick out a cost" in line and "--model" in line


def test_a_follow_up_does_not_repeat_the_analysis(quoting):
    whyso = quoting(("costs one request", "cost"))
    first, second = (
        [e for e in whyso.stream(question, conversation="one") if isinstance(e, Answer)][-1]
        for question in (POLLING, "why did they choose it?")
    )
    assert first.analysis and second.reasons and not second.analysis


def test_explain_quotes_the_store_and_names_the_thread(quoting):
    analysis = quoting(("costs one request", "cost")).explain(PROBLEM, DECISION).analysis
    assert "costs one request" in (text := printed_analysis(analysis)) and "in PARCEL-1" in text


def test_explain_says_when_an_empty_store_holds_nothing(cli):
    ran = cli("explain", "--problem", PROBLEM, "--decision", DECISION)
    assert ran.code == 0 and "nothing to quote" in ran.out and "--model" in ran.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", POLLING, "--check"], "--check"),
        (["ask", POLLING, "--base-url", "http://127.0.0.1:9/v1"], "--base-url"),
        (["explain", "--problem", PROBLEM, "--decision", DECISION, "--strategy", "cot"], "cot"),
    ],
)
def test_what_needs_a_model_says_how_to_choose_one(cli, arguments, cause):
    ran = cli(*arguments)
    assert ran.code == 1 and f"{cause} needs a chat model" in ran.err and "--model" in ran.err


def test_the_local_model_is_never_sent_to_a_server():
    settings = Settings(model="local", base_url="http://127.0.0.1:9/v1")
    assert settings.remote_model is None and "SmolLM2" in settings.local_model
    assert Settings(model=None).model == Settings().model == ""


def test_a_gain_that_a_later_thread_gave_up_is_struck(quoting, demo, monkeypatch):
    later = Reversal(thread=demo.show("PARCEL-9"), quote=None, kind="replaced")
    monkeypatch.setattr("whyso.agents.extractor.reversals_of", lambda *_: [later])
    whyso = quoting(("corporate proxies", "gain"), ("costs one request", "cost"))
    analysis = whyso.ask(POLLING).analysis
    assert [claim.side for claim in analysis.tradeoff] == ["cost"]
    assert [why for aspect in analysis.aspects for why in aspect.struck_because] == [
        "PARCEL-9 later replaced this"
    ]
