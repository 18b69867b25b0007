"""`whyso eval judge`: how far a judge agrees with people, on outputs that they have counted."""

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
from whyso.evals.rationale.points import points_of
from whyso.evals.rationale.problems import CountedOutput, Half, read_outputs, read_problems
from whyso.evals.rationale.scores import Tally
from whyso.evals.results import Results, digest
from whyso.evals.runner import Runner

# What `whyso eval judge` saved for the local judge, so that a new install can name its agreement.
SHIPPED_AGREEMENT = Results(Path(__file__).parent)

# A judge may give the IHUM shares once its counts of Misleading follow people's this closely.
_TELLS_MISLEADING = 0.35
_FEWEST_OUTPUTS = 100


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
        return judged(judge, problems[output.id], points_of(output.llm_rationale), runner.results)

    def less_failures(report: Report) -> Report:
        failed = int(report.systems[judge.name]["failed"].value or 0)
        return report.model_copy(update={"items": report.items - failed})

    cases = CaseSet[CountedOutput, Tally](
        outputs,
        systems={judge.name: tally},
        scorers=[_agreement],
        task="Judging the counted outputs",
        seed=0,
        on_failure=OnFailure(
            name=lambda output: f"an output for {output.id}",
            output=lambda output: Tally(expert=output.n_expert_args, failed=1),
        ),
    )
    name = agreement_name(judge.name)
    return Evaluation(name=name, split=half, unit="outputs", sets=[cases], finish=less_failures)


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
    return "judge" if judge == LOCAL else f"judge-{digest(judge)}"


def standing_of(judge: str, results: Results) -> Standing:
    """A measurement counts only if it is of the reporting half, and not too small."""
    reports = (folder.report(agreement_name(judge)) for folder in (results, SHIPPED_AGREEMENT))
    sound = [r for r in reports if r and r.split == "reporting" and r.items >= _FEWEST_OUTPUTS]
    if not sound:
        return Standing(
            f"Judge: {judge}. Its agreement with people has not been measured, so no IHUM shares "
            "are given; `whyso eval judge` measures it.",
            ihum=False,
        )
    found = sound[0].systems[judge]
    ihum = (found["spearman_misleading"].value or 0) >= _TELLS_MISLEADING
    return Standing(
        f"Judge: {judge}; Spearman {found['spearman']} with people's recall, on "
        f"{sound[0].items} outputs."
        + ("" if ihum else " It cannot tell Helpful from Misleading, so gives no IHUM shares."),
        ihum,
    )


def _spearman(pairs: NDArray[np.float64]) -> float:
    ranks = rankdata(pairs, axis=0)
    return float(np.corrcoef(ranks.T)[0, 1]) if ranks.std(axis=0).all() else np.nan
