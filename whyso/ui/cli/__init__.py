"""The list of commands, and the entry point. A command calls the API and prints the result."""

import atexit
import gc
import io
import os
import signal
import sys

import typer

from whyso.errors import WhysoError
from whyso.ui.cli import (
    ask,
    correct,
    eval_answers,
    eval_decisions,
    eval_endings,
    eval_mining,
    eval_precedents,
    eval_rationale,
    eval_repair,
    eval_repository,
    eval_rules,
    explain,
    overview,
    reports,
    search,
    serve,
    store,
    train,
    tried,
    views,
)
from whyso.ui.cli.console import FAILED
from whyso.ui.cli.options import reporter

app = typer.Typer(
    help='Answers "why was X designed this way?" with quotes from a project\'s own record.',
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
# `whyso --help` lists the commands in this order.
for command in (
    store.add,
    store.sync,
    store.remove,
    store.status,
    ask.ask,
    tried.tried,
    correct.correct,
    views.show,
    store.mine,
    search.search,
    views.history,
    overview.overview,
    explain.explain,
    serve.chat,
    views.blame,
    views.adr,
    views.review,
    serve.mcp,
    train.train,
):
    app.command()(command)


evaluations = typer.Typer(help="Score whyso against labelled data.", no_args_is_help=True)
app.add_typer(evaluations, name="eval")
for evaluation in (
    eval_mining.miner,
    eval_mining.design_points,
    eval_mining.argulens,
    eval_answers.answers,
    eval_repository.repository,
    eval_decisions.decisions,
    eval_endings.reversals,
    eval_endings.fates,
    eval_precedents.precedents,
    eval_rules.rules,
    eval_answers.corrections,
    eval_rationale.published,
    eval_rationale.rationale,
    eval_rationale.analysis,
    eval_rationale.judge,
    eval_repair.repair,
    reports.report,
):
    evaluations.command()(evaluation)


def main() -> None:
    signal.signal(signal.SIGINT, _stop_at_once)
    # The model libraries make millions of lasting objects. Searching those for garbage, as they
    # load and again at exit, takes a third of a cold start.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe gets every character, whatever the system's code page is.
            keeps = stream.isatty() or "PYTHONIOENCODING" in os.environ
            stream.reconfigure(encoding=None if keeps else "utf-8", errors="replace")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")
    try:
        app(prog_name="whyso")
    except (WhysoError, OSError) as error:
        if os.environ.get("WHYSO_TRACEBACK"):
            raise
        reporter.error(error)
        sys.exit(FAILED)
    finally:
        reporter.close()


def _stop_at_once(*_: object) -> None:
    # A model in mid-computation cannot be interrupted, and the store survives any exit.
    # Leaving like this also ends the worker threads, without an exception in any of them.
    try:
        reporter.erase_bar()
    finally:
        os._exit(128 + signal.SIGINT)
