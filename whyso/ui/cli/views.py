"""The commands that tell a decision: show, history, blame, adr and review."""

import sys
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from whyso.settings import expand_home
from whyso.ui.cli.batch import run_each
from whyso.ui.cli.console import new_page, print_json, print_record
from whyso.ui.cli.options import Json, Miner, open_whyso, reporter
from whyso.ui.render.markdown.adr import decision_record
from whyso.ui.render.markdown.block import CHARACTERS, FEWEST_CHARACTERS
from whyso.ui.render.markdown.context import thread_context
from whyso.ui.render.markdown.review import review_comment
from whyso.ui.render.terminal.blame import print_blame, print_diff_review
from whyso.ui.render.terminal.threads import print_history, print_thread

Key = Annotated[str, Argument(metavar="KEY|URL")]


def show(
    keys: Annotated[list[str], Argument(metavar="KEY|URL...")],
    format: Annotated[
        Literal["text", "context"], Option(help="context: a bounded block for a model's prompt.")
    ] = "text",
    max_chars: Annotated[
        int, Option(min=FEWEST_CHARACTERS, help="The most characters of each context block.")
    ] = CHARACTERS,
    miner: Miner = None,
    json: Json = False,
) -> None:
    """Print a thread's problem, options, arguments and outcomes."""
    whyso = open_whyso(miner=miner)

    def show_one(key: str) -> int:
        thread = whyso.show(key)
        if json:
            posts = [post.model_dump() for post in thread.posts if not post.bot]
            print_json(thread.model_dump(mode="json") | {"posts": posts})
        elif format == "context":
            print(thread_context(thread, max_chars))
        else:
            print_thread(new_page(), thread)
        return 0

    raise typer.Exit(run_each(keys, show_one, json))


def history(topic: list[str], miner: Miner = None, json: Json = False) -> None:
    """Tell how a matter evolved, oldest first."""
    found = open_whyso(miner=miner).history(" ".join(topic))
    print_record(found, print_history, json)
    raise typer.Exit(reporter.warn(found.warnings))


def blame(
    place: Annotated[str, Argument(metavar="FILE[:LINE[-LINE]]")],
    miner: Miner = None,
    json: Json = False,
) -> None:
    """Say why lines of code are as they are, and what to know before changing them."""
    found = open_whyso(miner=miner).blame(place)
    print_record(found, print_blame, json)
    raise typer.Exit(reporter.warn(found.warnings))


def adr(
    key: Key,
    solution: Annotated[
        str | None, Option(metavar="ID", help="Record this option, not the thread's main one.")
    ] = None,
    miner: Miner = None,
    json: Json = False,
) -> None:
    """Print a thread's decision as a MADR record, quoted and linked."""
    found = open_whyso(miner=miner).adr(key, solution)
    if json:
        print_json(found.model_dump(mode="json") | {"markdown": decision_record(found)})
    else:
        print(decision_record(found))


def review(
    key: Annotated[str | None, Argument(metavar="KEY|URL|FILE", show_default=False)] = None,
    diff: Annotated[
        bool,
        Option(
            "--diff",
            help="List the recorded decisions behind the lines that a change alters: the diff in "
            "FILE (- for standard input), or else the working tree against HEAD.",
        ),
    ] = False,
    miner: Miner = None,
    json: Json = False,
) -> None:
    """Print a Markdown comment on a pull request's design concerns. It posts nothing."""
    if diff:
        touched = open_whyso(miner=miner).review_diff(None if key is None else _read_diff(key))
        print_record(touched, print_diff_review, json)
        raise typer.Exit(reporter.warn(touched.warnings))
    if key is None:
        raise typer.BadParameter("give a pull request's KEY or URL, or --diff")
    found = open_whyso(miner=miner).review(key)
    if json:
        print_json(found.model_dump(mode="json") | {"markdown": review_comment(found)})
    else:
        print(review_comment(found))
    raise typer.Exit(reporter.warn(found.warnings))


def _read_diff(name: str) -> str:
    """Bytes that are not UTF-8 are replaced, as they are in what git says of the same files."""
    if name == "-":
        return sys.stdin.read()
    return expand_home(name).read_bytes().decode("utf-8-sig", errors="replace")
