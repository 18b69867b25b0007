"""Answers about a project that is not in the store, from what its tracker's own search finds.

The threads go into a temporary store, which lasts as long as the process. In the user's store,
twenty threads that one question picked would pass for the project in every later answer.
"""

import shlex
import threading
import uuid
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from whyso.agents.extractor import Extractor
from whyso.agents.graph import Graph
from whyso.agents.mining import Mining
from whyso.agents.question_kinds import STANDING_ALONE
from whyso.agents.rules.rulebook import Rulebook
from whyso.agents.run import Kit
from whyso.agents.tools import RecordTools
from whyso.errors import SourceError
from whyso.progress import Reporter
from whyso.records import Answer, Notice, Step
from whyso.retrieval.identifying import identify
from whyso.retrieval.scope import Scope, scope_of
from whyso.retrieval.search import Search
from whyso.retrieval.sources.live import Sync
from whyso.retrieval.store import Store
from whyso.retrieval.store.copies import Intake
from whyso.retrieval.stored_projects import project_scope
from whyso.retrieval.tracker_search import search_tracker

_SEARCHES_KEPT = 50
_NOT_SAVED = Notice(code="not_saved", text="This answer is not saved, since its threads are not.")


class _Searched(NamedTuple):
    source: int  # of the temporary store
    scope: Scope
    warnings: tuple[Notice, ...]
    failure: str  # what to say in place of "no answer", if the search was not whole


class BeforeImport:
    def __init__(self, kit: Kit, reporter: Reporter) -> None:
        """`kit` is that of the user's store, whose models are shared."""
        self._own, self._reporter = kit.search.store, reporter
        self._folder = TemporaryDirectory(prefix="whyso-", ignore_cleanup_errors=True)
        self._store = Store(Path(self._folder.name), reporter)
        self._search = Search(self._store, kit.search.embedder)
        self._mining = Mining(self._store, kit.settings, reporter, kit.chat_model)
        extractor = Extractor(self._search, kit.extractor.reader, self._mining)
        rulebook = Rulebook(self._search, kit.settings.cache, reporter)
        self._graph = Graph(Kit(kit.settings, extractor, rulebook, reporter, kit.chat_model))
        self._searches: OrderedDict[int, _Searched] = OrderedDict()
        self._last_source: dict[str, int] = {}  # by URL, and by conversation
        self._lock = threading.Lock()

    def answer(
        self,
        url: str,
        span: tuple[str | None, str | None],
        question: str,
        cancelled: threading.Event,
        conversation: str | None,
        visitor: str | None,
        **chosen: Any,
    ) -> Iterator[Answer | Step]:
        """As `Graph.answer`. A follow-up sends nothing, and is answered from the same threads."""
        conversation = conversation and repr((url, visitor, conversation))
        searched = self._last(conversation or "")
        kind = self._graph.kind_of(question, conversation) if conversation else None
        if not (searched and kind) or kind in STANDING_ALONE:
            searched = self._searched(url, question, span, conversation)
        events: Iterator[Answer | Step]
        if searched.scope.threads:
            events = self._graph.answer(
                question, cancelled, conversation, scope=searched.scope, kind=kind, **chosen
            )
        else:
            self._graph.memories.forget(conversation or "")
            nothing = Answer(
                question=question, status="not_recorded", searched=searched.scope.coverage
            )
            events = iter([nothing])
        return _qualified(events, searched, (_NOT_SAVED,) if visitor else ())

    def tools(self, url: str | None, key: str | None) -> RecordTools | None:
        """For the threads last found at `url`, or for one of any search. The user's store wins."""
        if url and (searched := self._last(url)) and not project_scope(self._own, url):
            return RecordTools(self._search.narrowed(searched.scope), self._mining)
        is_here = key and self._store.find(key) and not self._own.find(key)
        return RecordTools(self._search, self._mining) if is_here else None

    def _last(self, asker: str) -> _Searched | None:
        return self._searches.get(self._last_source.get(asker, 0))

    def _searched(
        self, url: str, question: str, span: tuple[str | None, str | None], conversation: str | None
    ) -> _Searched:
        scope_of(self._store, None, *span)  # A bad date is refused before anything is sent.
        sync = Sync.without_store(self._reporter, is_urgent=True)
        place = identify(url, self._own.sources, sync)
        found, name = search_tracker(place, question, sync), uuid.uuid4().hex
        source = self._store.sources.register(name, name)
        self._store.copies.put(Intake(source, live=True), found.threads)
        self._store.sources.mark_read(source, lacks_comments=False)
        self._search.index.embed_missing(self._reporter)
        scope = scope_of(self._store, name, *span)
        assert scope
        told = {"sources": (place.name,), "keywords": tuple(found.words)}
        scope = replace(scope, coverage=scope.coverage.model_copy(update=told))
        command = shlex.join(["whyso", "add", place.location])
        text = f"The rest of {place.name} was not read. To add it all: {command}"
        warnings = [Notice(code="partly_searched", text=text), *found.notices]
        if failure := found.failure and f"{place.name} was searched only in part: {found.failure}":
            warnings.append(Notice(code="source_failed", text=failure))
        searched = _Searched(source, scope, tuple(warnings), failure)
        self._remember(searched, [url, *filter(None, [conversation])])
        return searched

    def _remember(self, searched: _Searched, askers: list[str]) -> None:
        with self._lock:
            self._searches[searched.source] = searched
            self._last_source |= dict.fromkeys(askers, searched.source)
            if len(self._searches) > _SEARCHES_KEPT:
                oldest, _ = self._searches.popitem(last=False)
                self._last_source = {k: id for k, id in self._last_source.items() if id != oldest}
                self._store.copies.remove_source(oldest)


def _qualified(
    events: Iterator[Answer | Step], searched: _Searched, others: tuple[Notice, ...]
) -> Iterator[Answer | Step]:
    """Each Answer with what it rests on. After a failed search, "no answer" is an error."""
    has_failed = False
    for event in events:
        if isinstance(event, Answer):
            has_failed = bool(searched.failure) and event.status == "not_recorded"
            warnings = (*searched.warnings, *others, *event.warnings)
            told = {"searched": searched.scope.coverage, "warnings": warnings}
            event = event.model_copy(update=told)
        if not has_failed:
            yield event
    if has_failed:
        raise SourceError(f"{searched.failure}; the threads that came do not answer the question")
