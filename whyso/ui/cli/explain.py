"""`whyso explain`: has the agents weigh a decision that the user describes."""

from typing import Annotated, Literal

import typer
from typer import Option

from whyso.ui.cli.console import new_page, print_json
from whyso.ui.cli.options import BaseUrl, DeviceOption, Json, Model, Web, open_whyso, reporter
from whyso.ui.render.terminal.analysis import print_analysis


def explain(
    problem: Annotated[str, Option(help="What was wrong or needed.")],
    decision: Annotated[str, Option(help="What was done about it.")],
    strategy: Annotated[
        Literal["zero-shot", "cot", "agents"], Option(help="zero-shot and cot need a chat model.")
    ] = "agents",
    web: Web = None,
    model: Model = None,
    base_url: BaseUrl = None,
    device: DeviceOption = None,
    json: Json = False,
) -> None:
    """Explain a decision that you describe: with quotes, or in a chat model's words."""
    whyso = open_whyso(web=web, model=model, base_url=base_url, device=device)
    events = whyso.stream_explanation(problem, decision, strategy)
    explanation = next(reporter.report_steps(events, shown=whyso.has_model))
    if json:
        print_json(explanation)
    else:
        print_analysis(new_page(), explanation.analysis)
    raise typer.Exit(reporter.warn(explanation.warnings))
