"""`whyso explain`: has the agents reason about a decision that is in no tracker."""

from typing import Annotated, Literal

import typer
from typer import Option

from whyso.ui.cli.console import new_page, print_json
from whyso.ui.cli.options import BaseUrl, Json, Model, Web, open_whyso, reporter
from whyso.ui.render.terminal.analysis import print_analysis


def explain(
    problem: Annotated[str, Option(help="What was wrong or needed.")],
    decision: Annotated[str, Option(help="What was done about it.")],
    strategy: Annotated[Literal["zero-shot", "cot", "agents"], Option()] = "agents",
    web: Web = None,
    model: Model = None,
    base_url: BaseUrl = None,
    json: Json = False,
) -> None:
    """Infer the rationale of a decision that you describe. It needs no tracker."""
    whyso = open_whyso(web=web, model=model, base_url=base_url)
    explanation = next(reporter.report_steps(whyso.stream_explanation(problem, decision, strategy)))
    if json:
        print_json(explanation)
    else:
        print_analysis(new_page(), explanation.analysis)
    raise typer.Exit(reporter.warn(explanation.warnings))
