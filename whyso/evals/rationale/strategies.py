"""`whyso eval rationale`: the three published strategies, each given a problem and a decision."""

from functools import partial

from whyso.api import Whyso
from whyso.evals.evaluation import require_whole
from whyso.evals.rationale.problems import Half, Problem, read_problems
from whyso.evals.rationale.writing import Assignment
from whyso.evals.runner import Runner
from whyso.records import Strategy

_STRATEGIES: tuple[Strategy, ...] = ("zero-shot", "cot", "agents")


def assignment(runner: Runner, half: Half, *, leaking: bool) -> Assignment[Problem]:
    problems = [each for each in read_problems(runner.data, half) if leaking or not each.leaks()]
    whyso = Whyso(runner.settings, runner.reporter)

    def explain(strategy: Strategy, problem: Problem) -> list[str]:
        # The page that a problem was taken from holds the expert's answer.
        own = [link for link in (problem.link, problem.archived_link) if link]
        explanation = whyso.explain(problem.problem, problem.decision, strategy, avoid=own)
        require_whole(explanation)
        # As in the study, the final rationale is judged, and not the aspects behind it.
        return [claim.text for claim in explanation.analysis.tradeoff]

    return Assignment(
        name="rationale",
        split=half if leaking else f"{half}, not leaking",
        unit="problems",
        problems=problems,
        writers={strategy: partial(explain, strategy) for strategy in _STRATEGIES},
    )
