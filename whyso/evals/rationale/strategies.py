"""`whyso eval rationale`: the three published strategies, each given a problem and a decision."""

from functools import partial

from whyso.api import Whyso
from whyso.evals.rationale.problems import Half, Problem, read_problems
from whyso.evals.rationale.writing import Assignment, claims_of
from whyso.evals.runner import Runner
from whyso.records import Strategy

_STRATEGIES: tuple[Strategy, ...] = ("zero-shot", "cot", "agents")


def assignment(runner: Runner, half: Half, *, leaking: bool) -> Assignment:
    problems = [each for each in read_problems(runner.data, half) if leaking or not each.leaks()]
    whyso = Whyso(runner.settings, runner.reporter)

    def explain(strategy: Strategy, problem: Problem) -> list[str]:
        # The page that a problem was taken from holds the expert's answer.
        own = [link for link in (problem.link, problem.archived_link) if link]
        return claims_of(whyso.explain(problem.problem, problem.decision, strategy, avoid=own))

    return Assignment(
        name="rationale",
        split=half if leaking else f"{half}, not leaking",
        unit="problems",
        problems=problems,
        writers={strategy: partial(explain, strategy) for strategy in _STRATEGIES},
    )
