"""The Ask tab: a visitor's conversations, and the link to an answer."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import replace

from whyso.errors import WhysoError
from whyso.records import Answer, Notice, SavedAnswer
from whyso.ui.chat.forms import QUICK, source_choice
from whyso.ui.chat.jobs import Job, Progress
from whyso.ui.chat.visits import Parts, Visit, progress_html, toast, watching
from whyso.ui.render.html.conversations import conversations_html, linked_html, turn_html
from whyso.ui.render.html.progress import warnings_html
from whyso.ui.render.html.store import welcome_html
from whyso.ui.render.html.tags import Html, tag
from whyso.ui.render.markdown.answer import answer_markdown

_READING = "Reading the threads"
_NOT_YOURS = Notice(
    code="no_conversation",
    text="You have no such conversation. To show someone an answer, send them its own link.",
)


def arrive(visit: Visit, linked: str = "") -> Parts:
    """What the page's address names: a link's answer, a conversation, or neither."""
    shown = [_linked(visit, linked), _conversations(visit)] if linked else transcript(visit)
    return [*shown, source_choice(visit.whyso.status())]


def open_conversation(visit: Visit, name: str = "") -> Parts:
    """With no name, a new one."""
    return transcript(replace(visit, conversation=name))


def delete_conversation(visit: Visit, name: str) -> Parts:
    visit.site.jobs.clear(visit.visitor, _place(name))
    visit.whyso.conversations.delete(visit.visitor, name)
    return open_conversation(visit) if name == visit.conversation else [_conversations(visit)]


def ask(
    visit: Visit, question: str, depth: str = QUICK, web: bool = False, source: str = ""
) -> Parts:
    if not question.strip():
        return []
    # The library would take a path or an address for a source too.
    if source and source not in {each.name for each in visit.whyso.status().source_list}:
        raise WhysoError(f"{source} is not in the store")
    visit = replace(visit, conversation=visit.conversation or uuid.uuid4().hex)
    earlier = visit.jobs_at(_place(visit.conversation))

    def work(job: Job) -> Iterator[object]:
        for each in earlier:  # This question may follow on from theirs.
            each.has_news.wait()
        if not job.cancelled.is_set():
            yield from visit.whyso.stream(
                question,
                quick=depth == QUICK,
                early=True,
                web=web,
                source=source or None,
                conversation=visit.conversation,
                visitor=visit.visitor,
                cancelled=job.cancelled,
            )

    visit.start(_place(visit.conversation), Job(_READING, question), work)
    return transcript(visit)


def copy_markdown(visit: Visit, answer: str) -> Parts:
    markdown = answer_markdown(visit.whyso.conversations.answer(answer).answer)
    return [toast("Copied as Markdown.", data_copy=json.dumps(markdown))]


def transcript(visit: Visit) -> Parts:
    """The saved answers, with what the jobs add: their steps, and what could not be saved."""
    jobs = [job.progress for job in visit.jobs_at(_place(visit.conversation))]
    saved = visit.whyso.conversations.open(visit.visitor, visit.conversation)
    if not jobs and not saved:
        return [_welcome(visit), _conversations(visit)]
    by_answer = {_saved_as(job) or job.id: job for job in jobs}
    turns = [(each.date, _turn(visit, each, by_answer.pop(each.id, None))) for each in saved]
    turns += [(job.began, _turn(visit, None, job)) for job in by_answer.values()]
    turns.sort(key=lambda turn: turn[0])
    attributes = {"data_conversation": visit.conversation, **watching(jobs)}
    shown = tag("div", (html for _, html in turns), id="transcript", **attributes)
    return [shown, _conversations(visit)]


def _welcome(visit: Visit) -> Html:
    status = visit.whyso.status()
    found = visit.site.suggester.progress(status)
    notices = [_NOT_YOURS] if visit.conversation else []
    notices += found.each(Notice)  # such as a model that could not be downloaded
    greeting = welcome_html(status, found.each(str), found.doing)
    return tag("div", warnings_html(notices), greeting, id="transcript", **watching([found]))


def _turn(visit: Visit, saved: SavedAnswer | None, job: Progress | None) -> Html:
    answer = saved.answer if saved else job.last(Answer) if job else None
    warnings = answer.warnings if answer else ()
    if job and answer and job.doing == _READING:
        job = job._replace(doing="The agents are working")
    progress = progress_html(job, warnings) if job else warnings_html(warnings)
    question = answer.question if answer else job.title if job else ""
    advise = not visit.whyso.has_capable_model
    return turn_html(question, answer, saved, progress, advise=advise)


def _linked(visit: Visit, id: str) -> Html:
    try:
        saved = visit.whyso.conversations.answer(id)
    except WhysoError as error:
        shown = warnings_html([Notice(code="failed", text=f"This link does not open: {error}.")])
    else:
        shown = tag("div", linked_html(saved), _turn(visit, saved, None))
    return tag("div", shown, id="transcript", data_linked=id)


def _conversations(visit: Visit) -> Html:
    return conversations_html(visit.whyso.conversations.listed(visit.visitor), visit.conversation)


def _saved_as(job: Progress) -> str | None:
    return next((answer.saved_as for answer in job.each(Answer) if answer.saved_as), None)


def _place(conversation: str) -> str:
    return f"conversation {conversation}"
