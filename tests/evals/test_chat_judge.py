"""A chat model as the judge of written rationale, and its agreement with people."""

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from helpers import FakeModel, replying, saved

from whyso.errors import ModelError
from whyso.evals.rationale.chat_judge import ChatJudge
from whyso.evals.rationale.problems import Problem
from whyso.evals.rationale.scores import Tally
from whyso.progress import Reporter
from whyso.settings import Settings

PROBLEM = Problem(id="a", problem="Slow pages", decision="A cursor", expert_rationale="It seeks.")


def listing(*weights):
    return {"expert_points": [{"point": "It seeks.", "weight": weight} for weight in weights]}


def verdict(labels, *matches):
    """Each match is the number of a written point and a chance."""
    return {
        "points": [{"gist": "", "label": label} for label in labels],
        "matches": [{"nearest": nearest, "chance": chance} for nearest, chance in matches],
    }


def use(model, monkeypatch):
    monkeypatch.setattr("whyso.models.chat.providers.load_chat_model", lambda *_: model)
    return model


def judge_with(model, monkeypatch):
    use(model, monkeypatch)
    return ChatJudge("openai:judge", None, Settings(), Reporter())


@pytest.mark.parametrize(
    ("reply", "counts"),
    [
        (verdict(["helpful"], (1, 60), (None, 0)), {"recalled": 1, "insightful": 1}),
        (verdict(["helpful"], (1, 99), (1, 99)), {"recalled": 1.5, "insightful": 1}),
        (
            verdict(["uncertain"], (1, 0), (1, 30)),
            {"recalled": 0.25, "insightful": 0.25, "uncertain": 0.75},
        ),
        (verdict(["misleading"], (1, 90), (None, 5)), {"misleading": 1}),
        (verdict([], (None, 5), (None, 5)), {}),
    ],
)
def test_a_match_counts_by_its_chance_and_the_weight_of_the_experts_point(
    monkeypatch, reply, counts
):
    judge = judge_with(replying(listing(100, 50), reply), monkeypatch)
    expected = Tally(expert=1.5, points=len(reply["points"]), **counts)
    assert judge.tally(PROBLEM, "It is fast.") == expected


@pytest.mark.parametrize("matches", [[(2, 90)], [(0, 90)], [(1, 101)], [], [(1, 90), (1, 90)]])
def test_a_verdict_that_does_not_fit_the_points_is_asked_for_once_more(monkeypatch, matches):
    invalid, valid = verdict(["helpful"], *matches), verdict(["helpful"], (1, 90))
    judge = judge_with(replying(listing(100), invalid, valid, invalid, invalid), monkeypatch)
    assert judge.tally(PROBLEM, "It is fast.").recalled == 1
    with pytest.raises(ModelError, match="invalid twice"):
        judge.tally(PROBLEM, "It is fast.")


def test_a_listing_with_no_weight_fails_and_is_not_kept(monkeypatch):
    replies = listing(), listing(0), listing(100), verdict([], (None, 0))
    judge = judge_with(replying(*replies), monkeypatch)
    with pytest.raises(ModelError, match="main reason"):
        judge.tally(PROBLEM, "It is fast.")
    assert judge.tally(PROBLEM, "It is fast.") == Tally(expert=1)


def test_the_experts_points_are_listed_once_and_with_no_output_in_view(monkeypatch):
    def slowly(_):
        time.sleep(0.05)
        return listing(100)

    model = FakeModel(rules={"<written_rationale>": verdict([], (None, 0)), "": slowly})
    judge = judge_with(model, monkeypatch)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(partial(judge.tally, PROBLEM), ["fast", "faster", "fastest"]))
    listed, *judged = model.tasks
    assert "fast" not in listed
    assert ["<expert_points>\n1. It seeks.\n" in task for task in judged] == [True] * 3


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
    rules = {
        "matches 0": verdict(["uncertain"], (None, 0), (None, 0)),
        "matches 1": verdict(["helpful", "uncertain"], (1, 90), (None, 0)),
        "matches 2": verdict(["helpful", "helpful", "uncertain"], (1, 90), (2, 90)),
    }
    model = use(FakeModel(rules=rules | {"": listing(100, 100)}), monkeypatch)
    command = ("eval", "judge", "--judge", "openai:judge", "--data", tmp_path, "--limit", 12)
    [found] = cli(*command, "--json").objects()
    assert (found["outputs"], found["spearman"], found["spearman_within_a_problem"]) == (12, 1, 1)
    assert (found["uncertain"], found["people_uncertain"], found["people_helpful"]) == (0.5, 0, 0.5)
    shown = (task.partition("<written_rationale>")[2] for task in model.tasks)
    judged = [text.split() for text in shown if text]
    assert set(Counter(words[0] for words in judged).values()) == {2}
    assert set(Counter(tuple(words[1:3]) for words in judged).values()) == {2}
    openings = Counter(request["messages"][0].text.split()[1] for request in model.requests)
    assert openings == {"list": 6, "judge": 12}
