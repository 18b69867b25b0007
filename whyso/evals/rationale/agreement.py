"""How far a judge agrees with people, on outputs that they have counted."""

import random
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from whyso.errors import ModelError, SourceError
from whyso.evals.figures import Figure, Report, figure_of, resamples
from whyso.evals.labelled import DataFolder
from whyso.evals.rationale.judges import LOCAL, Judge, judged
from whyso.evals.rationale.points import points_of
from whyso.evals.rationale.problems import Half, read_outputs, read_problems
from whyso.evals.results import Results, digest
from whyso.progress import Reporter

# What `whyso eval judge` saved for the local judge, so that a new install can name its agreement.
SHIPPED_AGREEMENT = Results(Path(__file__).parent)

_TELLS_MISLEADING = 0.35
_FEWEST_OUTPUTS = 100


class Standing(NamedTuple):
    """What a table says of its judge, and whether it may print the IHUM shares."""

    note: str
    ihum: bool


def measure_agreement(
    data: DataFolder, half: Half, limit: int | None, judge: Judge, results: Results, told: Reporter
) -> Report:
    problems = {problem.id: problem for problem in read_problems(data, half)}
    outputs = [output for output in read_outputs(data) if output.id in problems]
    outputs = random.Random(0).sample(outputs, min(limit or len(outputs), len(outputs)))
    rows, failures = defaultdict(list), []
    for done, output in enumerate(outputs, 1):
        try:
            tally = judged(judge, problems[output.id], points_of(output.llm_rationale), results)
        except ModelError as error:
            failures.append(f"The judge failed on an output for {output.id}: {error}")
        else:
            recalls = tally.recalled / tally.expert, output.consistent / output.n_expert_args
            rows[output.id].append((*recalls, tally.misleading, output.misleading))
        told.step("Judging the counted outputs", done, len(outputs))
    if not rows:
        raise (
            ModelError(failures[0]) if failures else SourceError(f"no output is in the {half} half")
        )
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
    figures = {name: figure_of(np.array(values)) for name, values in found.items()}
    return Report(
        split=half,
        items=len(whole[0]),
        unit="outputs",
        systems={judge.name: figures | {"failed": Figure(len(failures))}},
        notes=tuple(failures),
    )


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
