"""The agents for a small model, whose replies are scripted, as is the trained reader."""

import threading

import pytest
from helpers import POLLING, FakeModel, printed_analysis
from langchain_core.messages import AIMessage
from scripted_reader import POLLING_MARKS, ScriptedReader

from whyso.agents.checking import check_solutions
from whyso.agents.small.digest import Digest
from whyso.agents.small.grounding import Grounder, keeps_the_sense
from whyso.api import Whyso
from whyso.errors import ModelError
from whyso.models.chat.chat import Chat, Prompt
from whyso.records import Answer, Argument, Solution, Step
from whyso.ui.render.html.analysis import analysis_html

POINT = "Long polling lets workers pass through proxies."
REPLIES = {
    "Which": "reliability, performance",
    "Yes or No": "Yes.",
    "A developer wrote": "Corporate proxies drop idle sockets.",
    "reliability?": "Long polling lets a worker notice a lost broker at its next request.",
    "performance?": "Held HTTP requests take up memory on the broker for each worker.",
    "gain?": "The main gain is that jobs reach workers on any network.",
    "drawback": "The main cost is steady HTTP traffic from idle workers.",
}


@pytest.fixture(scope="module")
def team(demo):
    whyso, model = Whyso(demo.settings.model_copy(update={"model": "local"})), FakeModel(rules={})
    whyso._chat_model._model = model  # A model that is passed in would be taken for a capable one.
    reasons = {"reasons": ("corporate proxies", "passes through every proxy")}
    whyso._extractor.reader = ScriptedReader([POLLING_MARKS | reasons], answers=True)
    return whyso, model


def grounder_of(whyso):
    return Grounder(whyso._graph.kit.entailment, whyso._search.embedder)


@pytest.fixture
def scripted(team):
    whyso, model = team

    def script(rules=None):
        model.rules, model.tasks = {**(rules or {}), **REPLIES, **(rules or {})}, []
        return whyso, model

    return script


def test_the_recorded_answer_comes_before_the_model_is_asked(scripted):
    whyso, model = scripted()
    events = whyso.stream(POLLING, early=True)
    first = next(events)
    assert isinstance(first, Answer) and first.reasons and not model.tasks
    *steps, final = events
    assert all(isinstance(step, Step) for step in steps)
    assert [step.agent for step in steps] == [
        "Aspect Identifier",
        *["Collector"] * 2,
        *["Analyst"] * 2,
        *["Reviewer"] * 2,
    ]
    assert final.reasons == first.reasons and len(final.analysis.tradeoff) == 2


def test_only_the_measured_model_is_shown_with_its_rate_of_misleading_points(scripted):
    analysis = scripted()[0].ask(POLLING).analysis
    other = analysis.model_copy(update={"written_by": "some/model"})
    for show in (printed_analysis, analysis_html):
        assert "32%" in show(analysis) and "32%" not in show(other)


def test_only_what_a_quote_supports_is_recorded_and_repeats_go(scripted):
    analysis = scripted()[0].ask(POLLING).analysis
    [recorded] = [claim for claim in analysis.claims() if claim.basis == "recorded"]
    [quote] = analysis.evidence
    assert (recorded.text, recorded.cites) == ("Corporate proxies drop idle sockets.", (quote.id,))
    assert "corporate proxies that silently drop" in quote.text
    assert all(not claim.cites for claim in analysis.claims() if claim.basis == "inferred")


def claims_left_of(reply, scripted):
    """What is shown of one sentence by the Analyst, when no other claim can hide it as a repeat."""
    whyso, _ = scripted({"A developer wrote": "Nothing.", "reliability?": reply})
    reliability, _ = whyso.ask(POLLING).analysis.aspects
    assert reliability.review == "accepted"
    return [claim.text for claim in reliability.claims]


def test_a_claim_on_the_subject_is_kept(scripted):
    reply = "Long polling suits workers on slow networks."
    assert claims_left_of(reply, scripted) == [reply]


@pytest.mark.parametrize(
    "reply",
    [
        "Corporate proxies never drop idle sockets.",
        "The developers decided that long polling suits workers on slow networks.",
        "The point is that long polling suits workers on slow networks.",
        "Bananas are rich in potassium and taste sweet.",
        "Long polling suits workers on slow networks, see https://elsewhere.example/jobs.",
        "Does long polling suit workers on slow networks?",
        "Long polling.",
    ],
)
def test_a_claim_that_contradicts_drifts_or_links_is_dropped(scripted, reply):
    assert claims_left_of(reply, scripted) == []


def test_a_copy_of_a_quote_is_no_claim(scripted, demo):
    [quote] = [q for q in demo.show("PARCEL-1").sentences() if "corporate proxies" in q.text]
    assert claims_left_of(quote.text, scripted) == []


def test_a_recorded_cost_is_never_passed_off_as_a_gain(team):
    whyso, _ = team
    [quote] = [q for q in whyso.show("PARCEL-1").sentences() if "corporate proxies" in q.text]
    digest = Digest(problem="Jobs wait.", decision="Use WebSockets.", subject="", cons=(quote,))
    cost, gain = (
        grounder_of(whyso).ground(f"The main {side} is that proxies drop idle sockets.", digest, ())
        for side in ("cost", "gain")
    )
    assert (cost.basis, gain) == ("inferred", None)


def test_a_guess_does_not_become_a_recorded_fact(team):
    whyso, _ = team
    quote = whyso.show("PARCEL-1").sentences()[0]
    bases = []
    for said in (
        "Our proxies drop idle sockets at night.",
        "Our proxies seem to drop idle sockets.",
    ):
        reasons = (quote.model_copy(update={"text": said}),)
        digest = Digest(problem="Sockets drop.", decision="Poll.", subject="", reasons=reasons)
        bases.append(grounder_of(whyso).ground("Proxies drop idle sockets.", digest, ()).basis)
    assert bases == ["recorded", "inferred"]


def test_the_reviewer_sees_no_background_and_its_changes_show(scripted):
    corrected = "Each worker's HTTP request costs the broker a little processor time."
    whyso, model = scripted(
        {"really affect": corrected, "Yes or No": lambda task: "No" if "memory" in task else "Yes"}
    )
    reliability, performance = whyso.ask(POLLING).analysis.aspects
    assert (reliability.review, performance.review) == ("accepted", "revised")
    assert performance.struck == (REPLIES["performance?"],)
    assert performance.claims[-1].text == corrected
    reviews = [task for task in model.tasks if "Yes or No" in task or "really affect" in task]
    assert len(reviews) == 3 and not any("Background" in task for task in reviews)


def test_one_failed_reply_is_told_and_does_not_sink_the_others(scripted):
    answer = scripted({"reliability?": TimeoutError("timed out")})[0].ask(POLLING)
    reliability, performance = answer.analysis.aspects
    assert (reliability.review, performance.review) == ("failed", "accepted")
    assert [claim.basis for claim in reliability.claims] == ["recorded"]
    assert len(answer.analysis.tradeoff) == 2
    [warning] = answer.warnings
    assert warning.code == "model_failed" and warning.text.startswith("reliability: the model")
    assert "timed out" in warning.text


@pytest.mark.parametrize(
    ("failing", "left", "told"),
    [(["drawback"], 1, "Half of the trade-off"), (["drawback", "gain?"], 0, "No trade-off")],
)
def test_a_failed_side_of_the_trade_off_is_told(scripted, failing, left, told):
    answer = scripted(dict.fromkeys(failing, TimeoutError("timed out")))[0].ask(POLLING)
    [warning] = answer.warnings
    assert len(answer.analysis.tradeoff) == left
    assert warning.code == "model_failed" and warning.text.startswith(told)


def test_the_recorded_answer_survives_a_failed_model(scripted):
    answer = scripted({"Which": ""})[0].ask(POLLING)
    assert (answer.status, answer.analysis, answer.warnings[0].code) == (
        "answered",
        None,
        "model_failed",
    )
    assert answer.reasons


@pytest.mark.parametrize(("strategy", "calls"), [("zero-shot", 1), ("cot", 1), ("agents", 7)])
def test_explain_needs_no_tracker(scripted, strategy, calls):
    whyso, model = scripted({"rationale": POINT, "step by step": POINT})
    found = whyso.explain(
        "Workers wait for jobs.", "Use HTTP long polling to the broker.", strategy
    )
    assert found.analysis.tradeoff and {claim.basis for claim in found.analysis.claims()} == {
        "inferred"
    }
    assert len(model.tasks) == calls


def chat_saying(reply):
    return Chat(FakeModel(rules={"": reply}), threading.Event())


@pytest.mark.parametrize(
    "reply",
    [
        "<think>Hm. Let me see.</think>It is fast.",
        "```text\nIt is fast.\n```",
        "- It is **fast**.",
        AIMessage("It is fast. It is al", response_metadata={"finish_reason": "length"}),
    ],
)
def test_an_untidy_reply_is_parsed(reply):
    assert chat_saying(reply).write(Prompt("s", "t", sentences=3)) == ["It is fast."]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "empty"),
        (AIMessage("<think>Hm", response_metadata={"finish_reason": "length"}), "cut off"),
    ],
)
def test_a_useless_reply_names_its_failure(reply, cause):
    with pytest.raises(ModelError, match=cause):
        chat_saying(reply).write(Prompt("s", "t"))


def test_a_checking_model_settles_what_was_unclear_and_can_reverse_nothing(demo):
    thread = demo.show("PARCEL-1")
    lead, stray, unsure, sure, verdict = thread.sentences()[:5]
    arguments = [Argument(stance="unclear", quotes=[unsure]), Argument(stance="pro", quotes=[sure])]
    mined = Solution(
        id="s",
        quotes=[lead, stray],
        outcome="adopted",
        outcome_quotes=[verdict],
        arguments=arguments,
    )
    rules = {"different": "1", "argue against": "1, 2, 77", "turned down": "1", "": "0"}
    chat = Chat(FakeModel(rules=rules), threading.Event())
    [checked] = check_solutions(
        chat, thread.model_copy(update={"solutions": (mined,)}), ["s"]
    ).solutions
    assert (checked.quotes, checked.outcome) == ((lead,), "open")
    assert [argument.stance for argument in checked.arguments] == ["con", "unclear"]


@pytest.mark.parametrize(
    ("said", "claim", "kept"),
    [
        ("It is slow, and the lock is held during the write.", "The lock is held.", True),
        ("Isn't the lock held during the write?", "The lock is held during the write.", False),
        ("I don't think the lock is needed.", "The lock is not needed.", False),
        ("We flush before closing.", "We flush after closing.", False),
        ("The lock is not needed.", "The lock is needed.", False),
        ("The lock isn't needed.", "The lock is not needed.", True),
        ("It is not true that the lock is needed.", "The lock is needed.", False),
        ("A map uses more memory.", "A map uses less memory.", False),
        ("A map is slower than an array.", "A map is faster than an array.", False),
        ("Sharing the buffer is unsafe.", "Sharing the buffer is safe.", False),
        ("The lock is held.", "The lock is held by slow readers.", False),
        ("The first (A) keeps the lock.", "The first keeps the lock.", False),
        ("Otherwise the write fails.", "The write fails.", False),
        ("If the disk is full, the write fails.", "The write fails.", False),
        ("The loop should check !finished first.", "The loop should check finished.", False),
        (
            "The callback runs on the stream thread and waits for the updater to finish its batch.",
            "The callback waits for the updater, which runs on the stream thread.",
            False,
        ),
    ],
)
def test_a_restatement_must_keep_the_sense(said, claim, kept):
    assert keeps_the_sense(said, claim) is kept
