"""The second table of `whyso eval miner --baselines`: what each group of features is worth."""

from whyso.evals.evaluation import CaseSet, Evaluation, counted
from whyso.evals.figures import Report
from whyso.evals.labelled import Split
from whyso.evals.mining.classifiers import ablated_finders
from whyso.evals.mining.scores import DESIGN_FIGURES, score_design
from whyso.evals.runner import Runner
from whyso.models.encoders import Embedder


def evaluation(runner: Runner, split: Split) -> Evaluation:
    data, embedder = runner.data, Embedder(runner.settings.cache, runner.reporter)
    finders = ablated_finders(data.cases("train"), data.cases("dev"), embedder, runner.reporter)
    scorers = [counted(score_design, DESIGN_FIGURES)]
    return Evaluation(
        name="ablation",
        split=split,
        unit="threads",
        sets=[CaseSet(data.cases(split), finders, scorers, task="Finding design sentences")],
        tested={"encoder": embedder.name},
        finish=Report.with_a_row_a_system,
    )
