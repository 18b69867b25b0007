"""`whyso eval published`: a study's table, computed again from people's counts of its outputs."""

from collections import defaultdict
from collections.abc import Sequence

from whyso.evals.evaluation import CaseSet, Evaluation, Trial
from whyso.evals.figures import Figure
from whyso.evals.rationale.problems import read_outputs, read_problems
from whyso.evals.rationale.scores import Tally, score
from whyso.evals.runner import Runner


def evaluation(runner: Runner, *, leaking: bool) -> Evaluation:
    kept = {each.id for each in read_problems(runner.data, "all") if leaking or not each.leaks()}
    outputs = [output for output in read_outputs(runner.data) if output.id in kept]
    # The study has several outputs, from different models, for a strategy and a problem.
    tallies: dict[str, dict[str, list[Tally]]] = defaultdict(lambda: defaultdict(list))
    for output in outputs:
        tallies[output.strategy_name][output.id].append(output.tally())
    systems = {strategy: own.__getitem__ for strategy, own in tallies.items()}
    # The problems keep the order of the study's outputs, and any without an output come last.
    ids = list(dict.fromkeys([*(output.id for output in outputs), *sorted(kept)]))
    return Evaluation(
        name="published" if leaking else "published-not-leaking",
        split="all" if leaking else "not leaking",
        unit="problems",
        sets=[CaseSet(ids, systems, [_score], task="Adding up the counts")],
        notes=["Judge: whoever made the data set's own counts."],
    )


def _score(trials: Sequence[Trial[str, list[Tally]]]) -> dict[str, Figure]:
    return score(((trial.case, tally) for trial in trials for tally in trial.output), ihum=True)
