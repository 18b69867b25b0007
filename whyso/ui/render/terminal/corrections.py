"""People's corrections, and whom to ask, as terminal text."""

from collections.abc import Iterable

from whyso.records import Answer, Correction, Quote, alias_of
from whyso.ui.render import wording
from whyso.ui.render.correction_outline import (
    MAY_KNOW,
    Told,
    how_to_write_down,
    told,
    told_as_similar,
)
from whyso.ui.render.terminal.page import Page


def print_corrections(page: Page, answer: Answer) -> None:
    for correction in answer.corrections:
        _print_told(page, told(correction, answer))


def print_similar(page: Page, answer: Answer) -> None:
    for correction in answer.similar_corrections:
        _print_told(page, told_as_similar(correction))


def print_people(page: Page, answer: Answer) -> None:
    if answer.people:
        page.section(MAY_KNOW)
    for person in answer.people:
        page.row(person.name, (f"  wrote in {alias_of(person.thread.key)}", "dim"))
    if advice := how_to_write_down(answer):
        page.line((advice, "dim"))


def print_correction(page: Page, correction: Correction) -> None:
    page.line((correction.id, "bold cyan"), "  ", (correction.question, "bold"))
    _print_told(page, told(correction))
    page.links()


def print_sentences(page: Page, quotes: Iterable[Quote]) -> None:
    """Each with its id in the margin, under a line for each post."""
    post = None
    for quote in quotes:
        if quote.post != post:
            page.line((wording.byline(quote), "dim"))
        post = quote.post
        page.section(quote.id, "cyan")
        page.row(quote.text)


def _print_told(page: Page, shown: Told) -> None:
    page.section(shown.heading, "magenta")
    page.row(shown.by)
    if shown.quote:
        page.quote(shown.quote, indent=2)
    for lead, thread in shown.threads:
        if isinstance(thread, str):
            page.row((lead, "dim"), thread, indent=2)
        else:
            page.thread(thread, (lead, "dim"), indent=2, linked=not shown.quote)
    if shown.note:
        page.row(("Their note: ", "dim"), (shown.note, "italic"), indent=2)
    for remark in shown.remarks:
        page.row((remark, "dim"), indent=2)
