"""An Answer as terminal text."""

import shlex
from collections.abc import Iterable, Set

from whyso.records import (
    Answer,
    Solution,
)
from whyso.ui.render import wording
from whyso.ui.render.outline import Answered, NotRecorded, Related, outline, surest_arguments
from whyso.ui.render.terminal.analysis import print_analysis
from whyso.ui.render.terminal.page import Page, outcome_label, stance_label, title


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


def print_reasons_and_options(page: Page, shown: Answered) -> None:
    page.heading(shown.thread)
    page.section(wording.WHY)
    for reason in shown.reasons:
        where = wording.short_key(reason.quote.thread, shown.thread) if reason.elsewhere else ""
        page.quote(reason.quote, where=where)
    if shown.decision:
        page.section("Decision" if shown.decision.outcome == "adopted" else "Option")
        print_option(page, shown.decision, shown.quoted)
    page.section(wording.OTHER_OPTIONS if shown.decision else wording.OPTIONS)
    for option in shown.others:
        print_option(page, option, shown.quoted)


def print_option(page: Page, option: Solution, quoted: Set[str] = frozenset()) -> None:
    page.quote(option.quotes[0], outcome_label(option), " ")
    for stance, quote in surest_arguments(option, quoted):
        page.quote(quote, stance_label(stance), indent=2)


def print_related(page: Page, label: str, threads: Iterable[Related]) -> None:
    page.section(label)
    for each in threads:
        page.row(page.number(each.thread.url), *title(each.thread))
        if each.adopted:
            page.quote(each.adopted.quotes[0], outcome_label(each.adopted), " ", indent=2)


def _print_recorded(page: Page, answer: Answer) -> None:
    shown = outline(answer)
    if isinstance(shown, NotRecorded):
        page.line((wording.NOT_RECORDED, "bold"))
        print_related(page, wording.NEAREST, shown.nearest)
        hint = "To look for exact words: whyso search WORDS"
    else:
        print_reasons_and_options(page, shown)
        print_related(page, wording.LATER, shown.later)
        hint = f"More: whyso show {shlex.quote(shown.thread.key)}"
    page.links()
    page.line(wording.searched(answer.searched), "  ", hint)
