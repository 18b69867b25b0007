"""What `whyso blame` and `whyso review --diff` found, as terminal text."""

from whyso.records import Blame, DiffReview, Thread
from whyso.ui.render import wording
from whyso.ui.render.blame_outline import BEFORE_CHANGING, Cited, Entry, blame_outline, diff_summary
from whyso.ui.render.terminal.page import COLOURS, Page


def print_blame(page: Page, blame: Blame) -> None:
    _print_findings(page, blame)
    page.links()
    page.line(wording.searched(blame.searched))


def print_diff_review(page: Page, review: DiffReview) -> None:
    page.line(diff_summary(review))
    for blame in review.touched:
        page.line()
        page.line((blame.place, "bold cyan"))
        _print_findings(page, blame)
    page.links()
    page.line(wording.searched(review.searched))


def _print_findings(page: Page, blame: Blame) -> None:
    shown = blame_outline(blame)
    for place, entries in enumerate(shown.origins):
        if place:
            page.line()
        _print_entries(page, entries)
    if shown.others:
        page.line((shown.others, "dim"))
    if shown.turned_down:
        page.line()
        page.line((BEFORE_CHANGING, "bold"))
        _print_entries(page, shown.turned_down)


def _print_entries(page: Page, entries: list[Entry]) -> None:
    for label, item, tone, _ in entries:
        page.section(label, COLOURS.get(tone, ""))
        match item:
            case Cited():
                page.quote(item.quote, item.lead, where=item.where)
            case Thread():
                page.thread(item)
            case str():
                page.row(item)
