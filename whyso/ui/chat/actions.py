"""What the page's controls do: call the library, and yield the HTML of what it says."""

import shutil
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from whyso.api import Whyso
from whyso.errors import SourceError
from whyso.records import Added, Answer, Explanation, History, Notice, Step, Strategy, Thread
from whyso.retrieval.store.folder import UPLOADS
from whyso.ui.chat.watching import Doing, watched
from whyso.ui.render.html.analysis import analysis_html
from whyso.ui.render.html.answer import answer_html
from whyso.ui.render.html.progress import steps_html, warnings_html
from whyso.ui.render.html.store import added_html, welcome_html
from whyso.ui.render.html.tags import Html, tag
from whyso.ui.render.html.threads import (
    history_html,
    thread_html,
    unopened_thread_html,
)


@dataclass
class Visit:
    """One browser tab's conversation."""

    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    turns: list[Html] = field(default_factory=list)
    stop: threading.Event = field(default_factory=threading.Event)

    def restart(self) -> threading.Event:
        """Stops what is running, and gives the signal that will stop what comes next."""
        self.stop.set()
        self.stop = threading.Event()
        return self.stop


class Actions:
    def __init__(self, whyso: Whyso) -> None:
        self.whyso = whyso

    def transcript(self, visit: Visit) -> Html:
        if visit.turns:
            return tag("div", visit.turns)
        return welcome_html(self.whyso.status(), self.whyso.suggestions())

    def ask(self, visit: Visit, question: str, quick: bool, web: bool) -> Iterator[Html]:
        if not question.strip():
            yield self.transcript(visit)
            return
        stop, place = visit.restart(), len(visit.turns)
        visit.turns.append(Html())
        turns = visit.turns
        for body in _shown(
            lambda: self.whyso.stream(
                question, quick=quick, early=True, web=web, conversation=visit.id, cancelled=stop
            ),
            "Searching",
            stop,
            advise=not self.whyso.has_capable_model,
        ):
            turns[place] = tag("section.turn", tag("p.question", question), body)
            yield self.transcript(visit)

    def clear(self, visit: Visit) -> Html:
        visit.restart()
        visit.turns = []
        self.whyso.forget(visit.id)
        return self.transcript(visit)

    def explain(
        self, visit: Visit, problem: str, decision: str, strategy: Strategy, web: bool
    ) -> Iterator[Html]:
        stop = visit.restart()
        yield from _shown(
            lambda: self.whyso.stream_explanation(
                problem, decision, strategy, web=web, cancelled=stop
            ),
            "Thinking",
            stop,
        )

    def history(self, topic: str) -> Iterator[Html]:
        yield from _shown(lambda: [self.whyso.history(topic)], "Reading the threads")

    def open_thread(self, key: str, quote: str) -> Html:
        events = watched(lambda: [self.whyso.show(key)])
        last = [event for event in events if not isinstance(event, Doing)][-1]
        if isinstance(last, Thread):
            return thread_html(last, quote)
        return unopened_thread_html(last)

    def add(self, url: str, uploads: list[str] | None) -> Iterator[Html]:
        def work() -> Iterator[Added]:
            if not url.strip() and not uploads:
                raise SourceError("paste a URL or choose a file")
            if url.strip():
                # Anything else would be read as a path on the server.
                if not url.strip().startswith(("https://", "http://")):
                    raise SourceError("a URL begins with https://; to add a file, upload it")
                yield self.whyso.add(url.strip())
            for upload in map(Path, uploads or ()):
                # It is moved, so that Gradio keeps no copy that would outlive its removal.
                # Gradio names its folder for the file's content.
                kept = self.whyso.settings.home / UPLOADS / upload.parent.name[:16] / upload.name
                kept.parent.mkdir(parents=True, exist_ok=True)
                try:
                    yield self.whyso.add(Path(shutil.move(upload, kept)))
                finally:
                    # An upload that did not become a source could never be removed.
                    sources = self.whyso.status().source_list
                    if all(source.location != str(kept.resolve()) for source in sources):
                        kept.unlink(missing_ok=True)

        yield from _shown(work, "Reading")


def _shown(
    work: Callable[[], Iterable[object]],
    doing: str,
    stop: threading.Event | None = None,
    *,
    advise: bool = False,
) -> Iterator[Html]:
    """The page's view of some work, drawn again after each of its events."""
    result, analysis = Html(), Html()
    steps: list[Step] = []
    notices: list[Notice] = []

    def drawn(doing: str | None) -> Html:
        warnings = warnings_html(dict.fromkeys(notices))
        return tag("div", result, steps_html(steps, doing), analysis, warnings)

    yield drawn(doing)
    for event in watched(work, stop):
        match event:
            case Doing():
                doing = event.text
            case Step():
                steps.append(event)
                doing = "The agents are working"
            case Notice():
                notices.append(event)
            case Answer():
                result, doing = answer_html(event, advise=advise), "The agents are starting"
                if event.analysis:
                    analysis = analysis_html(event.analysis, event)
            case Explanation():
                analysis = analysis_html(event.analysis)
            case History():
                result = history_html(event)
            case Added():
                result = tag("div", result, added_html(event))
        if isinstance(event, Answer | Explanation | History | Added):
            notices += event.warnings
        yield drawn(doing)
    yield drawn(None)
