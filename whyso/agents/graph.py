"""The graph that a question runs through: every node and edge. Each agent has a file of its own.

    find_threads -> extract ---> reread -> mine -> identify_aspects -> collect -> analyse -> review
               '--> follow_up --'                                      '--- a branch an aspect ---'
                                                                                '--> weigh_tradeoff

`extract` and `follow_up` give the recorded answer. `reread` gives it again, and runs only with a
capable chat model. The run then ends if nothing is on record. A quick answer ends after `mine`, or
before it if it is wanted early.

The branches move in step, which lets a local model answer all of them as one batch.
"""

import threading
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.channels import Topic, UntrackedValue
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, Send
from langsmith import tracing_context

from whyso.agents import analyst, aspect_identifier, collector, prompts, reviewer, tradeoff_analyst
from whyso.agents.branch import Branch
from whyso.agents.brief import Brief, brief_of, given_brief
from whyso.agents.checking import check_solutions
from whyso.agents.extractor import Extractor, Finding, with_warning
from whyso.agents.follow_ups import FollowUps, Turn
from whyso.agents.grounding import Grounder
from whyso.agents.question_kinds import Kind
from whyso.agents.rereading import following, reread
from whyso.errors import ModelError
from whyso.lazy import built_once
from whyso.models.chat.chat import Chat
from whyso.models.chat.shared import SharedChatModel
from whyso.models.chat.structured import StructuredChat
from whyso.models.entailment import Entailment
from whyso.progress import Reporter
from whyso.reader.reading import Reading
from whyso.records import Analysis, Answer, Explanation, ModelUse, Notice, Step, Strategy
from whyso.settings import Settings

if TYPE_CHECKING:
    from whyso.retrieval.web import Web

AfterReading = Literal["reread", "mine", "__end__"]

_BRANCHES_AT_ONCE = 8
# How many aspects there are, and how many passages of background each gets. The first pair is
# what a CPU has time for, and the second is from the paper that describes the agents.
_ON_A_CPU, _ELSEWHERE = (3, 3), (6, 10)


@dataclass
class Run:
    """What the caller chose for one question."""

    quick: bool
    web: bool
    cancelled: threading.Event
    early: bool = False  # the recorded answer is wanted before anything is mined
    only_read: bool = False  # nothing is wanted after the last reading
    chat: StructuredChat | None = None  # made when first needed; it counts the question's calls


class State(TypedDict, total=False):
    """What the nodes pass on. Only `turn` is kept for the next question of a conversation."""

    question: Annotated[str, UntrackedValue]
    turn: Turn | None
    finding: Annotated[Finding, UntrackedValue]
    readings: Annotated[dict[int, Reading], UntrackedValue]
    follow_up_kind: Annotated[Kind, UntrackedValue]
    answer: Annotated[Answer, UntrackedValue]
    lead: Annotated[int | None, UntrackedValue]  # the first thread of a second reading
    brief: Annotated[Brief, UntrackedValue]
    branches: Annotated[Sequence[Branch], Topic(Branch)]
    analysis: Annotated[Analysis | None, UntrackedValue]
    step: Annotated[Step, UntrackedValue(Step, guard=False)]
    warnings: Annotated[list[Notice], UntrackedValue(list, guard=False)]


class Graph:
    """Runs the agents. No chat model is loaded until one of them needs it."""

    def __init__(
        self,
        settings: Settings,
        extractor: Extractor,
        reporter: Reporter,
        chat_model: SharedChatModel,
    ) -> None:
        self._settings, self._reporter, self._chat_model = settings, reporter, chat_model
        self._extractor, self._search = extractor, extractor.search
        self._follow_ups = FollowUps(extractor)
        self._grounder = Grounder(Entailment(reporter), self._search.embedder)
        self._conversations = InMemorySaver()
        self._compiled = self._compile()

    def answer(
        self,
        question: str,
        conversation: str | None,
        *,
        quick: bool,
        early: bool,
        web: bool,
        cancelled: threading.Event,
    ) -> Iterator[Answer | Step]:
        """The recorded Answer; then the agents' Steps, and the Answer again when it has gained."""
        return self._events(question, conversation, Run(quick, web, cancelled, early))

    def read(self, question: str) -> Answer:
        *_, answer = self._events(
            question, None, Run(False, False, threading.Event(), only_read=True)
        )
        assert isinstance(answer, Answer)
        return answer

    def _events(self, question: str, conversation: str | None, run: Run) -> Iterator[Answer | Step]:
        answer, shown, analysis, warnings = None, None, None, list[Notice]()
        for update in self._updates({"question": question}, run, conversation):
            answer = update.get("answer", answer)
            is_new = answer and (not shown or answer.read_by != shown.read_by)
            if answer and is_new and (run.early or "brief" in update):
                shown = answer
                yield shown
            if "step" in update:
                yield update["step"]
            analysis = update.get("analysis", analysis)
            warnings += update.get("warnings", [])
        assert answer
        warned = tuple(dict.fromkeys([*answer.warnings, *warnings]))
        use = run.chat.use if run.chat else ModelUse()
        gained = {"analysis": analysis, "warnings": warned, "model_use": use}
        answer = answer.model_copy(update=gained)
        if answer != shown:
            yield answer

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
        """The agents' Steps, then the rationale for a decision that is in no tracker."""
        brief, run = given_brief(problem, decision, avoid), Run(False, web, cancelled)
        analysis, warnings = None, list[Notice]()
        if strategy == "agents":
            for update in self._updates({"brief": brief}, run, None):
                if "step" in update:
                    yield update["step"]
                analysis = update.get("analysis", analysis)
                warnings += update.get("warnings", [])
        else:  # The other strategies ask the model once, and no agent runs.
            prompt = prompts.zero_shot if strategy == "zero-shot" else prompts.chain_of_thought
            claims = self._grounder.claims(self._chat(run).write(prompt(brief)), brief, ())
            analysis = Analysis(aspects=(), tradeoff=tuple(claims), evidence=())
        if analysis is None:
            raise ModelError(warnings[-1].text)
        yield Explanation(
            problem=problem,
            decision=decision,
            strategy=strategy,
            analysis=analysis,
            warnings=tuple(dict.fromkeys(warnings)),
        )

    def forget(self, conversation: str) -> None:
        self._conversations.delete_thread(conversation)

    # The edges, then the nodes. A node that returns a Command names in its type where it may go.

    def _compile(self) -> CompiledStateGraph[State, Run, Any, Any]:
        graph = StateGraph(State, context_schema=Run)
        nodes: list[Any] = [
            self.find_threads,
            self.extract,
            self.follow_up,
            self.reread,
            self.mine,
            self.identify_aspects,
            self.weigh_tradeoff,
        ]
        for node in nodes:
            graph.add_node(node)
        branch_nodes: list[Any] = [self.collect, self.analyse, self.review]
        for node in branch_nodes:
            graph.add_node(node, input_schema=Branch)
        graph.add_conditional_edges(START, self.begin)
        graph.add_edge("review", "weigh_tradeoff")
        return graph.compile(checkpointer=self._conversations)

    def begin(self, state: State) -> Literal["find_threads", "identify_aspects"]:
        """`explain` brings a problem and a decision of its own, so it has nothing to search for."""
        return "find_threads" if "question" in state else "identify_aspects"

    def find_threads(self, state: State) -> Command[Literal["extract", "follow_up"]]:
        """Searches the store, unless the question follows on from the last one."""
        question = state["question"]
        kind = self._follow_ups.kind_of(question, state.get("turn"))
        if kind != "own":
            return Command(update={"follow_up_kind": kind}, goto="follow_up")
        return Command(update={"finding": self._extractor.find(question)}, goto="extract")

    def extract(self, state: State, runtime: Runtime[Run]) -> Command[AfterReading]:
        """The trained reader reads the threads that were found."""
        readings = self._extractor.read(state["finding"])
        answer, first = self._extractor.answer(state["finding"], readings)
        update = {"answer": answer, "readings": readings, "turn": _turn_of(answer, first)}
        return Command(update=update, goto=self._after_first_reading(answer, runtime.context))

    def follow_up(self, state: State, runtime: Runtime[Run]) -> Command[AfterReading]:
        run, question, turn = runtime.context, state["question"], state["turn"]
        assert turn
        kind = state["follow_up_kind"]
        answer, turn = self._follow_ups.answer(question, kind, turn, quick=run.quick)
        update = {"answer": answer, "turn": turn}
        return Command(update=update, goto=self._after_first_reading(answer, run))

    def reread(self, state: State, runtime: Runtime[Run]) -> Command[Literal["mine", "__end__"]]:
        """A capable chat model reads the same threads. If it fails, the first answer stands."""
        run, turn, kind = runtime.context, state.get("turn"), state.get("follow_up_kind")
        if kind and turn:
            earlier = self._extractor.find(turn["question"], within=[turn["thread"]])
            finding, first = following(state["question"], earlier), self._extractor.read(earlier)
        else:
            finding, first = state["finding"], state["readings"]
        try:
            chat = self._structured(run)
            answer, lead = reread(self._extractor, chat, self._settings.context, finding, first)
        except ModelError as error:
            warning = _model_failed("This is the trained reader's answer", error)
            # A model that has just failed is not asked for an analysis too.
            run.quick = True
            return Command(update={"warnings": [warning]}, goto=_next(state["answer"], run))
        told = {"read_by": self._chat_model.name, "asks_why": kind in (None, "reason", "rival")}
        answer = answer.model_copy(update=told)
        update = {"answer": answer, "turn": turn if kind else _turn_of(answer, lead), "lead": lead}
        return Command(update=update, goto=_next(answer, run))

    def mine(
        self, state: State, runtime: Runtime[Run]
    ) -> Command[Literal["identify_aspects", "__end__"]]:
        """The miner finds the first thread's other options, and the arguments about each."""
        run, answer, turn = runtime.context, state["answer"], state["turn"]
        assert turn
        lead = state.get("lead") or turn["thread"]
        if not answer.solutions():  # A follow-up about the options has mined them already.
            answer = self._extractor.with_options(answer, lead, quick=run.quick)
        if self._settings.check and answer.solutions():
            answer = self._checked(answer, run)
        update = {"answer": answer, "brief": brief_of(answer, lead, turn["question"])}
        return Command(update=update, goto=() if run.quick else "identify_aspects")

    def identify_aspects(
        self, state: State, runtime: Runtime[Run]
    ) -> Command[Literal["collect", "__end__"]]:
        try:
            chat = self._chat(runtime.context)
            count, _ = self._sizes(chat)
            branches = aspect_identifier.identify_aspects(
                chat, self._search.embedder, state["brief"], count
            )
        except ModelError as error:
            return Command(update={"warnings": [_model_failed("No analysis", error)]})
        step = Step(agent="Aspect Identifier", text=", ".join(branch.aspect for branch in branches))
        return Command(update={"step": step}, goto=[Send("collect", branch) for branch in branches])

    def collect(self, branch: Branch, runtime: Runtime[Run]) -> Command[Literal["analyse"]]:
        web = self._web if runtime.context.web else None
        _, passages = self._sizes(self._chat(runtime.context))
        branch, warnings = collector.collect(self._search, web, branch, passages)
        step = Step(agent="Collector", text=f"{branch.aspect}: {len(branch.evidence)} passages")
        return Command(update={"step": step, "warnings": warnings}, goto=Send("analyse", branch))

    def analyse(self, branch: Branch, runtime: Runtime[Run]) -> Command[Literal["review"]]:
        branch = analyst.analyse(self._chat(runtime.context), self._grounder, branch)
        result = branch.error or f"{len(branch.claims)} claims"
        step = Step(agent="Analyst", text=f"{branch.aspect}: {result}")
        return Command(update={"step": step}, goto=Send("review", branch))

    def review(self, branch: Branch, runtime: Runtime[Run]) -> State:
        branch = reviewer.review(self._chat(runtime.context), self._grounder, branch)
        return {
            "branches": [branch],
            "step": Step(agent="Reviewer", text=f"{branch.aspect}: {branch.as_aspect().review}"),
            "warnings": [_model_failed(branch.aspect, branch.error)] if branch.error else [],
        }

    def weigh_tradeoff(self, state: State, runtime: Runtime[Run]) -> State:
        chat = self._chat(runtime.context)
        branches = sorted(state["branches"], key=lambda branch: branch.place)
        analysis, error = tradeoff_analyst.weigh(chat, self._grounder, branches)
        lost = (
            "Half of the trade-off is missing" if analysis and analysis.tradeoff else "No trade-off"
        )
        return {"analysis": analysis, "warnings": [_model_failed(lost, error)] if error else []}

    def _checked(self, answer: Answer, run: Run) -> Answer:
        """The answer after the chat model has checked the options that the miner found."""
        try:
            ids = [solution.id for solution in answer.solutions()]
            first = check_solutions(self._chat(run), answer.threads[0], ids)
        except ModelError as error:
            return with_warning(answer, _model_failed("The options were not checked", error))
        return answer.model_copy(update={"threads": (first, *answer.threads[1:])})

    def _updates(self, state: State, run: Run, conversation: str | None) -> Iterator[State]:
        """Runs the graph from `state`, and yields what each node returns as soon as it does."""
        name = conversation or uuid.uuid4().hex
        config = RunnableConfig(configurable={"thread_id": name}, max_concurrency=_BRANCHES_AT_ONCE)
        stream = self._compiled.stream(
            state, config, context=run, stream_mode="updates", durability="exit"
        )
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
            if conversation is None:
                self.forget(name)

    def _after_first_reading(self, answer: Answer, run: Run) -> AfterReading:
        return "reread" if self._chat_model.is_capable and not run.quick else _next(answer, run)

    def _structured(self, run: Run) -> StructuredChat:
        run.chat = run.chat or self._chat_model.structured(run.cancelled)
        return run.chat

    def _chat(self, run: Run) -> Chat:
        return self._chat_model.chat(run.cancelled)

    def _sizes(self, chat: Chat) -> tuple[int, int]:
        aspects, passages = _ON_A_CPU if chat.is_slow else _ELSEWHERE
        return self._settings.aspects or aspects, self._settings.passages or passages

    @built_once
    def _web(self) -> "Web":
        from whyso.retrieval.search_engines import SearchEngines
        from whyso.retrieval.web import Web

        cache, engines = (
            self._settings.cache,
            SearchEngines(self._settings.web_fallback, self._reporter),
        )
        return Web(cache / "web", self._search.embedder, self._reporter, engines.links)


def _turn_of(answer: Answer, thread: int | None) -> Turn | None:
    if thread is None:
        return None
    return Turn(question=answer.question, thread=thread, sure=answer.sure, option=None)


def _next(answer: Answer, run: Run) -> Literal["mine", "__end__"]:
    is_done = answer.status == "not_recorded" or run.only_read or (run.early and run.quick)
    return "__end__" if is_done else "mine"


def _model_failed(what: str, error: object) -> Notice:
    return Notice(code="model_failed", text=f"{what}: the model failed ({error}).")
