"""What the store holds, and what a source added to it, as terminal text."""

from whyso.records import Added, Status
from whyso.ui.render import wording
from whyso.ui.render.terminal.page import Page
from whyso.ui.render.wording import counted


def print_status(page: Page, status: Status) -> None:
    page.line(
        f"{wording.held(status)}, {counted(status.posts, 'post')}, "
        f"{counted(status.sources, 'source')}; {status.mined:,} mined"
    )
    for source in status.source_list:
        page.line("  ", (source.name, "bold"), f"  {wording.holdings(source)} · {source.location}")
    if status.unembedded:
        page.line(f"{counted(status.unembedded, 'passage')} not embedded yet: run `whyso sync`.")
    if not status.sources:
        page.line("Add a tracker with: whyso add PATH|URL")


def print_added(page: Page, added: Added) -> None:
    page.line((added.source, "bold"), ": ", wording.effects(added))
