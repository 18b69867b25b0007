"""The commands that score the answers to labelled questions, and the reach of corrections."""

from pathlib import Path
from typing import Annotated

from typer import Option

from whyso.ui.cli.console import print_json
from whyso.ui.cli.options import (
    BaseUrl,
    Data,
    Json,
    Limit,
    Miner,
    Model,
    ResultsFolder,
    SplitOption,
    open_runner,
)
from whyso.ui.cli.reports import print_report


def answers(
    data: Annotated[
        Path | None,
        Option(
            help="The folder that holds labelled/ and corpora/; or a file that `correct --export` "
            "wrote, to score your own store; else a tiny bundled sample."
        ),
    ] = None,
    split: SplitOption = "test",
    limit: Annotated[
        int | None, Option(min=1, help="Ask only so many of each set of questions.")
    ] = None,
    baselines: Annotated[
        bool, Option("--baselines/--no-baselines", help="Score the two plain searches too.")
    ] = True,
    blind: Annotated[
        bool, Option("--blind", help="Ask only the blind set, and 20 false premises.")
    ] = False,
    model: Model = None,
    base_url: BaseUrl = None,
    export: Annotated[
        Path | None,
        Option(help="Write the sure answers, or a model's written ones, to this new CSV sheet."),
    ] = None,
    judge: Annotated[
        Path | None, Option(help="A sheet with a verdict on each of those: yes or no.")
    ] = None,
    miner: Miner = None,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Score the reader beside plain keyword and plain hybrid search. Run again to resume."""
    from whyso.evals.answers.scoring import score_answers

    runner = open_runner(data, folder, limit, miner=miner, model=model, base_url=base_url)
    reports = score_answers(
        runner, split, baselines=baselines, blind=blind, export=export, judge=judge
    )
    if json:
        print_json(reports.as_json())
        return
    print_report(reports.whole, json)
    if reports.mail:
        print("\nThe questions about mail archives alone:")
        print_report(reports.mail, json)


def corrections(
    data: Data = None,
    split: SplitOption = "dev",
    limit: Limit = None,
    model: Model = None,
    base_url: BaseUrl = None,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Correct every labelled question, and see which other wordings get each correction."""
    from whyso.evals.corrections import score_corrections

    runner = open_runner(data, folder, limit, model=model, base_url=base_url)
    print_report(score_corrections(runner, split), json)
