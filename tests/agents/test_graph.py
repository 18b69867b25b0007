"""The agents with a capable model, whose replies are scripted, as is the trained reader."""

from types import SimpleNamespace

import pytest
from helpers import (
    COST,
    GAIN,
    POLLING,
    POLLING_REPLIES,
    FakeModel,
    claiming,
    finding,
    printed_analysis,
    reviewing,
)
from scripted_reader import POLLING_MARKS, ScriptedReader

from whyso.agents.brief import Brief
from whyso.agents.surroundings import record_around
from whyso.api import Whyso
from whyso.records import Answer
from whyso.retrieval.web import Background
from whyso.ui.render.html.analysis import analysis_html

TIMED_OUT = TimeoutError("timed out")


@pytest.fixture(scope="module")
def team(demo):
    """Returns a Whyso whose model has these replies."""
    model = FakeModel(rules={})
    whyso = Whyso(demo.settings, model=model)
    whyso._extractor.reader = ScriptedReader([POLLING_MARKS], answers=True)

    def script(rules=None):
        model.rules, model.tasks, model.requests = POLLING_REPLIES | (rules or {}), [], []
        return whyso, model

    return script


def final_point(text, *findings):
    point = {"text": text, "side": "gain", "findings": findings}
    return {"Give the final rationale": {"points": [point]}}


def test_the_recorded_answer_comes_first_and_every_call_is_counted(team):
    whyso, model = team()
    events = whyso.stream(POLLING, early=True)
    assert next(events).reasons and not model.tasks
    reread, *steps, final = events
    assert isinstance(reread, Answer) and final.reasons == reread.reasons
    assert [step.agent for step in steps] == [
        "Aspect Identifier",
        *["Collector"] * 2,
        *["Analyst"] * 2,
        *["Reviewer"] * 2,
    ]
    assert final.model_use.calls == len(model.tasks) == 7


def test_claims_keep_their_basis_and_side_and_the_same_question_sends_the_same_requests(team):
    whyso, model = team()
    answer, first = whyso.ask(POLLING), sorted(model.tasks)
    gain, cost = answer.analysis.tradeoff
    [quote] = answer.analysis.evidence
    assert (gain.text, gain.side, gain.basis, gain.cites) == (GAIN, "gain", "recorded", (quote.id,))
    assert (cost.text, cost.side, cost.basis, cost.cites) == (COST, "cost", "inferred", ())
    assert "corporate proxies" in quote.text and answer.analysis.aspects[0].definition
    text = printed_analysis(answer.analysis, answer)
    assert "written by a model" in text and quote.text not in text and "32%" not in text
    assert GAIN in analysis_html(answer.analysis, answer)
    team()[0].ask(POLLING)
    assert sorted(model.tasks) == first


def test_the_reviewer_sees_the_whole_discussion_and_says_why_it_strikes(team):
    whyso, model = team({"Review each claim": reviewing(stands=False, why="not this decision")})
    analysis = whyso.ask(POLLING).analysis
    reach = analysis.aspects[0]
    assert (reach.review, reach.claims, reach.struck) == ("revised", (), (GAIN,))
    assert reach.struck_because == ("not this decision",) and not analysis.tradeoff
    reviews = [r["messages"] for r in model.requests if r["messages"][0].text[:10] == "You review"]
    assert len(reviews) == 2
    assert all("costs one request" in messages[1].text for messages in reviews)


@pytest.mark.parametrize("side", ["cost", "neither"])
def test_a_claim_is_struck_unless_the_reviewer_finds_the_same_side_untold(team, side):
    whyso, model = team({"Review each claim": reviewing(side=side)})
    reach = whyso.ask(POLLING).analysis.aspects[0]
    assert (reach.claims, reach.struck_because) == ((), ("it is not clearly a gain",))
    [review] = [task for task in model.tasks if f"Claim 1: {GAIN}" in task]
    assert "(gain)" not in review


def test_a_final_point_that_cites_nothing_is_reviewed_too(team):
    text = "Proxies cut idle sockets."

    def review(shown):
        return reviewing(stands=text not in shown)(shown)

    whyso, _ = team(final_point(text, 1, 2) | {"Review each claim": review})
    assert not whyso.ask(POLLING).analysis.tradeoff


def test_of_a_long_thread_the_reviewer_gets_what_is_nearest_to_the_quotes_and_the_ends(team):
    answer = team()[0].ask(POLLING, quick=True)
    said = answer.threads[0].sentences()
    bare = answer.model_copy(update={"reasons": (), "choice": None, "against": (), "also": ()})
    middle = len(said) // 2
    wanted = [said[0], *said[middle - 1 : middle + 2], said[-1]]
    context = sum(len(quote.text) + 12 for quote in [*wanted, said[1], said[-2]])
    record = record_around(Brief(POLLING, bare), [said[middle]], [], context)
    assert set(wanted) <= set(record.quotes) < set(said)
    assert record.quotes == [quote for quote in said if quote in record.quotes]


@pytest.mark.parametrize(
    ("rules", "bases", "why"),
    [
        ({"aspect: reach": claiming(GAIN, "gain", 999)}, [], "number 999"),
        ({"aspect: reach": claiming(GAIN, "gain", 0)}, [], "number 0"),
        ({"aspect: reach": claiming("See https://elsewhere.example/ for why.")}, [], "link"),
        ({"Review each claim": reviewing(supported=False)}, ["inferred"], ""),
        (
            {"aspect: reach": claiming("Proxies do not silently drop it.", "gain", "corporate")},
            ["inferred"],
            "",
        ),
    ],
)
def test_a_claim_is_not_recorded_on_the_models_word_alone(team, rules, bases, why):
    reach = team(rules)[0].ask(POLLING).analysis.aspects[0]
    assert [claim.basis for claim in reach.claims] == bases
    assert why in "".join(reach.struck_because)


@pytest.mark.parametrize(
    ("findings", "supported", "bases"),
    [([1], True, ["recorded"]), ([1], False, ["inferred"]), ([1, 2], True, ["inferred"])],
)
def test_a_final_point_in_new_words_is_checked_again(team, findings, supported, bases):
    text = "Proxies cut idle sockets."

    def review(shown):
        return reviewing(supported=supported or text not in shown)(shown)

    whyso, _ = team(final_point(text, *findings) | {"Review each claim": review})
    assert [claim.basis for claim in whyso.ask(POLLING).analysis.tradeoff] == bases


def test_a_final_point_from_an_unknown_finding_is_left_out_and_told(team):
    answer = team(final_point(GAIN, 9))[0].ask(POLLING)
    assert not answer.analysis.tradeoff and "number 9" in answer.warnings[0].text


@pytest.mark.parametrize(
    ("rules", "reviews", "calls"),
    [
        ({"Name the aspects": TIMED_OUT}, None, 2),
        ({"Name the aspects": {"aspects": []}}, None, 2),
        ({"aspect: load": TIMED_OUT}, ["accepted", "failed"], 5),
        ({"Review each claim": {"verdicts": []}}, None, 6),
        ({"Give the final rationale": TIMED_OUT}, ["accepted", "accepted"], 7),
    ],
)
def test_a_failure_is_told_and_no_later_agent_works_on_a_part(team, rules, reviews, calls):
    whyso, model = team(rules)
    answer = whyso.ask(POLLING)
    assert answer.reasons and {warning.code for warning in answer.warnings} == {"model_failed"}
    assert (answer.analysis and [aspect.review for aspect in answer.analysis.aspects]) == reviews
    assert len(model.tasks) == calls and not (answer.analysis and answer.analysis.tradeoff)


def test_a_partly_failed_analysis_exits_as_done_in_part(cli, demo_home, monkeypatch):
    model = FakeModel(rules=POLLING_REPLIES | {"aspect: load": TIMED_OUT})
    monkeypatch.setattr("whyso.models.chat.providers.load_chat_model", lambda *_: model)
    ran = cli("ask", POLLING, "--model", "openai:scripted")
    assert ran.code == 3 and "timed out" in ran.err and GAIN in ran.out


def test_search_phrases_are_written_from_the_question_alone(team):
    whyso, model = team()
    whyso._graph.kit.web = SimpleNamespace(passages=lambda sent, *_: Background([], sent, []))
    answer = whyso.ask(POLLING, web=True)
    [task] = [task for task in model.tasks if "Write the phrases" in task]
    assert task == f"The user asks about: {POLLING}\n\nWrite the phrases."
    assert answer.analysis.web_searches == ("long polling versus websockets",)


def test_no_agent_runs_when_nothing_is_on_record(team):
    whyso, model = team({"The question again": finding()})
    assert whyso.ask(POLLING).status == "not_recorded"
    assert len(model.tasks) == 1


@pytest.mark.parametrize(("strategy", "calls"), [("zero-shot", 1), ("cot", 1), ("agents", 6)])
def test_explain_needs_no_tracker(strategy, calls):
    whyso = Whyso(model=FakeModel(rules=POLLING_REPLIES))
    found = whyso.explain("Workers wait for jobs.", "Use HTTP long polling.", strategy)
    assert found.analysis.tradeoff[0].text == GAIN and found.model_use.calls == calls
    assert {claim.basis for claim in found.analysis.claims()} == {"inferred"}
