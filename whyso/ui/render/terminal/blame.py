"""What `whyso blame` found, as terminal text."""

from dataclasses import replace

from whyso.records import (
    Blame,
    Origin,
)
from whyso.ui.render import wording
from whyso.ui.render.outline import answered, related
from whyso.ui.render.terminal.answer import print_option, print_reasons_and_options, print_related
from whyso.ui.render.terminal.page import Page
from whyso.ui.render.wording import counted

_MOST_PARAGRAPHS = 6


def print_blame(page: Page, blame: Blame) -> None:
    for origin in blame.origins:
        _print_commit(page, origin)
    if rest := blame.total - len(blame.origins):
        page.row((f"and {counted(rest, 'other commit')}; name fewer lines to see those", "dim"))
    for shown in map(answered, blame.answers):
        # One option is enough here, and those that were turned down are listed below.
        kept = [option for option in shown.options[:1] if option not in blame.turned_down]
        decision = shown.decision if shown.decision in kept else None
        page.line()
        print_reasons_and_options(
            page, replace(shown, decision=decision, others=[] if decision else kept)
        )
    if blame.answers:
        _print_before_changing(page, blame)
    page.links()
    page.line(wording.searched(blame.searched))


def _print_commit(page: Page, origin: Origin) -> None:
    page.section(wording.COMMIT)
    page.row((wording.committed(origin.commit), "bold"), f" · {counted(origin.lines, 'line')}")
    said = [origin.commit.subject] if origin.threads else origin.commit.message.split("\n\n")
    for paragraph in said[:_MOST_PARAGRAPHS]:
        page.row(f'"{paragraph}"')
    for gap in wording.gaps(origin):
        page.row((gap, "yellow"))


def _print_before_changing(page: Page, blame: Blame) -> None:
    page.line()
    page.line((wording.BEFORE_CHANGING, "bold"))
    page.section(wording.OTHER_OPTIONS)
    for option in blame.turned_down:
        print_option(page, option)
    print_related(page, wording.LATER, related(blame.later))
    if not blame.turned_down and not blame.later:
        page.line("No option turned down and no later thread was found.")
