"""Decisions for architecture decision records: one thread's, or the main ones of a project."""

from math import log1p
from typing import TYPE_CHECKING

from whyso.agents.endings import is_closed_unmerged, recorded_outcome
from whyso.agents.options import Matters
from whyso.errors import WhysoError
from whyso.progress import Reporter
from whyso.records import Decision, MainDecision, Solution, Thread
from whyso.retrieval import lineage
from whyso.retrieval.store import Store
from whyso.views.main_decision.decider import Decider
from whyso.views.main_decision.stated import decision_for

if TYPE_CHECKING:
    from whyso.models.encoders import Embedder

# A log gives up after reading so many threads for each record that it was asked for.
_TRIES_A_RECORD = 3
# A chat counts by its people, since any small talk has more messages than most tickets.
_POSTS = """
SELECT thread, iif(threads.fields ->> 'kind' = 'chat',
    count(DISTINCT posts.fields ->> 'author'), count(*))
FROM posts JOIN threads ON thread = threads.id WHERE NOT bot GROUP BY thread
"""


def decision_in(
    decider: Decider, embedder: "Embedder", id: int, solution_id: str | None
) -> Decision:
    """The thread's main decision, or else the Solution with that id."""
    thread = decider.as_it_stands(id)
    if thread.in_repository:
        raise WhysoError(f"{thread.key} is no discussion, and weighs no options; try `whyso show`")
    main, by_id = thread.decision or MainDecision(), {s.id: s for s in thread.solutions}
    if solution_id and solution_id not in by_id:
        others = ", ".join(by_id) or "none"
        raise WhysoError(f"{thread.key} has no solution {solution_id}; it has {others}")
    if not (main.is_stated or main.went_in or thread.solutions):
        raise WhysoError(f"whyso found no design option in {thread.key}, so no decision")
    if solution_id and solution_id != main.solution:
        chosen = by_id[solution_id]
        other = decision_for(thread, chosen, Matters(thread, embedder).rivals_of(chosen))
        # A revert takes out all that went in. What replaced the main option need not touch this.
        if chosen.outcome == "adopted":
            reverts = tuple(each for each in main.reversals if each.kind == "reverted")
            other = other.model_copy(update={"reversals": reverts})
        thread = thread.model_copy(update={"decision": other})
    return _sorted_out(thread)


def decision_log(decider: Decider, limit: int, reporter: Reporter) -> list[Decision]:
    """The most discussed decisions whose outcome and reason whyso can state, the oldest first."""
    found: list[Thread] = []
    tried = most_discussed(decider.store)[: limit * _TRIES_A_RECORD]
    for id in tried:
        decision = decider.decision_of(id).decision or MainDecision()
        if decision.outcome != "open" and decision.reasons:
            found.append(decider.as_it_stands(id))
            reporter.step("Reading decisions", len(found), min(limit, len(tried)))
        if len(found) == limit:
            break
    return [_sorted_out(thread) for thread in sorted(found, key=lineage.date_of)]


def most_discussed(store: Store) -> list[int]:
    """The threads that may have been settled. Those that others refer to most count for more."""
    posts = dict(store.db.rows(_POSTS))
    weights = {}
    for id in store.ids():
        thread = store.heading(id)
        # A decision record needs no record of its own. A pull request that closed unmerged may
        # have been refused.
        has_ended = thread.ending in ("done", "closed") and not thread.is_open_ended
        is_settled = has_ended or recorded_outcome(thread) != "open"
        may_be = is_settled or thread.is_open_ended or is_closed_unmerged(thread)
        if may_be and thread.kind != "record" and not thread.in_repository:
            cited = len(lineage.linked(store, id, incoming=True))
            weights[id] = log1p(posts.get(id, 0)) + log1p(cited) - thread.bug - (not is_settled)
    return sorted(weights, key=lambda id: -weights[id])


def _sorted_out(thread: Thread) -> Decision:
    decision, by_id = thread.decision or MainDecision(), {s.id: s for s in thread.solutions}
    chosen = by_id.get(decision.solution or "") or _missed_by_the_miner(thread, decision)
    rivals = tuple(by_id[each.solution] for each in decision.alternatives)
    separate = tuple(s for s in thread.solutions if s != chosen and s not in rivals)
    return Decision(thread=thread, solution=chosen, rivals=rivals, separate=separate)


def _missed_by_the_miner(thread: Thread, decision: MainDecision) -> Solution | None:
    """The option as a Solution. If only the title states it, the opening sentence stands for it."""
    opening = [quote for quote in thread.sentences()[:1] if quote.post == thread.opening_id]
    quote = decision.choice or (opening[0] if opening and decision.titled else None)
    if quote is None:
        return None
    return Solution(id="s" + quote.id[1:], quotes=(quote,), outcome=decision.outcome)
