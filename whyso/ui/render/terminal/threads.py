"""A decision, a thread, a history and the matches of a search, as terminal text."""

import shlex

from whyso.records import History, Matches, Quote, Thread, alias_of
from whyso.ui.render import wording
from whyso.ui.render.decision_outline import Line, change_lines, decision_sections, verdict
from whyso.ui.render.terminal.page import COLOURS, Page, outcome_label, stance_label, title
from whyso.ui.render.wording import counted


def print_decision(page: Page, thread: Thread) -> None:
    page.heading(thread)
    if said := verdict(thread):
        page.line((said, "bold"))
    for section in decision_sections(thread):
        page.section(section.heading, COLOURS.get(section.style, ""))
        for line in section.lines:
            print_line(page, line)
    page.links()
    if thread.solutions:
        page.line(f"Every option: whyso show {shlex.quote(alias_of(thread.key))} --all")


def print_thread(page: Page, thread: Thread) -> None:
    """The miner's whole tree."""
    page.heading(thread)
    page.section(wording.PROBLEM)
    for quote in thread.problem:
        page.quote(quote)
    for number, solution in enumerate(thread.solutions, 1):
        page.line()
        page.section(f"Option {number}")
        page.row(outcome_label(solution), (f"  {solution.id}", "dim"))
        for quote in solution.quotes:
            page.quote(quote)
        for argument in solution.arguments:
            for quote in argument.quotes:
                page.quote(quote, stance_label(argument.stance), indent=2)
        for quote in solution.outcome_quotes:
            page.quote(quote, ("outcome: ", "bold"), indent=2)
    if not thread.solutions:
        page.line(wording.NO_OPTIONS)
    page.links()


def print_history(page: Page, history: History) -> None:
    if not history.changes:
        page.line((wording.NOT_RECORDED, "bold"))
    for change in history.changes:
        page.section(wording.day(change.date))
        page.row(*title(change.thread))
        for line in change_lines(change):
            print_line(page, line)
    page.links()
    page.line(wording.searched(history.searched))


def print_matches(page: Page, found: Matches) -> None:
    for match in found.matches:
        page.line(*title(match.thread))
        if match.quote:
            page.line(f'  "{match.quote.text}" ', (wording.byline(match.quote), "dim"))
        page.link("  ", match.quote.url if match.quote else match.thread.url)
    shown = f", {len(found.matches)} shown" if found.total > len(found.matches) else ""
    page.line(
        f"Found in {counted(found.total, 'thread')}{shown}. ", wording.searched(found.searched)
    )


def print_line(page: Page, line: Line, indent: int = 0) -> None:
    lead = (f"{line.lead}: " if line.lead else "", COLOURS.get(line.style, ""))
    match line.content:
        case Quote():
            page.quote(line.content, lead, indent=indent + 2 * line.beneath)
        case Thread():
            page.thread(line.content, lead, indent=indent)
        case str():
            page.words(line.content, indent=indent)
