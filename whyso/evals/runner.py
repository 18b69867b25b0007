"""Runs any Evaluation: takes the limit, tries each system, scores it and saves the report."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

from whyso.errors import ModelError
from whyso.evals.evaluation import CaseSet, CaseT, Evaluation, OutputT, Trial
from whyso.evals.figures import FAILED, Figure, Report
from whyso.evals.labelled import DataFolder
from whyso.evals.results import Results
from whyso.progress import Reporter
from whyso.settings import Settings

# Every other setting is taken to shape an output, so that a new one cannot be forgotten.
_SETTINGS_WITHOUT_EFFECT = {"home", "cache", "timeout"}


@dataclass(frozen=True)
class Runner:
    """An evaluation reads its data and settings from here, and keeps slow outputs in `results`."""

    data: DataFolder
    settings: Settings
    results: Results
    reporter: Reporter
    limit: int | None = None  # for each set of cases
    at_once: int = 1  # how many items may wait for a model's server at one time

    def run(self, evaluation: Evaluation) -> Report:
        systems: dict[str, dict[str, Figure]] = defaultdict(dict)
        notes = list(evaluation.notes)
        for case_set in evaluation.sets:
            trials = self.trials(case_set)
            for system in case_set.systems:
                systems[system] |= _scored(case_set, [t for t in trials if t.system == system])
            notes += _failures(case_set, trials)
        first = evaluation.sets[0]
        report = Report(
            split=evaluation.split,
            items=sum(map(first.size, self.limited(first.cases, first.seed))),
            unit=evaluation.unit,
            systems=systems,
            notes=tuple(notes),
            run=dict(evaluation.tested),
        )
        finished = evaluation.finish(report)
        of_sample = self.data.is_sample and evaluation.uses_data
        return self.results.save(evaluation.name, finished, of_sample=of_sample)

    def trials(self, case_set: CaseSet[CaseT, OutputT]) -> list[Trial[CaseT, OutputT]]:
        """Every system on the first case, then on the second, and so on."""
        cases, trials = self.limited(case_set.cases, case_set.seed), []
        for trial in _in_order(case_set, cases, self.at_once if case_set.on_a_server else 1):
            trials.append(trial)
            self.reporter.step(case_set.task, len(trials), len(cases) * len(case_set.systems))
        if trials and all(trial.error for trial in trials):
            raise ModelError(f"every item failed, the first with: {trials[0].error}")
        return trials

    def limited(self, cases: Sequence[CaseT], seed: int | None = None) -> Sequence[CaseT]:
        # All the cases are shuffled, so that a larger limit goes on from a smaller one.
        ordered = cases if seed is None else random.Random(seed).sample(cases, len(cases))
        return ordered[: self.limit]

    def unlimited(self) -> "Runner":
        """For cases from which the limit has been taken already."""
        return replace(self, limit=None)

    def settings_with_effect(self) -> dict[str, Any]:
        """The settings that an output which is kept in `results` depends on."""
        return self.settings.model_dump(mode="json", exclude=_SETTINGS_WITHOUT_EFFECT)


def _in_order(
    case_set: CaseSet[CaseT, OutputT], cases: Sequence[CaseT], at_once: int
) -> Iterator[Trial[CaseT, OutputT]]:
    items = [(system, case) for case in cases for system in case_set.systems]
    if at_once == 1:
        yield from (_trial(case_set, *item) for item in items)
        return
    # After an error, `map` drops the items that have not begun.
    with ThreadPoolExecutor(at_once) as pool:
        yield from pool.map(lambda item: _trial(case_set, *item), items)


def _trial(case_set: CaseSet[CaseT, OutputT], system: str, case: CaseT) -> Trial[CaseT, OutputT]:
    start, failure = time.perf_counter(), None
    try:
        output = case_set.systems[system](case)
    except ModelError as error:
        if case_set.on_failure is None:
            raise
        output, failure = case_set.on_failure.output(case), str(error)
    return Trial(system, case, output, time.perf_counter() - start, failure)


def _scored(
    case_set: CaseSet[CaseT, OutputT], trials: Sequence[Trial[CaseT, OutputT]]
) -> dict[str, Figure]:
    prefix = case_set.name and f"{case_set.name}_"
    found = (scorer(trials) for scorer in case_set.scorers)
    return {prefix + name: figure for own in found for name, figure in own.items()}


def _failures(
    case_set: CaseSet[CaseT, OutputT], trials: Sequence[Trial[CaseT, OutputT]]
) -> list[str]:
    return [
        f"{FAILED}{trial.system} on {case_set.on_failure.name(trial.case)}: {trial.error}"
        for trial in trials
        if trial.error and case_set.on_failure
    ]
