"""Runs the graph, and turns its updates into the values that a user interface shows."""

import uuid
from collections.abc import Iterator, Sequence

from langchain_core.runnables import RunnableConfig
from langsmith import tracing_context

from whyso.agents import analysis, prompts
from whyso.agents.brief import Brief, clipped
from whyso.agents.graph import Run, State, build_graph
from whyso.errors import ModelError
from whyso.records import Analysis, Answer, Explanation, Notice, Step, Strategy

_BRANCHES_AT_ONCE = 8
_EXPLAINED_CHARACTERS = 3000


class Runner:
    def __init__(self) -> None:
        self._graph = build_graph()

    def answer(self, run: Run, question: str, conversation: str | None) -> Iterator[Answer | Step]:
        """The recorded Answer; then, if agents run, their Steps and the Answer with analysis."""
        answer, found, warnings = None, None, list[Notice]()
        for update in self._updates(run, {"question": question}, conversation):
            if "answer" in update:
                answer = update["answer"]
                yield answer
            if "step" in update:
                yield update["step"]
            found = update.get("analysis", found)
            warnings += update.get("warnings", [])
        if answer and (found or warnings):
            warned = tuple(dict.fromkeys([*answer.warnings, *warnings]))
            yield answer.model_copy(update={"analysis": found, "warnings": warned})

    def explain(
        self, run: Run, problem: str, decision: str, strategy: Strategy, avoid: Sequence[str]
    ) -> Iterator[Explanation | Step]:
        brief = Brief(
            problem=clipped(problem, _EXPLAINED_CHARACTERS),
            decision=clipped(decision, _EXPLAINED_CHARACTERS),
            subject=f"{decision} {problem}",
            avoid=tuple(avoid),
        )
        found, warnings = None, list[Notice]()
        if strategy == "agents":
            for update in self._updates(run, {"brief": brief}, None):
                if "step" in update:
                    yield update["step"]
                found = update.get("analysis", found)
                warnings += update.get("warnings", [])
        else:
            found = _in_one_reply(run, brief, strategy)
        if found is None:
            raise ModelError(warnings[-1].text)
        yield Explanation(
            problem=problem,
            decision=decision,
            strategy=strategy,
            analysis=found,
            warnings=tuple(dict.fromkeys(warnings)),
        )

    def forget(self, conversation: str) -> None:
        self._graph.checkpointer.delete_thread(conversation)  # type: ignore[union-attr]

    def _updates(self, run: Run, state: State, conversation: str | None) -> Iterator[State]:
        name = conversation or uuid.uuid4().hex
        config = RunnableConfig(configurable={"thread_id": name}, max_concurrency=_BRANCHES_AT_ONCE)
        stream = self._graph.stream(
            state, config, context=run, stream_mode="updates", durability="exit"
        )
        try:
            while True:
                # LangSmith variables set for other work must not send threads off the machine.
                with tracing_context(enabled=False):
                    updates = next(stream, None)
                if updates is None:
                    return
                yield from filter(None, updates.values())
        except BaseException:  # the reader has gone, or a branch failed: stop the others
            run.cancelled.set()
            raise
        finally:
            stream.close()  # type: ignore[attr-defined]
            if conversation is None:
                self.forget(name)


def _in_one_reply(run: Run, brief: Brief, strategy: Strategy) -> Analysis:
    prompt = (
        prompts.zero_shot(brief) if strategy == "zero-shot" else prompts.chain_of_thought(brief)
    )
    with tracing_context(enabled=False):
        sentences = run.chat().write(prompt)
    claims = analysis.ground_all(run.team.grounder, sentences, brief, ())
    return Analysis(aspects=(), tradeoff=tuple(claims), evidence=())
