"""The tabs that browse the store, and the pane that shows a thread."""

from collections.abc import Iterator
from typing import NamedTuple

from whyso.records import Explanation, History, Precedents, Strategy, Thread
from whyso.ui.chat.jobs import Job, Progress
from whyso.ui.chat.visits import Parts, Visit, progress_html, watching
from whyso.ui.render.html.analysis import analysis_html
from whyso.ui.render.html.pane import pane_html
from whyso.ui.render.html.precedents import precedents_html
from whyso.ui.render.html.tags import Html, tag
from whyso.ui.render.html.threads import Shelf, decisions_html, history_html

_DECISIONS_A_PAGE = 10


class _Opened(NamedTuple):
    quote: str  # the id of the sentence to single out
    question: str  # that a correction made in the pane is about


def search_decisions(visit: Visit, words: str = "", offset: int = 0) -> Parts:
    def work(_: Job) -> Iterator[object]:
        total = visit.whyso.count_decisions(words)
        shelf = Shelf(words, max(0, min(offset, total - 1)), _DECISIONS_A_PAGE, total)
        yield shelf
        # One at a time, since a decision that is not kept yet takes a second to read.
        for place in shelf.places:
            yield from visit.whyso.decisions(words, limit=1, offset=place)

    visit.restart("decisions", Job("Reading the decisions"), work)
    return decisions(visit)


def decisions(visit: Visit) -> Parts:
    job = visit.progress_in("decisions")
    shelf = job.last(Shelf)
    return _view("decisions", job, decisions_html(shelf, job.each(Thread)) if shelf else Html())


def search_history(visit: Visit, topic: str) -> Parts:
    visit.restart("history", Job("Reading the threads"), lambda _: [visit.whyso.history(topic)])
    return history(visit)


def history(visit: Visit) -> Parts:
    job = visit.progress_in("history")
    found = job.last(History)
    return _view("history", job, history_html(found) if found else Html(), found)


def search_precedents(visit: Visit, idea: str) -> Parts:
    visit.restart("precedents", Job("Reading the threads"), lambda _: [visit.whyso.tried(idea)])
    return precedents(visit)


def precedents(visit: Visit) -> Parts:
    job = visit.progress_in("precedents")
    found = job.last(Precedents)
    return _view("precedents", job, precedents_html(found) if found else Html(), found)


def explain(
    visit: Visit, problem: str, decision: str, strategy: Strategy = "agents", web: bool = False
) -> Parts:
    def work(job: Job) -> Iterator[object]:
        return visit.whyso.stream_explanation(
            problem, decision, strategy, web=web, cancelled=job.cancelled
        )

    visit.restart("explanation", Job("Thinking"), work)
    return explanation(visit)


def explanation(visit: Visit) -> Parts:
    job = visit.progress_in("explanation")
    found = job.last(Explanation)
    return _view("explanation", job, analysis_html(found.analysis) if found else Html(), found)


def open_thread(visit: Visit, thread: str, quote: str = "", question: str = "") -> Parts:
    def work(_: Job) -> Iterator[object]:
        yield _Opened(quote, question)
        yield visit.whyso.thread(thread)  # It can be read while it is mined.
        yield visit.whyso.show(thread)

    visit.restart("pane", Job("Finding its decision"), work)
    return pane(visit)


def pane(visit: Visit) -> Parts:
    job = visit.progress_in("pane")
    quote, question = job.last(_Opened) or ("", "")
    content = pane_html(job.last(Thread), quote, progress_html(job))
    attributes = {"aria_label": "Thread", "data_question": question, **watching([job])}
    return [tag("dialog.drawer", content, id="pane", **attributes)]


def _view(
    name: str, job: Progress, content: Html, found: History | Precedents | Explanation | None = None
) -> Parts:
    progress = progress_html(job, found.warnings if found else ())
    return [tag("div", progress, content, id=name, **watching([job]))]
