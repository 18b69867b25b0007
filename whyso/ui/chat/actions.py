"""The one function that the page's script calls. A request names an action and its arguments."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError, create_model

from whyso.errors import WhysoError
from whyso.text.words import well_formed
from whyso.ui.chat import asking, browsing, correcting, sources
from whyso.ui.chat.guards import visitor_of
from whyso.ui.chat.jobs import THIS_RUN
from whyso.ui.chat.visits import Parts, Site, Visit, toast

_MISUNDERSTOOD = "The server did not understand that. Reload the page."
_RESTARTED = "The server was restarted, which ended the work that was under way."
_LONGEST_NAME = 64  # of a tab or a conversation
# By its id, what draws each part of the page that a job may change.
_VIEWS: dict[str, Callable[[Visit], Parts]] = {
    "transcript": asking.transcript,
    "decisions": browsing.decisions,
    "history": browsing.history,
    "precedents": browsing.precedents,
    "explanation": browsing.explanation,
    "pane": browsing.pane,
    "sources": sources.sources,
}


def watch(visit: Visit, view: str, seen: str) -> Parts:
    """A part again, unless each job that it shows is known and has not changed."""
    jobs = [*visit.site.jobs.of(visit.visitor), visit.site.suggester.job]
    if view not in _VIEWS or {job.progress.edition for job in jobs}.issuperset(seen.split()):
        return []
    return _VIEWS[view](visit) + ([] if seen.startswith(THIS_RUN) else [toast(_RESTARTED)])


def stop(visit: Visit, job: str) -> Parts:
    for each in visit.site.jobs.of(visit.visitor):
        if each.progress.id == job:
            each.stop()
    return []


_ACTIONS: list[Callable[..., Parts]] = [
    *(watch, stop),
    *(asking.arrive, asking.ask, asking.copy_markdown),
    *(asking.open_conversation, asking.delete_conversation),
    *(browsing.search_decisions, browsing.search_history, browsing.search_precedents),
    *(browsing.explain, browsing.open_thread),
    *(correcting.begin_correction, correcting.correct),
    *(correcting.list_corrections, correcting.undo_correction),
    *(sources.sources, sources.add, sources.sync, sources.remove),
]
_BY_NAME = {action.__name__: action for action in _ACTIONS}


def perform(site: Site, cookies: Mapping[str, str], request: dict[str, Any]) -> dict[str, Any]:
    """Gives `parts` or a `failure`. It returns soon, since whatever is slow runs as a job."""
    given = {name: well_formed(v) if isinstance(v, str) else v for name, v in request.items()}
    tab, conversation = (str(given.get(n, ""))[:_LONGEST_NAME] for n in ("tab", "conversation"))
    if not (action := _BY_NAME.get(str(given.get("action")))):
        return {"failure": _MISUNDERSTOOD}
    try:
        arguments = dict(_arguments_of(action).model_validate(given))
    except ValidationError:
        return {"failure": _MISUNDERSTOOD}
    try:
        return {"parts": action(Visit(site, visitor_of(cookies), tab, conversation), **arguments)}
    except (WhysoError, OSError) as error:
        return {"failure": f"Failed: {error}"}


@cache
def _arguments_of(action: Callable[..., Parts]) -> type[BaseModel]:
    """Those after the Visit. A request's other fields are ignored."""
    _, *parameters = inspect.signature(action).parameters.values()
    fields: dict[str, Any] = {
        p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
    }
    return create_model(action.__name__, **fields)
