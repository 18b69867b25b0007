"""`whyso overview`: a project's rules and main decisions on one page."""

from typing import Annotated

import typer
from typer import Option

from whyso.ui.cli.console import print_json
from whyso.ui.cli.options import In, Json, Miner, open_whyso, reporter
from whyso.ui.render.markdown.overview import overview_page


def overview(
    source: In = None,
    since: Annotated[
        str | None,
        Option(
            metavar="DATE", help="A digest of what was decided, refused or reversed since then."
        ),
    ] = None,
    limit: Annotated[
        int,
        Option(min=0, help="The most decisions to tell. Each takes some seconds to read, once."),
    ] = 12,
    rules: Annotated[int, Option(min=0, help="The most rules to show.")] = 20,
    miner: Miner = None,
    json: Json = False,
) -> None:
    """Print a Markdown page for a newcomer: the standing rules, and the main decisions by area."""
    found = open_whyso(miner=miner).overview(source=source, since=since, limit=limit, rules=rules)
    if json:
        print_json(found.model_dump(mode="json") | {"markdown": overview_page(found)})
    else:
        print(overview_page(found))
    raise typer.Exit(reporter.warn(found.warnings))
