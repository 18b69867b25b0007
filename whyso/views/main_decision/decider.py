"""Gives a stored thread its decision, and keeps that in the store with the rationale."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from whyso.agents.endings import with_outcome
from whyso.agents.mining import Mining
from whyso.agents.standing import with_standing
from whyso.lazy import LOADING
from whyso.records import MainDecision, Rationale, Thread
from whyso.retrieval.landings import as_landed, landing_of, went_in_with
from whyso.retrieval.store import Store
from whyso.views.main_decision.card import decider_version, shipped_card, shipped_cues
from whyso.views.main_decision.stated import as_written, stated_decision

if TYPE_CHECKING:
    from whyso.agents.extractor import Extractor


class Decider:
    def __init__(self, store: Store, mining: Mining, extractor: Callable[[], "Extractor"]) -> None:
        """The Extractor holds the reader. It is asked for only when no decision is kept."""
        self.store, self.mining, self._extractor = store, mining, extractor

    def decision_of(self, id: int) -> Thread:
        """The thread, mined, with its `decision`. The tree's outcomes agree with that."""
        if self.store.heading(id).in_repository:
            return as_written(self.store.thread(id))
        mined = self.mining.mined(id)
        landed = as_landed(mined.thread, landing_of(self.store, id))
        thread, decision = with_standing(self.store, id, landed), mined.rationale.decision
        # Other threads and commits can change how this one ended, and so what it decided.
        version = f"{decider_version()} {thread.ending} {thread.fate}"
        if decision is None or mined.rationale.decided_by != version:
            decision = stated_decision(thread) or self._read(thread, mined.rationale)
            kept = mined.rationale.model_copy(update={"decision": decision, "decided_by": version})
            self.store.keep_rationale(id, mined.edition, mined.miner, kept)
        return _with_decision(thread, decision)

    def as_it_stands(self, id: int) -> Thread:
        """As `decision_of`, with what other threads add: what went in, and what undid it."""
        with LOADING:
            from whyso.agents.reversals import reversals_of

        thread = self.decision_of(id)
        found = {
            "went_in": went_in_with(self.store, id),
            "reversals": tuple(reversals_of(self._extractor().search, id)),
        }
        decision = (thread.decision or MainDecision()).model_copy(update=found)
        return thread.model_copy(update={"decision": decision})

    def _read(self, thread: Thread, rationale: Rationale) -> MainDecision:
        with LOADING:
            from whyso.views.main_decision.reading import read_for_decision
            from whyso.views.main_decision.telling import decide

        extractor = self._extractor()
        mark, embedder = extractor.reader.mark, extractor.search.embedder
        read = read_for_decision(thread, rationale.roles, mark, embedder, shipped_cues())
        return decide(shipped_card(), read)


def _with_decision(thread: Thread, decision: MainDecision) -> Thread:
    outcomes = {each.solution: each.outcome for each in decision.alternatives}
    if decision.solution and decision.outcome != "open":
        outcomes[decision.solution] = decision.outcome
    solutions = tuple(with_outcome(s, outcomes.get(s.id, s.outcome)) for s in thread.solutions)
    return thread.model_copy(update={"solutions": solutions, "decision": decision})
