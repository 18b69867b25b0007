"""What `whyso blame` found, as terminal text."""

from whyso.records import Blame, Origin
from whyso.ui.render import wording
from whyso.ui.render.outline import Argued, blame_outline
from whyso.ui.render.terminal.answer import print_outline
from whyso.ui.render.terminal.page import Page, outcome_label, stance_label
from whyso.ui.render.wording import counted

_MOST_PARAGRAPHS = 6


def print_blame(page: Page, blame: Blame) -> None:
    for origin in blame.origins:
        _print_commit(page, origin)
    if rest := blame.total - len(blame.origins):
        page.row((f"and {counted(rest, 'other commit')}; name fewer lines to see those", "dim"))
    shown = blame_outline(blame)
    for answer in shown.answers:
        page.line()
        print_outline(page, answer)
    if blame.answers:
        _print_before_changing(page, shown.turned_down, blame)
    page.links()
    page.line(wording.searched(blame.searched))


def _print_commit(page: Page, origin: Origin) -> None:
    page.section(wording.COMMIT)
    page.row((wording.committed(origin.commit), "bold"), f" · {wording.reach(origin)}")
    said = [origin.commit.subject] if origin.threads else origin.commit.message.split("\n\n")
    for paragraph in said[:_MOST_PARAGRAPHS]:
        page.row(f'"{paragraph}"')
    for gap in wording.gaps(origin):
        page.row((gap, "yellow"))


def _print_before_changing(page: Page, turned_down: list[Argued], blame: Blame) -> None:
    page.line()
    page.line((wording.BEFORE_CHANGING, "bold"))
    page.section(wording.OTHER_OPTIONS)
    for each in turned_down:
        page.quote(each.option.quotes[0], outcome_label(each.option), " ")
        for stance, quote in each.arguments:
            page.quote(quote, stance_label(stance), indent=2)
    page.section(wording.HEADINGS["later"])
    for thread in blame.later:
        page.thread(thread)
    if not turned_down and not blame.later:
        page.line("whyso found no other option that was turned down, and no later thread.")
