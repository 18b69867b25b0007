"""The commands that score what whyso says became of a thread."""

from pathlib import Path
from typing import Annotated

from typer import Option

from whyso.ui.cli.options import (
    Json,
    OwnData,
    ResultsFolder,
    SplitOption,
    open_runner,
)
from whyso.ui.cli.reports import print_report


def reversals(data: OwnData, folder: ResultsFolder = None, json: Json = False) -> None:
    """Tell the later threads that undid a decision from those that merely name it."""
    from whyso.evals.reversals import evaluation

    runner = open_runner(data, folder)
    print_report(runner.run(evaluation(runner)), json)


def fates(
    data: OwnData,
    split: SplitOption = "test",
    export: Annotated[
        Path | None, Option(help="Write the closed threads to this new CSV sheet, to be labelled.")
    ] = None,
    judge: Annotated[Path | None, Option(help="That sheet, with each thread's fate.")] = None,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Tell how closed threads ended: done, refused, stalled, superseded or moved."""
    from whyso.evals.fates import evaluation, export_sheet

    runner = open_runner(data, folder)
    if export:
        export_sheet(runner, split, export)
    else:
        print_report(runner.run(evaluation(runner, split, judge)), json)
