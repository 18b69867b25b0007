"""The graph: every node and edge. The heavy work is in `miner`, `retrieval` and beside this file.

    find_threads -> extract -> identify_aspects -> collect -> analyse -> review -> weigh_tradeoff
                       |                           '------- one branch an aspect ------'
                      END   (nothing on record, or a quick answer)

Branches move in step, which lets a local model answer all of them as one batch.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, TypedDict

from langgraph.channels import Topic, UntrackedValue
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, Send

from whyso.agents import analysis, prompts
from whyso.agents.analysis import Branch
from whyso.agents.brief import Brief, brief_of
from whyso.agents.checking import check_solutions
from whyso.agents.collector import collect_evidence, nearest_aspects, share_out
from whyso.agents.follow_up import Turn, answer_follow_up, follows
from whyso.agents.recorded import Finding
from whyso.agents.team import Team
from whyso.errors import ModelError
from whyso.models.chat.chat import Chat
from whyso.records import Analysis, Answer, Notice, Step

# Aspects, and passages an aspect: what a CPU has time for, and the published numbers.
_ON_A_CPU, _ELSEWHERE = (3, 3), (6, 10)


@dataclass(frozen=True)
class Run:
    team: Team
    quick: bool = False
    web: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)

    def chat(self) -> Chat:
        return Chat(self.team.model(), self.cancelled)

    def sizes(self) -> tuple[int, int]:
        aspects, passages = _ON_A_CPU if self.chat().is_slow else _ELSEWHERE
        return self.team.settings.aspects or aspects, self.team.settings.passages or passages


class State(TypedDict, total=False):
    question: Annotated[str, UntrackedValue]
    turn: Turn | None  # all that the checkpointer carries to the next question
    finding: Annotated[Finding | None, UntrackedValue]
    answer: Annotated[Answer, UntrackedValue]
    brief: Annotated[Brief, UntrackedValue]
    branches: Annotated[Sequence[Branch], Topic(Branch)]
    analysis: Annotated[Analysis | None, UntrackedValue]
    step: Annotated[Step, UntrackedValue(Step, guard=False)]
    warnings: Annotated[list[Notice], UntrackedValue(list, guard=False)]


def begin(state: State) -> Literal["find_threads", "identify_aspects"]:
    """`explain` brings a problem and a decision of its own, and no question."""
    return "find_threads" if "question" in state else "identify_aspects"


def find_threads(state: State, runtime: Runtime[Run]) -> State:
    recorder, turn = runtime.context.team.recorder, state.get("turn")
    last = (
        recorder.store.thread(turn["thread"])
        if turn and recorder.store.has(turn["thread"])
        else None
    )
    if last and follows(state["question"], last):
        return {"finding": None}
    return {"finding": recorder.find(state["question"])}


def extract(state: State, runtime: Runtime[Run]) -> Command[Literal["identify_aspects", "__end__"]]:
    """The Extractor: mines the threads found, with DSEA and DSPA, and picks the reasons."""
    run, finding, turn = runtime.context, state["finding"], state.get("turn")
    if finding:
        answer = run.team.recorder.answer(finding)
        if answer.status == "not_recorded":
            return Command(update={"answer": answer, "turn": None})
        turn = Turn(question=answer.question, thread=finding.hits[0].thread, decision=None)
    else:
        assert turn
        answer = answer_follow_up(run.team.recorder, state["question"], turn)
        if answer.status == "not_recorded":
            return Command(update={"answer": answer})
    if run.team.settings.check:
        answer = _checked(run, answer)
    update = {
        "answer": answer,
        "turn": turn | {"decision": answer.decision},
        "brief": brief_of(answer, turn["thread"], turn["question"]),
    }
    return Command(update=update, goto=() if run.quick else "identify_aspects")


def identify_aspects(state: State, runtime: Runtime[Run]) -> Command[Literal["collect", "__end__"]]:
    """The Aspect Identifier: which qualities are at stake."""
    run, brief = runtime.context, state["brief"]
    try:
        count, _ = run.sizes()
        # Offered them all, a small model names the same few for every decision.
        offered = count + 1 if run.chat().is_slow else len(prompts.ASPECTS)
        among = nearest_aspects(run.team.search, brief)[:offered]
        names = run.chat().choose(prompts.identify_aspects(brief, count, among), among)[:count]
        quotes = share_out(run.team.search, brief, names)
    except ModelError as error:
        return Command(update={"warnings": [analysis.failure("No analysis", error)]})
    return Command(
        update={"step": Step(agent="Aspect Identifier", text=", ".join(names))},
        goto=[
            Send("collect", Branch(i, name, brief, quotes[name])) for i, name in enumerate(names)
        ],
    )


def collect(branch: Branch, runtime: Runtime[Run]) -> Command[Literal["analyse"]]:
    """The Collector: background for one aspect."""
    run = runtime.context
    web = run.team.web if run.web else None
    found = collect_evidence(run.team.search, web, branch.brief, branch.aspect, run.sizes()[1])
    text = f"{branch.aspect}: {len(found.evidence)} passages"
    return Command(
        update={"step": Step(agent="Collector", text=text), "warnings": found.warnings},
        goto=Send("analyse", replace(branch, evidence=found.evidence, searches=found.searches)),
    )


def analyse(branch: Branch, runtime: Runtime[Run]) -> Command[Literal["review"]]:
    """The Analyst: what the team said on the aspect, and what follows from the background."""
    branch = analysis.analyse(runtime.context.chat(), runtime.context.team.grounder, branch)
    text = f"{branch.aspect}: {branch.error or f'{len(branch.claims)} claims'}"
    return Command(update={"step": Step(agent="Analyst", text=text)}, goto=Send("review", branch))


def review(branch: Branch, runtime: Runtime[Run]) -> State:
    """The Reviewer: accepts or corrects the claims, without seeing the background."""
    branch = analysis.review(runtime.context.chat(), runtime.context.team.grounder, branch)
    aspect = branch.as_aspect()
    return {
        "branches": [branch],
        "step": Step(agent="Reviewer", text=f"{aspect.name}: {aspect.review}"),
        "warnings": [analysis.failure(aspect.name, branch.error)] if branch.error else [],
    }


def weigh_tradeoff(state: State, runtime: Runtime[Run]) -> State:
    """The Trade-off Analyst: what was gained, and at what cost."""
    run = runtime.context
    branches = sorted(state["branches"], key=lambda branch: branch.place)
    found, warnings = analysis.weigh(run.chat(), run.team.grounder, branches)
    return {"analysis": found, "warnings": warnings}


def build_graph() -> CompiledStateGraph[State, Run, Any, Any]:
    graph = StateGraph(State, context_schema=Run)
    nodes: list[Any] = [find_threads, extract, identify_aspects, weigh_tradeoff]
    for node in nodes:
        graph.add_node(node)
    branch_nodes: list[Any] = [collect, analyse, review]
    for node in branch_nodes:
        graph.add_node(node, input_schema=Branch)
    graph.add_conditional_edges(START, begin)
    graph.add_edge("find_threads", "extract")
    graph.add_edge("review", "weigh_tradeoff")
    return graph.compile(checkpointer=InMemorySaver())


def _checked(run: Run, answer: Answer) -> Answer:
    try:
        ids = [solution.id for solution in answer.solutions()]
        first = check_solutions(run.chat(), answer.threads[0], ids)
    except ModelError as error:
        warning = analysis.failure("The options were not checked", error)
        return answer.model_copy(update={"warnings": (*answer.warnings, warning)})
    return answer.model_copy(update={"threads": (first, *answer.threads[1:])})
