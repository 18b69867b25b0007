"""The graph that a question runs through: every node and edge. Each agent has a file of its own.

    find_threads -> extract ---> reread -> mine -> search_web -> identify_aspects
         |     '--> follow_up --'                                       |
       tried                weigh_tradeoff <- review <- analyse <- collect
                                              '--- a branch an aspect ---'

`extract` and `follow_up` give the recorded answer. `reread` gives it again, and runs only with a
capable chat model. The run then ends if nothing is on record. A quick answer ends after `mine`, or
before it if it is wanted early. The nodes after `mine` quote or write, as ways.py chooses. `tried`
answers "has anyone tried X?" with its precedents, and ends the run.

The branches move in step, which lets a local model answer all of them as one batch.
"""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.channels import Topic, UntrackedValue
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, Send
from langsmith import tracing_context

from whyso.agents.branch import Branch, analysis_of
from whyso.agents.brief import Brief, given_brief
from whyso.agents.checking import with_checked_options
from whyso.agents.correcting import (
    corrected_answer,
    with_corrections,
    within,
    without_wrong,
    without_wrong_attempts,
)
from whyso.agents.extractor import Finding
from whyso.agents.follow_ups import SEE_OVERVIEW, FollowUps, Turn
from whyso.agents.memory import Memories
from whyso.agents.mining import noting_use
from whyso.agents.one_prompt import rationale_of
from whyso.agents.precedents.answer import answer_with
from whyso.agents.precedents.finder import precedents_of
from whyso.agents.question_kinds import STANDING_ALONE, WITH_A_SUBJECT, Kind
from whyso.agents.rereading import following, reread
from whyso.agents.rewordings.chat import judged
from whyso.agents.rewordings.matcher import Weighed
from whyso.agents.run import Kit, Run
from whyso.agents.ways import QUOTING, way_for
from whyso.errors import ModelError
from whyso.reader.reading import Reading
from whyso.records import Analysis, Answer, Explanation, Notice, Step, Strategy

AfterReading = Literal["reread", "mine", "__end__"]

_BRANCHES_AT_ONCE = 8


class State(TypedDict, total=False):
    """What the nodes pass on. Only `turn` is kept for the next question of a conversation."""

    question: str
    turn: Turn | None
    corrected: Sequence[Weighed]  # the corrections that may be of this question
    kind: Kind  # "own" unless the question follows on from `turn`
    finding: Finding
    readings: dict[int, Reading]
    answer: Answer
    lead: int | None  # the first thread of a second reading
    brief: Brief
    branches: Annotated[Sequence[Branch], Topic(Branch)]
    analysis: Analysis | None
    step: Annotated[Step, UntrackedValue(Step, guard=False)]


class Graph:
    def __init__(self, kit: Kit) -> None:
        self.kit, self._extractor, self._way = kit, kit.extractor, way_for(kit.chat_model)
        self._follow_ups = FollowUps(kit.extractor)
        self.memories = Memories(kit.search.store)
        self._compiled = self._compile()

    def answer(
        self,
        question: str,
        cancelled: threading.Event,
        conversation: str | None = None,
        visitor: str | None = None,
        warnings: Sequence[Notice] = (),
        **chosen: Any,
    ) -> Iterator[Answer | Step]:
        """The recorded Answer; then the agents' Steps, and the Answer again when it has gained.

        Each is remembered before it is shown. `chosen` holds the caller's choices, as in `Run`.
        """
        run, memory = Run(self.kit, cancelled, **chosen), self.memories.of(conversation, visitor)
        state: State = {"question": question, "turn": memory.turn}

        def to_show(answer: Answer) -> Answer:
            answer = answer.model_copy(update={"warnings": (*warnings, *answer.warnings)})
            # Whoever stopped the run sees no more of it, so it must not move their conversation.
            return answer if cancelled.is_set() else memory.keep(answer, state["turn"])

        shown = None
        for update in self._updates(state.copy(), run):
            state.update(update)
            answer = state.get("answer")
            is_new = answer and (not shown or answer.read_by != shown.read_by)
            if answer and is_new and (run.early or "brief" in update):
                # A model that is still to read may find the reason, or that the premise is false.
                is_final = answer.read_by or not _rereads(run)
                shown = answer if is_final else answer.model_copy(update={"people": ()})
                yield to_show(shown)
            if "step" in update:
                yield update["step"]
        gained = {
            "analysis": state.get("analysis"),
            "warnings": tuple(dict.fromkeys([*state["answer"].warnings, *run.warnings])),
            "model_use": run.model_use,
        }
        if (answer := state["answer"].model_copy(update=gained)) != shown:
            yield to_show(answer)

    def kind_of(self, question: str, conversation: str) -> Kind | None:
        """None if the conversation has no turn that the question could follow on from."""
        turn = self.memories.of(conversation, None).turn
        return self._follow_ups.kind_of(question, turn) if turn else None

    def read(self, question: str) -> Answer:
        *_, answer = self.answer(question, threading.Event(), only_read=True)
        assert isinstance(answer, Answer)
        return answer

    def explain(
        self,
        problem: str,
        decision: str,
        strategy: Strategy,
        avoid: Sequence[str],
        *,
        web: bool,
        cancelled: threading.Event,
    ) -> Iterator[Explanation | Step]:
        """The agents' Steps, then the rationale for a decision that the user describes."""
        brief, run = given_brief(problem, decision, avoid), Run(self.kit, cancelled, web)
        analysis = None
        if strategy == "agents":
            for update in self._updates({"brief": brief}, run):
                if "step" in update:
                    yield update["step"]
                analysis = update.get("analysis", analysis)
        else:
            analysis = _signed(analysis_of([], rationale_of(run, brief, strategy)), run)
        if analysis is None:
            raise ModelError(run.warnings[-1].text)
        yield Explanation(
            problem=problem,
            decision=decision,
            strategy=strategy,
            analysis=analysis,
            model_use=run.model_use,
            warnings=tuple(dict.fromkeys(run.warnings)),
        )

    # The edges, then the nodes. A node that returns a Command names in its type where it may go.

    def _compile(self) -> CompiledStateGraph[State, Run, Any, Any]:
        graph = StateGraph(State, context_schema=Run)
        answering: list[Any] = [self.find_threads, self.extract, self.follow_up, self.reread]
        analysing: list[Any] = [self.search_web, self.identify_aspects, self.weigh_tradeoff]
        for_an_aspect: list[Any] = [self.collect, self.analyse, self.review]
        for node in [*answering, self.tried, self.mine, *analysing]:
            graph.add_node(node)
        for node in for_an_aspect:
            graph.add_node(node, input_schema=Branch)
        graph.add_conditional_edges(START, self.begin)
        graph.add_edge("review", "weigh_tradeoff")
        return graph.compile()

    def begin(self, state: State) -> Literal["find_threads", "search_web"]:
        """`explain` brings a problem and a decision of its own, so it needs no answer first."""
        return "find_threads" if "question" in state else "search_web"

    def find_threads(
        self, state: State, runtime: Runtime[Run]
    ) -> Command[Literal["extract", "follow_up", "tried"]]:
        """Searches the store, unless the question follows on from the last one."""
        run, question, turn = runtime.context, state["question"], state["turn"]
        kind = run.kind if turn and run.kind else self._follow_ups.kind_of(question, turn)
        if kind == "project":  # No one thread can answer it, but the best is better than none.
            run.warnings.append(SEE_OVERVIEW)
            kind = "own"
        if kind in STANDING_ALONE:
            update: State = {"kind": kind, "corrected": self._corrected(question, run)}
        else:  # A bare "why?" asks the last question again.
            again = turn["question"] if turn and kind == "reason" and not turn["option"] else None
            update = {"kind": kind, "corrected": self._corrected(again, run) if again else ()}
        if kind != "own":
            return Command(update=update, goto="tried" if kind == "tried" else "follow_up")
        return Command(update=update | {"finding": run.extractor.find(question)}, goto="extract")

    def extract(self, state: State, runtime: Runtime[Run]) -> Command[AfterReading]:
        """The trained reader reads the threads that were found, and corrections have their say."""
        extractor, corrected = runtime.context.extractor, state["corrected"]
        finding = without_wrong(state["finding"], extractor.search, corrected)
        readings = extractor.read(finding)
        answer, first = corrected_answer(extractor, finding, readings, corrected)
        update = {"answer": answer, "readings": readings, "turn": _turn_of(answer, first)}
        return Command(update=update, goto=_after_first_reading(answer, runtime.context))

    def follow_up(self, state: State, runtime: Runtime[Run]) -> Command[AfterReading]:
        run, question, turn = runtime.context, state["question"], state["turn"]
        assert turn
        with noting_use(run.mining_uses):
            answer, turn = self._follow_ups.answer(question, state["kind"], turn, quick=run.quick)
        update = {"answer": with_corrections(answer, state["corrected"]), "turn": turn}
        return Command(update=update, goto=_after_first_reading(answer, run))

    def tried(self, state: State, runtime: Runtime[Run]) -> State:
        search, question = runtime.context.extractor.search, state["question"]
        found = precedents_of(search, self._follow_ups.idea_in(question))
        found = without_wrong_attempts(found, state["corrected"])
        found = self.kit.rulebook.raised_in(search, found)
        answer, turn = answer_with(search.store, question, found)
        return {"answer": with_corrections(answer, state["corrected"]), "turn": turn}

    def reread(self, state: State, runtime: Runtime[Run]) -> Command[Literal["mine", "__end__"]]:
        """A capable chat model reads the same threads. If it fails, the first answer stands."""
        run, kind, corrected = runtime.context, state["kind"], state["corrected"]
        if followed := state["turn"] if kind != "own" else None:
            earlier = self._extractor.find(followed["question"], within=[followed["thread"]])
            finding, first = following(state["question"], earlier), self._extractor.read(earlier)
        else:
            finding, first = state["finding"], state["readings"]
        try:
            corrected = corrected if followed else judged(run.chat, finding.question, corrected)
            finding = without_wrong(finding, self.kit.search, corrected)
            readings = reread(run, finding, first)
        except ModelError as error:
            run.model_failed("This is the trained reader's answer", error)
            run.quick = True  # A model that has just failed is not asked for an analysis too.
            return Command(goto=_after_reading(state["answer"], run))
        answer, lead = corrected_answer(run.extractor, finding, readings, corrected)
        told = {"read_by": self.kit.chat_model.name, "asks_why": kind in ("own", "reason", "rival")}
        answer = answer.model_copy(update=told)
        update = {"answer": answer, "turn": followed or _turn_of(answer, lead), "lead": lead}
        return Command(update=update, goto=_after_reading(answer, run))

    def mine(
        self, state: State, runtime: Runtime[Run]
    ) -> Command[Literal["search_web", "__end__"]]:
        """The miner finds the first thread's other options, if they are wanted. It is slow."""
        run, answer, turn, kind = runtime.context, state["answer"], state["turn"], state["kind"]
        assert turn
        lead = state.get("lead") or turn["thread"]
        if run.options or self._way.needs_options:
            if not answer.solutions():  # A follow-up about the options has mined them already.
                with noting_use(run.mining_uses):
                    answer = self._extractor.with_options(answer, lead, quick=run.quick)
            if self.kit.settings.check and answer.solutions() and not run.quick:
                answer = with_checked_options(run, answer)
        asked = answer.question if kind == "own" else f"{turn['question']} {answer.question}"
        # After "who objected?" and the like, the agents would only quote what they did before.
        is_done = run.quick or (self._way is QUOTING and kind not in WITH_A_SUBJECT)
        update = {"answer": answer, "brief": Brief(asked, answer, lead)}
        return Command(update=update, goto=() if is_done else "search_web")

    def search_web(
        self, state: State, runtime: Runtime[Run]
    ) -> Command[Literal["identify_aspects", "__end__"]]:
        run, brief = runtime.context, state["brief"]
        if run.web and self._way.search_web:
            try:
                brief = replace(brief, pages=self._way.search_web(run, brief))
            except ModelError as error:
                run.model_failed("No analysis", error)
                return Command()
        return Command(update={"brief": brief}, goto="identify_aspects")

    def identify_aspects(
        self, state: State, runtime: Runtime[Run]
    ) -> Command[Literal["collect", "__end__"]]:
        try:
            branches = self._way.identify_aspects(runtime.context, state["brief"])
        except ModelError as error:
            runtime.context.model_failed("No analysis", error)
            return Command()
        step = Step(agent="Aspect Identifier", text=", ".join(map(_label, branches)))
        return Command(update={"step": step}, goto=[Send("collect", branch) for branch in branches])

    def collect(self, branch: Branch, runtime: Runtime[Run]) -> Command[Literal["analyse"]]:
        branch = self._way.collect(runtime.context, branch)
        step = _step("Collector", branch, f"{len(branch.evidence)} passages")
        return Command(update={"step": step}, goto=Send("analyse", branch))

    def analyse(self, branch: Branch, runtime: Runtime[Run]) -> Command[Literal["review"]]:
        branch = self._way.analyse(runtime.context, branch)
        step = _step("Analyst", branch, branch.error or f"{len(branch.claims)} claims")
        return Command(update={"step": step}, goto=Send("review", branch))

    def review(self, branch: Branch, runtime: Runtime[Run]) -> State:
        branch = self._way.review(runtime.context, branch)
        return {"branches": [branch], "step": _step("Reviewer", branch, branch.as_aspect().review)}

    def weigh_tradeoff(self, state: State, runtime: Runtime[Run]) -> State:
        run, branches = runtime.context, sorted(state["branches"], key=lambda branch: branch.place)
        for branch in branches:
            if branch.error:
                run.model_failed(branch.aspect, branch.error)
        analysis = self._way.weigh(run, branches)
        return {"analysis": _signed(analysis, run) if analysis else None}

    def _corrected(self, question: str, run: Run) -> list[Weighed]:
        nearest = self.kit.matcher.nearest(question) if self.kit.settings.corrections else []
        return within(run.extractor.search, nearest)

    def _updates(self, state: State, run: Run) -> Iterator[State]:
        """Runs the graph from `state`, and yields what each node returns as soon as it does."""
        config = RunnableConfig(max_concurrency=_BRANCHES_AT_ONCE)
        stream = self._compiled.stream(state, config, context=run, stream_mode="updates")
        try:
            while True:
                # LangSmith variables set for other work must not send threads off the machine.
                # Tracing is off for one step at a time, so the caller's own code is not affected.
                with tracing_context(enabled=False):
                    updates = next(stream, None)
                if updates is None:
                    return
                yield from filter(None, updates.values())
        except BaseException:  # The caller has gone or a branch has failed, so stop the others.
            run.cancelled.set()
            raise
        finally:
            stream.close()  # type: ignore[attr-defined]


def _turn_of(answer: Answer, thread: int | None) -> Turn | None:
    if thread is None:
        return None
    return Turn(question=answer.question, thread=thread, sure=answer.sure, option=None)


def _rereads(run: Run) -> bool:
    return run.kit.chat_model.is_capable and not run.quick


def _after_first_reading(answer: Answer, run: Run) -> AfterReading:
    return "reread" if _rereads(run) else _after_reading(answer, run)


def _after_reading(answer: Answer, run: Run) -> Literal["mine", "__end__"]:
    is_done = answer.status == "not_recorded" or run.only_read or (run.early and run.quick)
    return "__end__" if is_done else "mine"


def _signed(analysis: Analysis, run: Run) -> Analysis:
    """The analysis with who wrote it, and what was sent out for it."""
    model = run.kit.chat_model
    signs = {"written_by": model.name if model.is_set else None, "web_searches": (*run.searches,)}
    return analysis.model_copy(update=signs)


def _step(agent: str, branch: Branch, result: str) -> Step:
    return Step(agent=agent, text=f"{_label(branch)}: {result}")


def _label(branch: Branch) -> str:
    return branch.aspect or "no named aspect"
