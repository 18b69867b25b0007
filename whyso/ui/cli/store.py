"""The commands that fill the store and look after it: add, sync, remove, status and mine."""

import sys
from contextlib import AbstractContextManager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, BadParameter, Option

from whyso.errors import WhysoError
from whyso.records import Added
from whyso.ui.cli.batch import run_each
from whyso.ui.cli.console import DONE_IN_PART, FAILED, print_json, print_record
from whyso.ui.cli.options import BaseUrl, DeviceOption, Json, Miner, Model, open_whyso, reporter
from whyso.ui.cli.pipes import outlasting_the_reader
from whyso.ui.render.terminal.store import print_added, print_status
from whyso.ui.render.wording import counted

if TYPE_CHECKING:
    from whyso.api import Whyso

Ray = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="Run the models on the Ray cluster at this HOST:PORT. Thread text goes to it.",
    ),
]


def add(
    sources: Annotated[list[str], Argument(metavar="PATH|URL...")],
    restricted: Annotated[
        bool, Option("--restricted", help="Also keep restricted comments, issues and channels.")
    ] = False,
    ray: Ray = None,
    device: DeviceOption = None,
    json: Json = False,
) -> None:
    """Read files, folders, archives, git repositories or live trackers into the store."""
    whyso = open_whyso(ray=ray, device=device)
    whyso.require_cluster()
    with outlasting_the_reader():
        code = run_each(
            sources, lambda s: _report(whyso.add(s, restricted=restricted, embed=False), json), json
        )
        raise typer.Exit(code if code == FAILED else _embed(whyso) or code)


def sync(
    sources: Annotated[list[str] | None, Argument(help="All of them, if none is named.")] = None,
    full: Annotated[
        bool, Option("--full", help="Read everything, and drop what was deleted.")
    ] = False,
    ray: Ray = None,
    device: DeviceOption = None,
    json: Json = False,
) -> None:
    """Fetch what changed in the sources."""
    whyso = open_whyso(ray=ray, device=device)
    whyso.require_cluster()
    names = sources or [source.name for source in whyso.status().source_list]
    if not names:
        raise WhysoError("there is nothing to sync; add a tracker first: whyso add PATH|URL")
    with outlasting_the_reader():
        code = run_each(names, lambda n: _report(whyso.sync(n, full=full, embed=False), json), json)
        embedding = _embed(whyso)
    raise typer.Exit(code or embedding)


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

    with outlasting_the_reader():
        raise typer.Exit(run_each(names, remove_one, json))


def status(json: Json = False) -> None:
    """Say what the store holds."""
    print_record(open_whyso().status(), print_status, json)


def mine(
    miner: Miner = None,
    model: Model = None,
    base_url: BaseUrl = None,
    limit: Annotated[
        int | None, Option(min=0, help="Mine only so many threads, chosen at random.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only say how many threads and tokens it would take.")
    ] = False,
    export: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Then write the chat miner's labels for `whyso train`."),
    ] = None,
    ray: Ray = None,
    device: DeviceOption = None,
    json: Json = False,
) -> None:
    """Mine every thread now, so that no question waits for it."""
    from whyso.agents.mining import MinedInPart

    whyso = open_whyso(miner=miner, model=model, base_url=base_url, ray=ray, device=device)
    if export:
        from whyso.training.miner.export import export_labels, require_empty

        if dry_run or whyso.settings.miner != "chat":
            raise BadParameter("--export goes with --miner chat, and not with --dry-run")
        require_empty(export)
    if dry_run:
        threads, tokens = whyso.mining_cost(limit)
        sending = f", and send about {tokens:,} tokens to the chat model" if tokens else ""
        said = f"It would mine {counted(threads, 'thread')}{sending}."
        _print({"waiting": threads, "tokens": tokens}, said, json)
        return
    found: dict[str, object] = {}
    try:
        with _results_kept_clean():
            mined, code = whyso.mine(limit), 0
    except MinedInPart as part:
        mined, code = part.mined, DONE_IN_PART if part.mined else FAILED
        found["warnings"] = [failure.model_dump() for failure in part.failures]
        reporter.warn(part.failures)
        reporter.error(part)
    said = f"Mined {counted(mined, 'thread')}."
    if export:
        found["exported"] = sizes = export_labels(whyso.mined_threads(), export)
        said += f" Wrote the labels of {counted(sum(sizes.values()), 'thread')} to {export}."
    _print({"mined": mined, **found}, said, json)
    raise typer.Exit(code)


def _embed(whyso: "Whyso") -> int:
    with _results_kept_clean():
        return reporter.warn(whyso.embed())


def _results_kept_clean() -> AbstractContextManager[object]:
    """Ray prints that a worker has died on standard output, where it would break `--json`."""
    return redirect_stdout(sys.stderr)


def _print(fields: dict[str, object], text: str, json: bool) -> None:
    if json:
        print_json(fields)
    else:
        print(text)


def _report(added: Added, json: bool) -> int:
    print_record(added, print_added, json)
    return reporter.warn(added.warnings)
