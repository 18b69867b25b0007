"""A chat model as the judge of written rationale, and its agreement with people."""

import json
from collections import Counter

import pytest
from helpers import FakeModel, replying, saved

from whyso.errors import ModelError
from whyso.evals.rationale.chat_judge import ChatJudge
from whyso.evals.rationale.problems import Problem
from whyso.evals.rationale.scores import Tally
from whyso.progress import Reporter
from whyso.settings import Settings

PROBLEM = Problem(id="a", problem="Slow pages", decision="A cursor", expert_rationale="It seeks.")


def verdict(*points):
    """Each point is a label, or the number of the expert's point that it matches."""
    listed = [
        {"gist": "", "label": "insightful", "matches": point}
        if isinstance(point, int)
        else {"gist": "", "label": point, "matches": None}
        for point in points
    ]
    return {"expert_points": ["one", "two"], "points": listed}


def use(model, monkeypatch):
    monkeypatch.setattr("whyso.models.chat.providers.load_chat_model", lambda *_: model)
    return model


@pytest.mark.parametrize("invalid", [verdict(3), verdict(0), verdict("insightful")])
def test_a_verdict_that_contradicts_itself_is_asked_for_once_more(monkeypatch, invalid):
    use(replying(invalid, verdict(2, 2, "misleading"), invalid, invalid), monkeypatch)
    judge = ChatJudge("openai:judge", None, Settings(), Reporter())
    assert judge.tally(PROBLEM, "It is fast.") == Tally(
        expert=2, points=3, recalled=1, insightful=1, helpful=1, misleading=1
    )
    with pytest.raises(ModelError, match="invalid twice"):
        judge.tally(PROBLEM, "It is fast.")


def test_a_sample_is_spread_evenly_and_compared_with_peoples_counts(cli, monkeypatch, tmp_path):
    problems = [PROBLEM.model_dump() | {"id": f"p{n}"} for n in range(12)]
    outputs = [
        {"id": problem["id"], "model": model, "strategy": strategy, "n_expert_args": 2}
        | {"llm_rationale": f"{problem['id']} {model} {strategy} matches {matched}"}
        | {"consistent": matched, "insightful": matched, "helpful": 1}
        | {"uncertain": 0, "misleading": 0}
        for problem in problems
        for model in ("big", "small")
        for matched, strategy in enumerate(("zero-shot", "cot", "agents"))
    ]
    for name, rows in (("problems", problems), ("outputs", outputs)):
        saved(tmp_path / f"labelled/llm4dr/{name}.jsonl", "\n".join(map(json.dumps, rows)))
    rules = {f"matches {n}": verdict(*range(1, n + 1), "uncertain") for n in range(3)}
    model = use(FakeModel(rules=rules), monkeypatch)
    command = ("eval", "judge", "--judge", "openai:judge", "--data", tmp_path, "--limit", 12)
    [found] = cli(*command, "--json").objects()
    assert (found["outputs"], found["spearman"], found["spearman_within_a_problem"]) == (12, 1, 1)
    assert (found["uncertain"], found["people_uncertain"], found["people_helpful"]) == (0.5, 0, 0.5)
    judged = [task.partition("<written_rationale>")[2].split() for task in model.tasks]
    assert set(Counter(words[0] for words in judged).values()) == {2}
    assert set(Counter(tuple(words[1:3]) for words in judged).values()) == {2}
    assert all(request["messages"][0].text.startswith("You judge") for request in model.requests)
