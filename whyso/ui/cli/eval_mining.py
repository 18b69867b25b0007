"""The commands that score the miner."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from whyso.ui.cli.console import print_json
from whyso.ui.cli.options import (
    BaseUrl,
    Data,
    Json,
    Limit,
    Miner,
    OwnData,
    ResultsFolder,
    SplitOption,
    open_runner,
)
from whyso.ui.cli.reports import print_report


def miner(
    data: Data = None,
    split: SplitOption = "test",
    limit: Limit = None,
    miner: Miner = None,
    model: Annotated[
        str | None,
        Option(
            help="This chat model checks the miner, is the baseline, or with --miner chat mines."
        ),
    ] = None,
    base_url: BaseUrl = None,
    baselines: Annotated[
        bool, Option("--baselines", help="Compare it with other miners, and ablate the features.")
    ] = False,
    paper: Annotated[
        Path | None, Option(help="With --baselines: a folder from `train --recipe paper`.")
    ] = None,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Score the mined options, arguments, stances and outcomes."""
    from whyso.evals.mining.miner import evaluation

    if paper and not baselines:
        raise BadParameter("--paper goes with --baselines; to score it alone, give it as --miner")
    runner = open_runner(
        data, folder, limit, miner=miner, model=model, base_url=base_url, check=bool(model)
    )
    if not baselines:
        print_report(runner.run(evaluation(runner, split)), json)
        return
    from whyso.evals.mining import ablation, comparison

    table = runner.run(comparison.evaluation(runner, split, paper))
    groups = runner.run(ablation.evaluation(runner, split))
    if json:
        print_json(table.as_json() | {"ablation": groups.as_json()})
    else:
        print_report(table, json)
        print_report(groups, json)


def design_points(
    data: OwnData, miner: Miner = None, folder: ResultsFolder = None, json: Json = False
) -> None:
    """Find the paragraphs of pull requests that raise design points: a forest, and the miner."""
    from whyso.evals.mining.design_points import evaluation

    runner = open_runner(data, folder, miner=miner)
    print_report(runner.run(evaluation(runner)), json)


def argulens(
    data: OwnData, miner: Miner = None, folder: ResultsFolder = None, json: Json = False
) -> None:
    """Score the miner's arguments and stances against people's labels in ArguLens."""
    from whyso.evals.mining.argulens import evaluation

    runner = open_runner(data, folder, miner=miner)
    print_report(runner.run(evaluation(runner)), json)
