"""An Answer as terminal text."""

import shlex
from collections.abc import Iterable
from dataclasses import replace

from whyso.records import Answer
from whyso.ui.render import wording
from whyso.ui.render.correction_outline import verdict
from whyso.ui.render.outline import Item, Listed, Outline, Possible, Said, outline
from whyso.ui.render.terminal.analysis import print_analysis
from whyso.ui.render.terminal.corrections import print_corrections, print_people, print_similar
from whyso.ui.render.terminal.page import COLOURS, Page
from whyso.ui.render.terminal.precedents import print_precedents


def print_answer(page: Page, versions: Iterable[Answer], *, advise: bool = False) -> Answer:
    """Prints an answer as its versions arrive, and returns the last.

    The first version holds the trained reader's quotes, which are shown at once. Later ones bring a
    chat model's reading, and the analysis. With `advise`, an unsure answer points to such a model.
    """
    before: Answer | None = None
    for answer in versions:
        if before is None:
            _print_recorded(page, answer, advise)
        elif answer.read_by and not before.read_by:
            _print_reread(page, answer, before)
        if answer.analysis:
            print_analysis(page, answer.analysis, answer)
        before = answer
    if answer.model_use.calls:
        page.line((wording.model_use(answer.model_use), "dim"))
    return answer


def _print_outline(page: Page, shown: Outline) -> None:
    for heading, items in shown.sections.items():
        page.section(wording.HEADINGS[heading], COLOURS.get(heading, ""))
        for item in items:
            _print_item(page, item)
    if shown.written:
        page.section(wording.IN_SHORT)
        page.row((shown.written, "italic"), (f"  {wording.BY_A_MODEL}", "dim"))
    if shown.partial:
        page.line((wording.PARTIAL, COLOURS["possibly"]))
    if shown.level == "unsure":
        page.line((wording.UNSURE, COLOURS["possibly"]))


def _print_reread(page: Page, answer: Answer, before: Answer) -> None:
    shown, first = outline(answer), outline(before)
    page.line()
    page.line((wording.read_by(answer), "bold"))
    is_same = (shown.sections, answer.corrections) == (first.sections, before.corrections)
    if shown.level == first.level == "sure" and is_same:
        page.line(wording.SAME_QUOTES)
        _print_outline(page, replace(shown, sections={}))
    else:
        _print_recorded(page, answer, advise=False)


def _print_recorded(page: Page, answer: Answer, advise: bool) -> None:
    print_corrections(page, answer)
    if answer.precedents:
        print_precedents(page, answer.precedents)
        print_similar(page, answer)
        page.links()
        return
    shown = outline(answer)
    if line := verdict(answer, shown):
        page.line((line, "bold"))
    _print_outline(page, shown)
    print_people(page, answer)
    if advise and shown.level == "unsure":
        page.line((wording.ADVICE, "dim"))
    print_similar(page, answer)
    page.links()
    if shown.more:
        hint = f"More: whyso show {shlex.quote(wording.name_to_show(shown.more, answer.searched))}"
    else:
        hint = "" if answer.searched.keywords else "To look for exact words: whyso search WORDS"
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
            page.words(item, "dim")
