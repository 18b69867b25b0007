"""The command that scores the rules that whyso shows."""

from pathlib import Path
from typing import Annotated

from typer import Option

from whyso.ui.cli.options import Data, Json, ResultsFolder, SplitOption, open_runner
from whyso.ui.cli.reports import print_report


def rules(
    data: Data = None,
    split: SplitOption = "test",
    corpus: Annotated[str | None, Option(help="Only this corpus of the split.")] = None,
    export: Annotated[
        Path | None, Option(help="Write each rule and its threads to this new CSV sheet.")
    ] = None,
    judge: Annotated[
        Path | None, Option(help="That sheet, with a yes or a no for each rule.")
    ] = None,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Score the rules that overview, tried and review show, by a judge's verdicts."""
    from whyso.evals.rules import score_rules

    runner = open_runner(data, folder)
    print_report(score_rules(runner, split, corpus, export=export, judge=judge), json)
