"""The one object that the command line, the chat page and the evaluations use.

The parts that need heavy libraries are imported and built when they are first used, at the end of
this file, so that `status` and `search` start at once. keeper.py has what fills the store.
"""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whyso.agents.standing import matches_with_standing
from whyso.errors import NoModelSet, WhysoError
from whyso.keeper import Keeper
from whyso.lazy import LOADING, built_once
from whyso.records import (
    Answer,
    Blame,
    Decision,
    DiffReview,
    Explanation,
    History,
    Matches,
    Notice,
    Overview,
    Precedents,
    Review,
    Step,
    Strategy,
    Thread,
)
from whyso.retrieval.keywords import exact_matches
from whyso.retrieval.scope import Scope, scope_of
from whyso.retrieval.stored_projects import project_scope
from whyso.settings import LONGEST_QUESTION, expand_home
from whyso.text.words import well_formed, words
from whyso.views.adr import decision_in, decision_log
from whyso.views.blame import Blamer
from whyso.views.decisions import argued_threads
from whyso.views.diff_review import review_diff
from whyso.views.history import history_of
from whyso.views.main_decision.decider import Decider
from whyso.views.review import review_of
from whyso.views.suggestions import suggested_questions

if TYPE_CHECKING:
    from whyso.agents.before_import import BeforeImport
    from whyso.agents.extractor import Extractor
    from whyso.agents.graph import Graph
    from whyso.agents.tools import RecordTools


class Whyso(Keeper):
    """A store, and the models that answer from it. Several threads may use it at once."""

    def ask(
        self,
        question: str,
        *,
        quick: bool | None = None,
        early: bool = False,
        web: bool | None = None,
        source: str | None = None,
        since: str | None = None,
        before: str | None = None,
    ) -> Answer:
        """The last Answer that `stream` gives."""
        events = self.stream(
            question, quick=quick, early=early, web=web, source=source, since=since, before=before
        )
        return [event for event in events if isinstance(event, Answer)][-1]

    def stream(
        self,
        question: str,
        *,
        quick: bool | None = None,
        early: bool = False,
        options: bool = True,
        web: bool | None = None,
        source: str | None = None,
        since: str | None = None,
        before: str | None = None,
        conversation: str | None = None,
        visitor: str | None = None,
        cancelled: threading.Event | None = None,
    ) -> Iterator[Answer | Step]:
        """The recorded Answer at once; then the agents' Steps, and the Answer with its analysis.

        With `early`, the first Answer comes before its thread is mined, so it has no `decision` or
        `options`; a quick one is then mined only for a follow-up about the options. Without
        `options`, the thread is mined only if the analysis needs that. Questions with the same
        `conversation` may follow on from each other, and with a `visitor` they are saved. `source`
        narrows the search to one source, and `since` and `before` to the threads opened then. If
        it is the URL of a project that is not in the store, its tracker's own search is asked.
        """
        quick = self.settings.quick if quick is None else quick
        if self.settings.check:
            self._require_model("--check")
        if self.settings.base_url and not quick:
            self._require_model("--base-url")
        if not quick:
            self._mining.require_model()
        asker = (cancelled or threading.Event(), conversation, visitor)
        web = self.settings.web if web is None else web
        chosen: dict[str, Any] = {"quick": quick, "early": early, "options": options, "web": web}
        if source and self._on_demand.must_search(source):
            question = _on_one_line(question)
            return self._before_import.answer(source, (since, before), question, *asker, **chosen)
        question, unfetched = self._prepared(question)
        scope = self._scope(source, since, before)
        return self._graph.answer(question, *asker, unfetched, scope=scope, **chosen)

    def read(self, question: str) -> Answer:
        """The recorded Answer of the best reader that is set. Nothing is mined or analysed."""
        question, unfetched = self._prepared(question)
        answer = self._graph.read(question)
        return answer.model_copy(update={"warnings": (*unfetched, *answer.warnings)})

    @property
    def has_model(self) -> bool:
        """Whether a chat model writes the analysis. With none, the agents only quote."""
        return self._chat_model.is_set

    @property
    def has_capable_model(self) -> bool:
        """Whether a chat model reads the threads after the trained reader, unless `quick`."""
        return self._chat_model.is_capable

    def tools(self, source: str | None = None, key: str | None = None) -> "RecordTools":
        """Tools with which a model of your own can search, read and cite the store.

        To reach what `ask` fetched from a tracker's own search, give that URL or a thread's `key`.
        """
        if "_before_import" in vars(self) and (tools := self._before_import.tools(source, key)):
            return tools
        self._require_threads()
        self._embed_after_conversion()
        with LOADING:
            from whyso.agents.tools import RecordTools

        return RecordTools(self._search.narrowed(self._scope(source)), self._mining)

    def forget(self, conversation: str) -> None:
        self._graph.memories.forget(conversation)

    def explain(
        self,
        problem: str,
        decision: str,
        strategy: Strategy = "agents",
        *,
        web: bool | None = None,
        avoid: Sequence[str] = (),
    ) -> Explanation:
        """The rationale for a decision that is in no tracker. No page in `avoid` is read."""
        events = self.stream_explanation(problem, decision, strategy, web=web, avoid=avoid)
        return [event for event in events if isinstance(event, Explanation)][-1]

    def stream_explanation(
        self,
        problem: str,
        decision: str,
        strategy: Strategy = "agents",
        *,
        web: bool | None = None,
        avoid: Sequence[str] = (),
        cancelled: threading.Event | None = None,
    ) -> Iterator[Explanation | Step]:
        """The agents' Steps, then the Explanation."""
        problem, decision = _checked(problem, "problem"), _checked(decision, "decision")
        if not words(problem) or not words(decision):
            raise WhysoError("give both the problem and the decision")
        if strategy != "agents":
            self._require_model(f"the strategy {strategy}")
        if self.settings.base_url:
            self._require_model("--base-url")
        if not self.has_model:  # The agents will quote from the store.
            self._embed_after_conversion()
        return self._graph.explain(
            problem,
            decision,
            strategy,
            avoid,
            web=self.settings.web if web is None else web,
            cancelled=cancelled or threading.Event(),
        )

    def thread(self, key: str) -> Thread:
        """One thread with its posts, at once: it is not mined."""
        return self._store.thread(self._thread_named(key))

    def show(self, key: str) -> Thread:
        """One thread with its rationale and its decision, found now if need be."""
        return self._decider.as_it_stands(self._thread_named(key))

    def blame(self, place: str) -> Blame:
        """Why the lines at `FILE`, `FILE:LINE` or `FILE:LINE-LINE` are as they are."""
        self._embed_after_conversion()
        return self._blamer.blame(place)

    def review_diff(self, diff: str | None = None, folder: str | Path = ".") -> DiffReview:
        """The recorded decisions behind the lines that a unified diff alters or removes.

        `folder` is in the clone. Without a `diff`, the change is its working tree against HEAD.
        """
        self._embed_after_conversion()
        return review_diff(self._blamer, expand_home(str(folder)), diff)

    def adr(self, key: str, solution: str | None = None) -> Decision:
        """A thread's main decision, or the Solution of that id, with its rivals."""
        id = self._thread_named(key)
        return decision_in(self._decider, self._search.embedder, id, solution)

    def decision_log(self, limit: int = 50) -> list[Decision]:
        """The project's most discussed decisions, the oldest first."""
        self._require_threads()
        return decision_log(self._decider, limit, self._reporter)

    def review(self, key: str) -> Review:
        """A pull request's design concerns, and the earlier threads on its matter."""
        self._embed_after_conversion()
        return review_of(self._search, self._decider, self._rulebook, self._thread_named(key))

    def search(
        self,
        text: str,
        limit: int = 20,
        *,
        source: str | None = None,
        since: str | None = None,
        before: str | None = None,
    ) -> Matches:
        """The threads that hold these exact words."""
        text = _checked(text, "text to search for")
        self._require_threads()
        found = exact_matches(self._store, text, limit, self._scope(source, since, before))
        return matches_with_standing(self._store, found)

    def history(
        self,
        topic: str,
        *,
        source: str | None = None,
        since: str | None = None,
        before: str | None = None,
    ) -> History:
        if not words(topic := _checked(topic, "topic")):
            raise WhysoError("give a topic, in words or as a thread's key")
        self._require_threads()
        self._embed_after_conversion()
        search = self._search.narrowed(self._scope(source, since, before))
        return history_of(search, self._decider, topic)

    def tried(
        self,
        idea: str,
        *,
        source: str | None = None,
        since: str | None = None,
        before: str | None = None,
    ) -> Precedents:
        """The earlier requests and attempts for a sentence, a draft, or a thread's key or link."""
        idea = _checked(idea, "idea").strip()
        self._on_demand.fetch_if_new(idea)
        self._require_threads()
        self._embed_after_conversion()
        with LOADING:
            from whyso.agents.precedents.finder import precedents_of

        search = self._search.narrowed(self._scope(source, since, before))
        return self._rulebook.raised_in(search, precedents_of(search, idea))

    def overview(
        self,
        *,
        source: str | None = None,
        since: str | None = None,
        limit: int = 12,
        rules: int | None = 20,
    ) -> Overview:
        """The standing rules and the main decisions; or, `since` a date, what has happened."""
        self._require_threads()
        self._embed_after_conversion()
        with LOADING:
            from whyso.views.overview import overview_of

        search = self._search.narrowed(self._scope(source))
        return overview_of(
            search, self._decider, self._rulebook, self._reporter, since, limit, rules
        )

    def decisions(self, words: str = "", limit: int = 20, offset: int = 0) -> list[Thread]:
        """Threads mined so far in which an option was argued, each with its decision."""
        ids = argued_threads(self._store, self._mining, _checked(words, "text to search for"))
        return [self._decider.as_it_stands(id) for id in ids[offset : offset + limit]]

    def count_decisions(self, words: str = "") -> int:
        return len(argued_threads(self._store, self._mining, _checked(words, "text to search for")))

    def suggestions(self, limit: int = 4) -> list[str]:
        """Questions that the trained reader answers surely. It tries a dozen or so to find them."""
        return list(self.stream_suggestions(limit))

    def stream_suggestions(self, limit: int = 4) -> Iterator[str]:
        return suggested_questions(self._extractor, limit) if self._store.ids() else iter(())

    def _prepared(self, question: str) -> tuple[str, Sequence[Notice]]:
        """The question on one line, and a warning for each of its links that cannot be fetched."""
        question = _on_one_line(question)
        unfetched = self._on_demand.fetch_links(question)
        self._require_threads()
        self._embed_after_conversion()
        return question, unfetched

    def _scope(
        self, source: str | None, since: str | None = None, before: str | None = None
    ) -> Scope | None:
        if (
            source
            and "://" in source
            and (scope := project_scope(self._store, source, since, before))
        ):
            return scope
        name = None if source is None else self._source_named(source).name
        return scope_of(self._store, name, since, before)

    def _thread_named(self, key: str) -> int:
        self._on_demand.fetch_if_new(key)
        self._require_threads()
        return self._store.find_one(key)

    def _require_model(self, what: str) -> None:
        if not self.has_model:
            raise NoModelSet(what)

    @built_once
    def _decider(self) -> Decider:
        return Decider(self._store, self._mining, lambda: self._extractor)

    @built_once
    def _blamer(self) -> Blamer:
        return Blamer(self._store, self._decider, lambda: self._extractor)

    @built_once
    def _extractor(self) -> "Extractor":
        from whyso.agents.extractor import Extractor
        from whyso.reader.trained import TrainedReader

        reader = TrainedReader(self._search.embedder, self.settings.cache, self._reporter)
        return Extractor(self._search, reader, self._mining)

    @built_once
    def _graph(self) -> "Graph":
        from whyso.agents.graph import Graph
        from whyso.agents.run import Kit

        kit = Kit(self.settings, self._extractor, self._rulebook, self._reporter, self._chat_model)
        return Graph(kit)

    @built_once
    def _before_import(self) -> "BeforeImport":
        from whyso.agents.before_import import BeforeImport

        return BeforeImport(self._graph.kit, self._reporter)


def _on_one_line(question: str) -> str:
    if not (question := " ".join(_checked(question, "question").split())):
        raise WhysoError("the question is empty")
    return question


def _checked(text: str, what: str) -> str:
    """What the user typed, if it is not too long, in a form that SQLite and the models accept."""
    if len(text) > LONGEST_QUESTION:
        raise WhysoError(f"the {what} has over {LONGEST_QUESTION:,} characters; shorten it")
    return well_formed(text)
