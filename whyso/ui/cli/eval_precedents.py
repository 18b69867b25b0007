"""The command that scores the earlier attempts that `tried` lists."""

from pathlib import Path
from typing import Annotated

from typer import Option

from whyso.ui.cli.options import Json, Limit, OwnData, ResultsFolder, open_runner
from whyso.ui.cli.reports import print_report


def precedents(
    data: OwnData,
    corpus: Annotated[str, Option(help="The corpus whose duplicates to ask about.")] = (
        "github-neovim"
    ),
    export: Annotated[
        Path | None,
        Option(help="Ask written ideas instead, and write their attempts to this new CSV sheet."),
    ] = None,
    judge: Annotated[
        Path | None, Option(help="That sheet, with a yes or a no for each attempt.")
    ] = None,
    limit: Limit = None,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Score tried: does it find a duplicate's precedent, and show only the same idea?"""
    from whyso.evals.precedents import score_duplicates, score_ideas

    runner = open_runner(data, folder, limit)
    if export or judge:
        print_report(score_ideas(runner, export=export, judge=judge), json)
    else:
        print_report(score_duplicates(runner, corpus), json)
