"""An Answer as terminal text."""

import shlex
from collections.abc import Iterable

from whyso.records import Answer, alias_of
from whyso.ui.render import wording
from whyso.ui.render.outline import Item, Listed, Outline, Possible, Said, outline
from whyso.ui.render.terminal.analysis import print_analysis
from whyso.ui.render.terminal.page import COLOURS, Page


def print_answer(page: Page, versions: Iterable[Answer]) -> Answer:
    """Prints an answer as its versions arrive, and returns the last.

    The first version holds the quotes, which are shown at once. A later one adds the analysis.
    """
    for place, answer in enumerate(versions):
        if place == 0:
            _print_recorded(page, answer)
        if answer.analysis:
            print_analysis(page, answer.analysis)
    return answer


def print_outline(page: Page, shown: Outline) -> None:
    if shown.level == "not_recorded":
        page.line((wording.NOT_RECORDED, "bold"))
    for heading, items in shown.sections.items():
        page.section(wording.HEADINGS[heading], COLOURS.get(heading, ""))
        for item in items:
            _print_item(page, item)
    if shown.level == "unsure":
        page.line((wording.UNSURE, COLOURS["possibly"]))


def _print_recorded(page: Page, answer: Answer) -> None:
    shown = outline(answer)
    print_outline(page, shown)
    page.links()
    if shown.more:
        hint = f"More: whyso show {shlex.quote(alias_of(shown.more.key))}"
    else:
        hint = "To look for exact words: whyso search WORDS"
    page.line(wording.searched(answer.searched), "  ", hint)


def _print_item(page: Page, item: Item) -> None:
    match item:
        case Said():
            page.quote(item.quote, where=item.where)
        case Possible():
            page.quote(item.quote)
            page.thread(item.thread, ("in ", "dim"), indent=2, linked=False)
        case Listed():
            page.thread(item.thread, linked=not item.quote)
            if item.quote:
                page.quote(item.quote, indent=2)
        case str():
            page.row((item, "dim"))
