"""The commands that start a server: chat for people, and mcp for coding agents."""

import sys
from typing import Annotated

from typer import Option

from whyso.ui.cli.options import BaseUrl, DeviceOption, Miner, Model, open_whyso, reporter


def chat(
    port: Annotated[
        int | None, Option(min=1, max=65535, help="7860, or the next free one.")
    ] = None,
    host: Annotated[str, Option(help="Any other needs WHYSO_CHAT_PASSWORD.")] = "127.0.0.1",
    model: Model = None,
    base_url: BaseUrl = None,
    miner: Miner = None,
    device: DeviceOption = None,
) -> None:
    """Serve the chat page."""
    from whyso.api import Whyso
    from whyso.settings import load_settings
    from whyso.ui.chat.jobs import VisitorReporter
    from whyso.ui.chat.server import launch

    settings = load_settings(model=model, base_url=base_url, miner=miner, device=device)
    page = launch(
        Whyso(settings, VisitorReporter(reporter)), host, port, browser=sys.stdout.isatty()
    )
    print(f"whyso is at {page.local_url} (Ctrl-C stops it)", flush=True)
    page.block_thread()


def mcp(
    miner: Miner = None,
    site: Annotated[
        list[str] | None,
        Option(metavar="URL", help="Let `why` ask this site's own search. May be repeated."),
    ] = None,
) -> None:
    """Serve answers and decisions to a coding agent, on standard input and output."""
    from whyso.ui.mcp import build_server

    whyso = open_whyso(miner=miner, check=False, mine_on_demand=False)
    # An agent may be steered by what it reads, so its links must not fetch anything.
    whyso.keep_to_searching(site or ())
    build_server(whyso).run()
