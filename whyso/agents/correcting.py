"""Lets people's corrections shape an answer: which threads are read, and which reason leads."""

from collections.abc import Sequence
from dataclasses import replace

from whyso.agents.extractor import Extractor, Finding
from whyso.agents.people import likeliest_to_know
from whyso.agents.rewordings.matcher import Weighed
from whyso.reader.reading import Reading, Reason
from whyso.records import Answer, Correction, Precedents, Quote, Thread
from whyso.retrieval import lineage
from whyso.retrieval.search import Search


def within(search: Search, nearest: Sequence[Weighed]) -> list[Weighed]:
    """Without the corrections about threads that a narrowed search leaves out."""
    return [
        each
        for each in nearest
        if all(search.covers(lineage.id_of(search.store, t)) for t in each.correction.threads[:1])
    ]


def without_wrong(finding: Finding, search: Search, nearest: Sequence[Weighed]) -> Finding:
    wrong = {lineage.id_of(search.store, thread) for thread in _wrong_threads(nearest)}
    candidates = {id: each for id, each in finding.candidates.items() if id not in wrong}
    named = [id for id in finding.named if id not in wrong]
    return replace(finding, candidates=candidates, named=named)


def without_wrong_attempts(found: Precedents, nearest: Sequence[Weighed]) -> Precedents:
    wrong = {thread.identity for thread in _wrong_threads(nearest)}
    attempts = tuple(each for each in found.attempts if each.thread.identity not in wrong)
    near = tuple(thread for thread in found.nearest if thread.identity not in wrong)
    return found.model_copy(update={"attempts": attempts, "nearest": near})


def corrected_answer(
    extractor: Extractor, finding: Finding, readings: dict[int, Reading], nearest: Sequence[Weighed]
) -> tuple[Answer, int | None]:
    """As `Extractor.answer`, where a person's word counts for more than a reader's."""
    # A reader with tools may have found a wrong thread again.
    wrong, store = {thread.identity for thread in _wrong_threads(nearest)}, extractor.store
    readings = {id: each for id, each in readings.items() if each.thread.identity not in wrong}
    if marked := [(each.threads[0], each.quote) for each in _in_force(nearest) if each.quote]:
        quotes = [quote for thread, quote in marked if thread.identity == marked[0][0].identity]
        lead = lineage.id_of(store, marked[0][0])
        read = readings.get(lead) or Reading(thread=store.thread(lead), chance=1, answers=True)
        others = {id: r for id, r in readings.items() if id != lead and not r.false_premise}
        readings = {lead: _led_by(list(dict.fromkeys(quotes)), read), **others}
        finding = replace(finding, named=())
    answer, first = extractor.answer(finding, readings)
    answer = with_corrections(answer, nearest)
    is_known = answer.contrary or any(each.kind == "note" for each in answer.corrections)
    if answer.status == "not_recorded" and not is_known:
        answer = answer.model_copy(update={"people": likeliest_to_know(finding)})
    return answer, first


def with_corrections(answer: Answer, nearest: Sequence[Weighed]) -> Answer:
    question = similar_to(nearest)
    similar = [each.correction for each in nearest if each.correction.question == question]
    told = {"corrections": _in_force(nearest), "similar_corrections": _latest_word(similar)}
    return answer.model_copy(update=told)


def similar_to(nearest: Sequence[Weighed]) -> str | None:
    """The corrected question that may well be the one asked, unless one is taken to be."""
    best = max((each for each in nearest if each.is_similar), key=lambda w: w.margin, default=None)
    return best.correction.question if best and not best.is_same else None


def _in_force(nearest: Sequence[Weighed]) -> tuple[Correction, ...]:
    return _latest_word([each.correction for each in nearest if each.is_same])


def _latest_word(newest_first: Sequence[Correction]) -> tuple[Correction, ...]:
    """A thread cannot both be wrong and hold the reason, so the later word on that stands."""
    kept: list[Correction] = []
    for own in newest_first:
        if not any(
            k.thread == own.thread and {k.kind, own.kind} == {"quote", "wrong"} for k in kept
        ):
            kept.append(own)
    return tuple(kept)


def _wrong_threads(nearest: Sequence[Weighed]) -> list[Thread]:
    return [each.threads[0] for each in _in_force(nearest) if each.kind == "wrong"]


def _led_by(quotes: Sequence[Quote], read: Reading) -> Reading:
    """The reader's other marks stand only if it was sure of one of these reasons too."""
    own = {reason.quote: reason for reason in read.reasons}
    agrees = not read.false_premise and any(own[quote].sure for quote in quotes if quote in own)
    reasons = [
        Reason(quote=quote, rank=rank, sure=True) for rank, quote in enumerate(quotes, -len(quotes))
    ]
    reasons += [
        reason.model_copy(update={"sure": reason.sure and agrees})
        for quote, reason in own.items()
        if quote not in quotes
    ]
    read = read if agrees else Reading(thread=read.thread, chance=1, answers=True)
    return read.model_copy(update={"chance": 1.0, "answers": True, "reasons": tuple(reasons)})
