"""What both forms of `whyso eval rationale` share: each system writes, and then it is judged."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from whyso.errors import ModelError, WhysoError
from whyso.evals.evaluation import CaseSet, Evaluation, OnFailure, Trial
from whyso.evals.figures import Figure
from whyso.evals.rationale.agreement import Standing, standing_of
from whyso.evals.rationale.chat_judge import ChatJudge
from whyso.evals.rationale.judges import Judge, judged
from whyso.evals.rationale.points import points_of, reference_points
from whyso.evals.rationale.problems import Problem
from whyso.evals.rationale.scores import Tally, score
from whyso.evals.rationale.sheet import Sheet
from whyso.evals.runner import Runner
from whyso.miner.loading import miner_name
from whyso.settings import LOCAL, Settings

ProblemT = TypeVar("ProblemT", bound=Problem)


@dataclass(frozen=True)
class Assignment(Generic[ProblemT]):
    """Problems that have an expert's rationale, and the systems that write their own."""

    name: str
    split: str
    unit: str
    problems: Sequence[ProblemT]
    # Each gives the sentences of its rationale for a problem.
    writers: Mapping[str, Callable[[ProblemT], list[str]]]
    # A hash of the data that the writers read for a problem, beside the problem itself.
    sources: Callable[[ProblemT], str] = lambda _: ""


@dataclass(frozen=True)
class Outputs:
    """Each trial's output is the rationale that was written. That of a failed one is empty."""

    assignment: Assignment[Any]
    seed: int
    trials: Sequence[Trial[Problem, str]]

    def not_leaking(self) -> "Outputs | None":
        """The same outputs, less those for problems that give their answer away, if any remain."""
        trials = [trial for trial in self.trials if not trial.case.leaks()]
        rest = replace(
            self.assignment,
            name=f"{self.assignment.name}-not-leaking",
            split=f"{self.assignment.split}, not leaking",
            problems=list(dict.fromkeys(trial.case for trial in trials)),
        )
        return Outputs(rest, self.seed, trials) if trials else None


class _Written(BaseModel, frozen=True):
    sentences: list[str]


def write_outputs(
    runner: Runner, assignment: Assignment[Any], strategies: Collection[str], seed: int
) -> Outputs:
    """All is written before anything is judged, since people may judge it from a sheet."""
    writers = assignment.writers
    if unknown := set(strategies) - set(writers):
        raise WhysoError(f"{min(unknown)} is not a strategy here: {', '.join(writers)}")
    if not assignment.problems:
        unit, split = assignment.unit, assignment.split
        raise WhysoError(f"the data has no {unit} with a reference in: {split}")
    settings = runner.settings_with_effect()
    settings["miner"] = miner_name(runner.settings)

    def write(strategy: str, problem: Problem) -> str:
        identity = [settings, strategy, problem.model_dump(), assignment.sources(problem)]
        written = runner.results.cached(
            identity, _Written, lambda: _Written(sentences=writers[strategy](problem))
        )
        return "\n\n".join(written.sentences)

    cases = CaseSet[Problem, str](
        assignment.problems,
        systems={name: partial(write, name) for name in writers if name in (strategies or writers)},
        scorers=[],
        task="Writing rationale",
        seed=seed,
        on_failure=OnFailure(name=lambda problem: problem.id, output=lambda _: ""),
        on_a_server=runner.settings.is_remote_model,
    )
    return Outputs(assignment, seed, runner.trials(cases))


def evaluation(runner: Runner, outputs: Outputs, judge: Judge | Sheet) -> Evaluation:
    """With a chat model as judge, an item that failed is not scored. Else it recalls nothing."""
    is_chat = isinstance(judge, ChatJudge)
    assignment, settings = outputs.assignment, runner.settings
    written = {(trial.system, trial.case.id): trial for trial in outputs.trials}
    if isinstance(judge, Sheet):
        name, standing = f"{assignment.name}-sheet", Standing(judge.note, ihum=True)
    else:
        name, standing = assignment.name, standing_of(judge.name, runner.results)

    def tally(strategy: str, problem: Problem) -> Tally:
        trial = written[strategy, problem.id]
        if trial.error:
            raise ModelError(trial.error)
        if isinstance(judge, Sheet):
            return judge.tally(problem, points_of(trial.output))
        return judged(judge, problem, trial.output, runner.results)

    def scorer(trials: Sequence[Trial[Problem, Tally]]) -> dict[str, Figure]:
        scored = ((t.case.id, t.output) for t in trials if not (t.error and is_chat))
        failed = Figure(sum(trial.output.failed for trial in trials))
        return score(scored, ihum=standing.ihum) | {"failed": failed}

    cases = CaseSet[Problem, Tally](
        assignment.problems,
        systems={strategy: partial(tally, strategy) for strategy, _ in written},
        scorers=[scorer],
        task="Judging",
        seed=outputs.seed,
        on_failure=OnFailure(name=lambda problem: problem.id, output=_nothing_recalled),
        on_a_server=isinstance(judge, ChatJudge) and judge.on_a_server,
    )
    # The server's address is not reported, because it may hold a password.
    tested = settings.model_dump(include={"model", "web", "aspects", "passages"})
    return Evaluation(
        name=name,
        split=assignment.split,
        unit=assignment.unit,
        sets=[cases],
        notes=[standing.note],
        tested=tested | {"miner": miner_name(settings), "seed": outputs.seed},
    )


def with_a_model(settings: Settings) -> Settings:
    """For a strategy that has to write. With no model set, the small local one does."""
    return settings if settings.model else settings.model_copy(update={"model": LOCAL})


def _nothing_recalled(problem: Problem) -> Tally:
    return Tally(expert=len(reference_points(problem.expert_rationale)), failed=1)
