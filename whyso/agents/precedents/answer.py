"""Precedents as the Answer to "has anyone tried this?"."""

from whyso.agents.follow_ups import Turn
from whyso.records import Answer, Precedents
from whyso.retrieval import lineage
from whyso.retrieval.store import Store


def answer_with(store: Store, question: str, found: Precedents) -> tuple[Answer, Turn | None]:
    """Also the Turn, by which a follow-up such as "why?" is about the closest attempt."""
    threads = tuple(attempt.thread for attempt in found.attempts)
    answer = Answer(
        question=question,
        status="answered" if threads else "not_recorded",
        reasons=tuple(attempt.quote for attempt in found.attempts if attempt.quote),
        asks_why=False,
        threads=threads,
        precedents=found,
        searched=found.searched,
        warnings=found.warnings,
    )
    if not threads:
        return answer, None
    why = "Why not" if found.attempts[0].fate == "refused" else "Why"
    id = lineage.id_of(store, threads[0])
    return answer, Turn(question=f"{why} {threads[0].title}?", thread=id, sure=True, option=None)
