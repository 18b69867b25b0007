"""The commands that fill the store and look after it: add, sync, remove, status and mine."""

from typing import Annotated

import typer
from typer import Argument, Option

from whyso.errors import WhysoError
from whyso.records import Added
from whyso.ui.cli.batch import run_each
from whyso.ui.cli.console import FAILED, print_json, print_record
from whyso.ui.cli.options import Json, MinerFolder, open_whyso, reporter
from whyso.ui.cli.pipes import outlasting_the_reader
from whyso.ui.render.terminal.store import print_added, print_status
from whyso.ui.render.wording import counted


def add(
    sources: Annotated[list[str], Argument(metavar="PATH|URL...")],
    restricted: Annotated[
        bool, Option("--restricted", help="Also keep restricted and internal comments.")
    ] = False,
    json: Json = False,
) -> None:
    """Read files, folders, archives or live trackers into the store."""
    whyso = open_whyso()
    with outlasting_the_reader():
        code = run_each(
            sources, lambda s: _report(whyso.add(s, restricted=restricted, embed=False), json), json
        )
        raise typer.Exit(code if code == FAILED else reporter.warn(whyso.embed()) or code)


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
    with outlasting_the_reader():
        code = run_each(names, lambda n: _report(whyso.sync(n, full=full, embed=False), json), json)
        embedding = reporter.warn(whyso.embed())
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


def mine(miner: MinerFolder = None, json: Json = False) -> None:
    """Mine every thread now, so that no question waits for it."""
    mined = open_whyso(miner=miner).mine()
    if json:
        print_json({"mined": mined})
    else:
        print(f"Mined {counted(mined, 'thread')}.")


def _report(added: Added, json: bool) -> int:
    print_record(added, print_added, json)
    return reporter.warn(added.warnings)
