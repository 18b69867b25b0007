"""The command that scores a model's repairs, with and without a thread's rationale."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from whyso.ui.cli.options import (
    AT_ONCE,
    AtOnce,
    BaseUrl,
    Json,
    Limit,
    Model,
    ResultsFolder,
    Seed,
    open_runner,
)
from whyso.ui.cli.reports import exit_code, print_report
from whyso.ui.render.markdown.context import thread_context


def repair(
    repo: Annotated[
        Path,
        Option(
            exists=True, file_okay=False, help="A git repository whose commits name your threads."
        ),
    ],
    model: Model = None,
    base_url: BaseUrl = None,
    limit: Limit = None,
    seed: Seed = 0,
    at_once: AtOnce = AT_ONCE,
    folder: ResultsFolder = None,
    json: Json = False,
) -> None:
    """Have a model repeat real fixes, with and without their threads. It is sent their code."""
    from whyso.evals.repair.study import evaluation

    runner = open_runner(None, folder, limit, at_once, model=model, base_url=base_url)
    found = runner.run(evaluation(runner, repo, seed, thread_context))
    print_report(found, json)
    raise typer.Exit(exit_code(found))
