"""The commands that tell a decision: show, history, blame, adr and review."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from whyso.errors import WhysoError
from whyso.records import Decision
from whyso.settings import expand_home
from whyso.ui.cli.batch import run_each
from whyso.ui.cli.console import new_page, print_json, print_record
from whyso.ui.cli.decision_log import write_log
from whyso.ui.cli.options import Before, In, Json, Miner, Since, open_whyso, reporter
from whyso.ui.render.markdown.adr import decision_record
from whyso.ui.render.markdown.block import CHARACTERS, FEWEST_CHARACTERS
from whyso.ui.render.markdown.context import decision_context, thread_context
from whyso.ui.render.markdown.review import review_comment
from whyso.ui.render.terminal.blame import print_blame, print_diff_review
from whyso.ui.render.terminal.threads import print_decision, print_history, print_thread
from whyso.ui.render.wording import counted, inert

Key = Annotated[str, Argument(metavar="KEY|URL")]


def show(
    keys: Annotated[list[str], Argument(metavar="KEY|URL...")],
    format: Annotated[
        Literal["text", "context"], Option(help="context: a bounded block for a model's prompt.")
    ] = "text",
    max_chars: Annotated[
        int, Option(min=FEWEST_CHARACTERS, help="The most characters of each context block.")
    ] = CHARACTERS,
    whole: Annotated[
        bool, Option("--all", help="Print every option and argument that was mined.")
    ] = False,
    miner: Miner = None,
    json: Json = False,
) -> None:
    """Print a thread's decision: the problem, the choice, why, and the alternatives."""
    whyso = open_whyso(miner=miner)

    def show_one(key: str) -> int:
        thread = whyso.show(key)
        if json:
            posts = [post.model_dump() for post in thread.posts if not post.bot]
            print_json(thread.model_dump(mode="json") | {"posts": posts})
        elif format == "context":
            print((thread_context if whole else decision_context)(thread, max_chars))
        else:
            (print_thread if whole else print_decision)(new_page(), thread)
        return 0

    raise typer.Exit(run_each(keys, show_one, json))


def history(
    topic: list[str],
    source: In = None,
    since: Since = None,
    before: Before = None,
    miner: Miner = None,
    json: Json = False,
) -> None:
    """Tell how a matter evolved, oldest first."""
    found = open_whyso(miner=miner).history(
        " ".join(topic), source=source, since=since, before=before
    )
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
    key: Annotated[str | None, Argument(metavar="[KEY|URL]")] = None,
    solution: Annotated[
        str | None, Option(metavar="ID", help="Record this option, not the thread's main one.")
    ] = None,
    folder: Annotated[
        Path | None,
        Option(
            "--all",
            metavar="FOLDER",
            file_okay=False,
            help="Write the project's main decisions into it.",
        ),
    ] = None,
    limit: Annotated[int, Option(min=1, help="With --all: the most records to write.")] = 50,
    miner: Miner = None,
    json: Json = False,
) -> None:
    """Print a thread's decision as a MADR record, quoted and linked, or write a log of many."""
    if folder is not None:
        if key is not None or solution:
            raise typer.BadParameter("--all takes a folder, and neither a key nor --solution")
        _write_decision_log(open_whyso(miner=miner).decision_log(limit), folder, json)
        return
    if key is None:
        raise typer.BadParameter("give a thread's key or link, or --all FOLDER")
    found = open_whyso(miner=miner).adr(key, solution)
    if json:
        print_json(found.model_dump(mode="json") | {"markdown": decision_record(found)})
    else:
        print(decision_record(found))


def _write_decision_log(decisions: list[Decision], folder: Path, json: bool) -> None:
    if not decisions:
        raise WhysoError("whyso found no decision whose outcome and reason it is sure of")
    log = write_log(folder, decisions)
    written, edited, index = log.written, log.edited, log.index
    if json:
        paths = {"written": list(map(str, written)), "edited": list(map(str, edited))}
        print_json(paths | {"index": str(index)})
        return
    for path in edited:
        print(inert(f"{path} has been edited, and was left as it is."))
    print(inert(f"Wrote {counted(len(written), 'record')}, and the index {index}."))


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
