"""The command line: each command parses its arguments, calls the library and prints."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Iterable
from typing import Annotated, Literal, TypeVar

import typer
from typer import Argument, Option

from whyso.errors import WhysoError
from whyso.records import Added, Answer, Step
from whyso.ui.cli import eval_rationale, train_and_eval, working
from whyso.ui.cli.console import DONE_IN_PART, FAILED, print_json, results
from whyso.ui.cli.options import BaseUrl, Json, MinerFolder, Model, Web, open_whyso, reporter
from whyso.ui.markdown.context import CHARACTERS, FEWEST_CHARACTERS, thread_context
from whyso.ui.render.wording import counted
from whyso.ui.terminal import Page

Item = TypeVar("Item")

_INTERRUPTED = 130

app = typer.Typer(
    help='Answers "why was X designed this way?" with quotes from your Jira and GitHub threads.',
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.command()
def add(
    sources: Annotated[list[str], Argument(metavar="PATH|URL...")],
    restricted: Annotated[
        bool, Option("--restricted", help="Also keep restricted and internal comments.")
    ] = False,
    json: Json = False,
) -> None:
    """Read files, folders, archives or live trackers into the store."""
    whyso = open_whyso()
    code = _each(
        sources, lambda s: _report(whyso.add(s, restricted=restricted, embed=False), json), json
    )
    raise typer.Exit(code if code == FAILED else reporter.warn(whyso.embed()) or code)


@app.command()
def sync(
    sources: Annotated[list[str] | None, Argument(help="All of them, if none is named.")] = None,
    full: Annotated[
        bool, Option("--full", help="Read everything, and drop what was deleted.")
    ] = False,
    json: Json = False,
) -> None:
    """Fetch what changed in the sources."""
    whyso = open_whyso()
    names = sources or [source.name for source in whyso.status().source_list]
    if not names:
        raise WhysoError("there is nothing to sync; add a tracker first: whyso add PATH|URL")
    code = _each(names, lambda name: _report(whyso.sync(name, full=full), json), json)
    embedding = reporter.warn(whyso.embed())
    raise typer.Exit(code or embedding)


@app.command()
def remove(
    names: Annotated[list[str], Argument(metavar="SOURCE|KEY...")], json: Json = False
) -> None:
    """Remove sources, by name, path or URL; or single threads, by key."""
    whyso = open_whyso()

    def remove_one(name: str) -> int:
        removed = whyso.remove(name)
        if json:
            print_json({"name": name, "removed": removed})
        else:
            print(f"Removed {counted(removed, 'thread')}.")
        return 0

    raise typer.Exit(_each(names, remove_one, json))


@app.command()
def status(json: Json = False) -> None:
    """Say what the store holds."""
    (print_json if json else Page(results()).status)(open_whyso().status())


@app.command()
def ask(
    question: Annotated[list[str], Argument(help="- reads a question a line from standard input.")],
    quick: Annotated[
        bool | None,
        Option("--quick/--full", help="Stop at the recorded answer, or run the agents."),
    ] = None,
    web: Web = None,
    model: Model = None,
    base_url: BaseUrl = None,
    check: Annotated[
        bool | None, Option("--check/--no-check", help="Have the model check the options shown.")
    ] = None,
    miner: MinerFolder = None,
    json: Json = False,
) -> None:
    """Answer a question with quotes, then have the agents weigh the trade-off."""
    whyso = open_whyso(
        quick=quick, web=web, model=model, base_url=base_url, check=check, miner=miner
    )
    from_input = question == ["-"]

    def ask_one(text: str) -> int:
        page, answer = Page(results()), None
        for event in whyso.stream(text, conversation="terminal"):
            if isinstance(event, Step):
                reporter.say(f"{event.agent}: {event.text}")
                continue
            if not json and answer is None:
                page.answer(event)
            if not json and event.analysis:
                page.analysis(event.analysis)
            answer = event
        assert isinstance(answer, Answer)
        if json:
            print_json(answer)
        elif from_input:
            print(flush=True)
        return reporter.warn(answer.warnings)

    questions = filter(None, map(str.strip, sys.stdin)) if from_input else [" ".join(question)]
    raise typer.Exit(_each(questions, ask_one, json and from_input))


@app.command()
def show(
    keys: Annotated[list[str], Argument(metavar="KEY|URL...")],
    format: Annotated[
        Literal["text", "context"], Option(help="context: a bounded block for a model's prompt.")
    ] = "text",
    max_chars: Annotated[
        int, Option(min=FEWEST_CHARACTERS, help="The most characters of each context block.")
    ] = CHARACTERS,
    miner: MinerFolder = None,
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
            Page(results()).thread(thread)
        return 0

    raise typer.Exit(_each(keys, show_one, json))


@app.command()
def mine(miner: MinerFolder = None, json: Json = False) -> None:
    """Mine every thread now, so that no question waits for it."""
    mined = open_whyso(miner=miner).mine()
    if json:
        print_json({"mined": mined})
    else:
        print(f"Mined {counted(mined, 'thread')}.")


@app.command()
def search(
    words: list[str],
    limit: Annotated[int, Option(min=1, help="The most threads to show.")] = 20,
    json: Json = False,
) -> None:
    """Find exact words, in code and logs too. Words in "double quotes" are a phrase."""
    (print_json if json else Page(results()).matches)(open_whyso().search(" ".join(words), limit))


@app.command()
def history(topic: list[str], miner: MinerFolder = None, json: Json = False) -> None:
    """Tell how a matter evolved, oldest first."""
    found = open_whyso(miner=miner).history(" ".join(topic))
    (print_json if json else Page(results()).history)(found)


@app.command()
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
    for event in whyso.stream_explanation(problem, decision, strategy):
        if isinstance(event, Step):
            reporter.say(f"{event.agent}: {event.text}")
            continue
        if json:
            print_json(event)
        else:
            Page(results()).analysis(event.analysis)
        raise typer.Exit(reporter.warn(event.warnings))


@app.command()
def chat(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="7860, or the next free one.")
    ] = None,
    host: Annotated[str, Option(help="Any other needs WHYSO_CHAT_PASSWORD.")] = "127.0.0.1",
    model: Model = None,
    base_url: BaseUrl = None,
    miner: MinerFolder = None,
) -> None:
    """Serve the chat page."""
    from whyso.api import Whyso
    from whyso.settings import load_settings
    from whyso.ui.chat.server import launch
    from whyso.ui.chat.watching import VisitorReporter

    whyso = Whyso(load_settings(model=model, base_url=base_url, miner=miner), VisitorReporter())
    page = launch(whyso, host, port, browser=sys.stdout.isatty())
    print(f"whyso is at {page.local_url} (Ctrl-C stops it)", flush=True)
    page.block_thread()


for command in (working.blame, working.adr, working.review, working.mcp, train_and_eval.train):
    app.command()(command)
evaluations = typer.Typer(help="Score whyso against labelled data.", no_args_is_help=True)
app.add_typer(evaluations, name="eval")
for evaluation in (
    train_and_eval.miner,
    train_and_eval.design_points,
    train_and_eval.argulens,
    train_and_eval.answers,
    eval_rationale.published,
    eval_rationale.rationale,
    eval_rationale.judge,
    train_and_eval.report,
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
    reporter.close()
    os._exit(_INTERRUPTED)


def _each(items: Iterable[Item], do: Callable[[Item], int], json: bool) -> int:
    """One item's failure does not stop the rest, and keeps its line among several of JSON."""
    codes = []
    for item in items:
        try:
            codes.append(do(item))
        except WhysoError as error:
            reporter.error(error)
            codes.append(FAILED)
            if json and not (isinstance(items, list) and len(items) == 1):
                print_json({"input": item, "error": str(error)})
    if codes and all(code == FAILED for code in codes):
        return FAILED
    return DONE_IN_PART if any(codes) else 0


def _report(added: Added, json: bool) -> int:
    (print_json if json else Page(results()).added)(added)
    return reporter.warn(added.warnings)
