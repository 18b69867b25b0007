"""The command that scores answers from a repository."""

from pathlib import Path
from typing import Annotated

from typer import Option

from whyso.ui.cli.options import Data, Json, ResultsFolder, open_runner
from whyso.ui.cli.reports import print_report


def repository(
    clones: Annotated[
        Path, Option(help="A folder that holds clones named secp256k1 and zookeeper.")
    ],
    data: Data = None,
    limit: Annotated[
        int | None, Option(min=1, help="Ask only so many of each set of questions.")
    ] = None,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Score answers from code and commits, and their cost to the tracker's own questions."""
    from whyso.evals.repository import evaluation

    runner = open_runner(data, folder, limit)
    print_report(runner.run(evaluation(runner, clones)), json)
