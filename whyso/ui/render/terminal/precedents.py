"""Precedents as terminal text."""

import shlex

from whyso.records import Fate, Precedents, alias_of
from whyso.ui.render import wording
from whyso.ui.render.precedent_outline import EXCEPTION, RULE, told, verdict
from whyso.ui.render.terminal.page import Page
from whyso.ui.render.terminal.threads import print_line

_COLOURS: dict[Fate, str] = {"open": "yellow", "done": "green", "refused": "red"}


def print_precedents(page: Page, found: Precedents) -> None:
    page.line((verdict(found), "bold"))
    for attempt in found.attempts:
        heading, thread, lines = told(attempt)
        page.section(heading, _COLOURS.get(attempt.fate, ""))
        page.thread(thread, linked=not attempt.quote)
        for line in lines:
            print_line(page, line, indent=2)
    page.section(wording.HEADINGS["nearest"])
    for thread in found.nearest:
        page.thread(thread)
    for rule in found.rules:
        for label, quotes in ((RULE, rule.quotes), (EXCEPTION, rule.exceptions)):
            page.section(label if quotes else "")
            for quote in quotes:
                page.quote(quote, where=alias_of(quote.thread))
    page.links()
    if found.attempts:
        name = wording.name_to_show(found.attempts[0].thread, found.searched)
        hint = f"More: whyso show {shlex.quote(name)}"
    else:
        hint = "To look for exact words: whyso search WORDS"
    page.line(wording.searched(found.searched), "  ", hint)
