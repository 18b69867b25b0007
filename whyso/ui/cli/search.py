"""`whyso search`: finds exact words, and needs no model."""

from typing import Annotated

from typer import Option

from whyso.ui.cli.console import print_record
from whyso.ui.cli.options import Json, open_whyso
from whyso.ui.render.terminal.threads import print_matches


def search(
    words: list[str],
    limit: Annotated[int, Option(min=1, help="The most threads to show.")] = 20,
    json: Json = False,
) -> None:
    """Find exact words, in code and logs too. Words in "double quotes" are a phrase."""
    print_record(open_whyso().search(" ".join(words), limit), print_matches, json)
