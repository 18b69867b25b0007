"""`whyso eval judge`: how far a judge agrees with people, on outputs that they have counted."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from whyso.errors import SourceError
from whyso.evals.evaluation import CaseSet, Evaluation, OnFailure, Trial
from whyso.evals.figures import Figure, Report, figure_of, resamples
from whyso.evals.rationale.judges import LOCAL, Judge, judged
from whyso.evals.rationale.problems import CountedOutput, Half, read_outputs, read_problems
from whyso.evals.rationale.scores import IHUM, Tally, score
from whyso.evals.results import Results
from whyso.evals.runner import Runner

# What `whyso eval judge` saved for the local judge, so that a new install can name its agreement.
SHIPPED_AGREEMENT = Results(Path(__file__).parent)

_FEWEST_OUTPUTS = 60


class Standing(NamedTuple):
    """What a table says of its judge, and whether it may print the IHUM shares."""

    note: str
    ihum: bool


def evaluation(runner: Runner, half: Half, judge: Judge) -> Evaluation:
    problems = {problem.id: problem for problem in read_problems(runner.data, half)}
    outputs = [output for output in read_outputs(runner.data) if output.id in problems]
    if not outputs:
        raise SourceError(f"no output is in the {half} half")

    def tally(output: CountedOutput) -> Tally:
        return judged(judge, problems[output.id], output.llm_rationale, runner.results)

    def less_failures(report: Report) -> Report:
        failed = int(report.systems[judge.name]["failed"].value or 0)
        return report.model_copy(update={"items": report.items - failed})

    cases = CaseSet[CountedOutput, Tally](
        _spread(outputs),
        systems={judge.name: tally},
        scorers=[_agreement] if judge.name == LOCAL else [_agreement, _shares],
        task="Judging the counted outputs",
        on_a_server=judge.on_a_server,
        on_failure=OnFailure(
            name=lambda output: f"an output for {output.id}",
            output=lambda output: Tally(expert=output.n_expert_args, failed=1),
        ),
    )
    name = agreement_name(judge.name)
    return Evaluation(name=name, split=half, unit="outputs", sets=[cases], finish=less_failures)


def _spread(outputs: Sequence[CountedOutput]) -> list[CountedOutput]:
    """An order in which the first few cover the problems, models and strategies evenly.

    The problems take turns, and each begins one place further on in its list of outputs.
    """
    by_problem = defaultdict(list)
    for output in sorted(outputs, key=lambda output: (output.model, output.strategy)):
        by_problem[output.id].append(output)
    problems = random.Random(0).sample(list(by_problem.values()), len(by_problem))
    return [
        own[(place + turn) % len(own)]
        for turn in range(max(map(len, problems)))
        for place, own in enumerate(problems)
        if turn < len(own)
    ]


def _shares(trials: Sequence[Trial[CountedOutput, Tally]]) -> dict[str, Figure]:
    """The judge's IHUM shares, each beside people's for the same outputs."""
    done = [trial for trial in trials if not trial.error]
    judge = score(((trial.case.id, trial.output) for trial in done), ihum=True)
    people = score(((trial.case.id, trial.case.tally()) for trial in done), ihum=True)
    return {
        prefix + name: own[name]
        for name in (*IHUM, "points")
        for prefix, own in (("", judge), ("people_", people))
    }


def _agreement(trials: Sequence[Trial[CountedOutput, Tally]]) -> dict[str, Figure]:
    """Rank correlations over the outputs that were judged. A problem's are drawn together."""
    # A row holds the judge's recall and people's, then the two counts of Misleading.
    rows = defaultdict(list)
    for trial in trials:
        if not trial.error:
            people, judge = trial.case, trial.output
            recalls = judge.recalled / judge.expert, people.consistent / people.n_expert_args
            rows[people.id].append((*recalls, judge.misleading, people.misleading))
    tables = [np.array(own) for own in rows.values()]
    draws = resamples(len(tables))
    whole = [np.vstack([tables[i] for i in draw]) for draw in draws]
    centred = [table - table.mean(axis=0) for table in tables]
    # A problem with one output has nothing to compare it with.
    centred = [table if len(table) > 1 else table[:0] for table in centred]
    within = [np.vstack([centred[i] for i in draw]) for draw in draws]
    found = {
        "spearman": [_spearman(table[:, :2]) for table in whole],
        "spearman_within_a_problem": [_spearman(table[:, :2]) for table in within],
        "spearman_misleading": [_spearman(table[:, 2:]) for table in whole],
        "judge_recall": [table[:, 0].mean() for table in whole],
        "people_recall": [table[:, 1].mean() for table in whole],
    }
    failed = Figure(sum(trial.output.failed for trial in trials))
    return {name: figure_of(np.array(own)) for name, own in found.items()} | {"failed": failed}


def agreement_name(judge: str) -> str:
    return "judge" if judge == LOCAL else "chat-judge"


def standing_of(judge: str, results: Results) -> Standing:
    """A measurement counts only if it is of the reporting half, and not too small."""
    reports = (folder.report(agreement_name(judge)) for folder in (results, SHIPPED_AGREEMENT))
    is_chat = judge != LOCAL
    for report in reports:
        is_sound = report and report.split == "reporting" and report.items >= _FEWEST_OUTPUTS
        if report and is_sound and (found := report.systems.get(judge)):
            recall = f"Spearman {found['spearman']} with people's recall, on {report.items} outputs"
            misleading = (
                f"With their counts of Misleading it is {found['spearman_misleading']}."
                if is_chat
                else "It cannot tell Helpful from Misleading, so gives no IHUM shares."
            )
            return Standing(f"Judge: {judge}; {recall}. {misleading}", ihum=is_chat)
    return Standing(
        f"Judge: {judge}. Its agreement with people has not been measured; `whyso eval judge` "
        "measures it.",
        ihum=is_chat,
    )


def _spearman(pairs: NDArray[np.float64]) -> float:
    if not len(pairs):
        return np.nan
    ranks = rankdata(pairs, axis=0)
    return float(np.corrcoef(ranks.T)[0, 1]) if ranks.std(axis=0).all() else np.nan
