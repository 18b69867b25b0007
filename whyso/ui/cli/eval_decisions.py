"""The command that scores the decision shown for each thread."""

from pathlib import Path
from typing import Annotated

from typer import Option

from whyso.ui.cli.options import Data, Json, Miner, ResultsFolder, SplitOption, open_runner
from whyso.ui.cli.reports import print_report


def decisions(
    data: Data = None,
    split: SplitOption = "test",
    limit: Annotated[int, Option(min=1, help="How many threads to take.")] = 60,
    export: Annotated[
        Path | None, Option(help="Write each thread and its decision to this new CSV sheet.")
    ] = None,
    judge: Annotated[
        Path | None, Option(help="That sheet, with a yes or a no for each part that is shown.")
    ] = None,
    miner: Miner = None,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Score the decision that show and adr tell, by a judge's verdicts."""
    from whyso.evals.decisions import score_decisions

    runner = open_runner(data, folder, limit, miner=miner)
    print_report(score_decisions(runner, split, export=export, judge=judge), json)
