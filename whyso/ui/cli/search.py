"""`whyso search`: finds exact words, and needs no model."""

from typing import Annotated

from typer import Option

from whyso.ui.cli.console import print_record
from whyso.ui.cli.options import Before, In, Json, Since, open_whyso
from whyso.ui.render.terminal.threads import print_matches


def search(
    words: list[str],
    limit: Annotated[int, Option(min=1, help="The most threads to show.")] = 20,
    source: In = None,
    since: Since = None,
    before: Before = None,
    json: Json = False,
) -> None:
    """Find exact words, in code and logs too. Words in "double quotes" are a phrase."""
    found = open_whyso().search(" ".join(words), limit, source=source, since=since, before=before)
    print_record(found, print_matches, json)
