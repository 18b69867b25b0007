"""A thread's main decision and the options that it beat, for an architecture decision record."""

from typing import TYPE_CHECKING

from whyso.agents.options import Matters, as_read, solution_meant, with_solution
from whyso.errors import WhysoError
from whyso.records import Decision, Solution, Thread

if TYPE_CHECKING:
    from whyso.agents.extractor import Extractor


def decision_in(extractor: "Extractor", id: int, solution_id: str | None) -> Decision:
    """The Solution with that id, or else the thread's main one."""
    thread = extractor.mining.mined(id).thread
    ids = [solution.id for solution in thread.solutions]
    if not ids:
        raise WhysoError(f"the miner found no design option in {thread.key}, so no decision")
    if solution_id and solution_id not in ids:
        raise WhysoError(f"{thread.key} has no solution {solution_id}; it has {', '.join(ids)}")
    if titled := _meant_by_title(extractor, id, thread):
        thread = with_solution(thread, titled)
    matters = Matters(thread, extractor.search.embedder)
    named = next((solution for solution in thread.solutions if solution.id == solution_id), None)
    chosen = named or titled or matters.by_weight[0]
    rivals = matters.rivals_of(chosen)
    return Decision(
        thread=thread,
        solution=chosen,
        rivals=tuple(rivals),
        separate=tuple(s for s in matters.by_weight if s not in (chosen, *rivals)),
    )


def _meant_by_title(extractor: "Extractor", id: int, thread: Thread) -> Solution | None:
    """The Solution that the reader finds when the thread's title is the question."""
    answer, _ = extractor.answer(extractor.find(thread.title, within=[id]), insist=True)
    meant = solution_meant(answer, thread)
    if meant is None:
        return None
    # A title often names the first proposal, and the thread then goes on to adopt another.
    if thread.adopted() and meant not in thread.adopted():
        return None
    # A title is a vague question, so only a sure reading of it may change the record's status.
    return as_read(meant, answer) if answer.sure else meant
