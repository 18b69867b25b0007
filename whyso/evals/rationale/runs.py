"""`whyso eval rationale`: have each system write, keeping what it wrote; then judge it."""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel

from whyso.errors import ModelError, WhysoError
from whyso.evals.figures import Report
from whyso.evals.rationale.agreement import Standing
from whyso.evals.rationale.points import points_of, reference_points
from whyso.evals.rationale.problems import Problem
from whyso.evals.rationale.scores import Tally, score
from whyso.evals.rationale.writers import Suite, Writer
from whyso.evals.results import Results, code_digest
from whyso.miner.card import SHIPPED, miner_version
from whyso.progress import Reporter
from whyso.settings import Settings


class Written(BaseModel, frozen=True):
    sentences: list[str]


@dataclass(frozen=True)
class Output:
    problem: Problem
    strategy: str
    points: list[str]
    error: str | None = None


def run_record(settings: Settings, seed: int) -> dict[str, Any]:
    """The settings that shape an output. The server's address may hold a password."""
    chosen = settings.model_dump(include={"model", "web", "aspects", "passages"})
    return chosen | {"miner": miner_version(settings.miner or SHIPPED), "seed": seed}


def write_outputs(
    suite: Suite,
    strategies: Collection[str],
    limit: int | None,
    record: dict[str, Any],
    results: Results,
    reporter: Reporter,
) -> list[Output]:
    if unknown := set(strategies) - set(suite.writers):
        raise WhysoError(f"{min(unknown)} is not a strategy here: {', '.join(suite.writers)}")
    if not suite.problems:
        raise WhysoError(f"the data has no {suite.unit} with a reference in: {suite.split}")
    # A larger limit with the same seed goes on from a smaller one.
    problems = random.Random(record["seed"]).sample(suite.problems, len(suite.problems))[:limit]
    work = [(p, s) for p in problems for s in suite.writers if s in strategies or not strategies]
    code = code_digest("agents/**/*.py", "retrieval/weights/*", "evals/rationale/writers.py")
    outputs = []
    for problem, strategy in work:
        identity = [code, record | {"seed": None}, strategy, problem.model_dump()]
        try:
            write = partial(_write, suite.writers[strategy], problem)
            written = results.cached(identity, Written, write)
            outputs.append(Output(problem, strategy, points_of("\n\n".join(written.sentences))))
        except ModelError as error:
            outputs.append(Output(problem, strategy, [], str(error)))
        reporter.step("Writing rationale", len(outputs), len(work))
    if all(output.error for output in outputs):
        raise ModelError(f"every item failed, the first with: {outputs[0].error}")
    return outputs


def judge_outputs(
    suite: Suite,
    outputs: Sequence[Output],
    tally: Callable[[Problem, Sequence[str]], Tally],
    standing: Standing,
    reporter: Reporter,
) -> Report:
    """An item that failed recalls nothing, and is counted and named."""
    tallies, failures = defaultdict(list), []
    for done, output in enumerate(outputs, 1):
        try:
            if output.error:
                raise ModelError(output.error)
            found = tally(output.problem, output.points)
        except ModelError as error:
            failures.append(f"Failed: {output.strategy} on {output.problem.id}: {error}")
            found = Tally(expert=len(reference_points(output.problem.expert_rationale)), failed=1)
        tallies[output.strategy].append((output.problem.id, found))
        reporter.step("Judging", done, len(outputs))
    return Report(
        split=suite.split,
        items=len({output.problem.id for output in outputs}),
        unit=suite.unit,
        systems={name: score(own, ihum=standing.ihum) for name, own in tallies.items()},
        notes=(standing.note, *failures),
    )


def _write(writer: Writer, problem: Problem) -> Written:
    return Written(sentences=writer(problem))
