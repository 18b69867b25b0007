"""The commands for where engineers work: the code, the coding agent and the pull request."""

from typing import Annotated

import typer
from typer import Argument, Option

from whyso.ui.cli.console import print_json, results
from whyso.ui.cli.options import Json, MinerFolder, open_whyso, reporter
from whyso.ui.markdown.adr import decision_record
from whyso.ui.markdown.review import review_comment
from whyso.ui.terminal import Page

Key = Annotated[str, Argument(metavar="KEY|URL")]


def blame(
    place: Annotated[str, Argument(metavar="FILE[:LINE[-LINE]]")],
    miner: MinerFolder = None,
    json: Json = False,
) -> None:
    """Say why lines of code are as they are, and what to know before changing them."""
    found = open_whyso(miner=miner).blame(place)
    (print_json if json else Page(results()).blame)(found)
    raise typer.Exit(reporter.warn(found.warnings))


def adr(
    key: Key,
    solution: Annotated[
        str | None, Option(metavar="ID", help="Record this option, not the thread's main one.")
    ] = None,
    miner: MinerFolder = None,
    json: Json = False,
) -> None:
    """Print a thread's decision as a MADR record, quoted and linked."""
    found = open_whyso(miner=miner).adr(key, solution)
    if json:
        print_json(found.model_dump(mode="json") | {"markdown": decision_record(found)})
    else:
        print(decision_record(found))


def review(key: Key, miner: MinerFolder = None, json: Json = False) -> None:
    """Print a Markdown comment on a pull request's design points. It posts nothing."""
    found = open_whyso(miner=miner).review(key)
    if json:
        print_json(found.model_dump(mode="json") | {"markdown": review_comment(found)})
    else:
        print(review_comment(found))


def mcp(miner: MinerFolder = None) -> None:
    """Serve why, show, history and blame to a coding agent, on standard input and output."""
    from whyso.ui.mcp_server import build_server

    # An agent may be steered by what it reads, so its links must not fetch anything.
    build_server(open_whyso(miner=miner, fetch=False, check=False)).run()
