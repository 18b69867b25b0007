"""Lets people's corrections shape an answer: which threads are read, and which reason leads."""

from collections.abc import Sequence
from dataclasses import replace

from whyso.agents.extractor import Extractor, Finding
from whyso.agents.rewordings import Rewordings
from whyso.reader.reading import Reading, Reason
from whyso.records import Answer, Correction, Quote
from whyso.retrieval import lineage
from whyso.retrieval.search import Search


class Corrector:
    def __init__(self, search: Search) -> None:
        self._store, self._rewordings = search.store, Rewordings(search)

    def corrected(self, finding: Finding, search: Search) -> tuple[Finding, list[Correction]]:
        """What is to be read, and the question's corrections within `search`, the newest first."""
        rows = self._store.corrections.named(self._rewordings.corrections_of(finding.question))
        corrections: list[Correction] = []
        for correction in map(self._store.corrections.correction, reversed(rows)):
            thread = correction.heading(correction.thread)
            covered = not thread or search.covers(lineage.id_of(self._store, thread))
            if correction.applies and covered and not _is_overruled(correction, corrections):
                corrections.append(correction)
        wrong = _wrong_threads(search, corrections)
        candidates = {id: each for id, each in finding.candidates.items() if id not in wrong}
        named = [id for id in finding.named if id not in wrong]
        return replace(finding, candidates=candidates, named=named), corrections


def corrected_answer(
    extractor: Extractor,
    finding: Finding,
    readings: dict[int, Reading],
    corrections: Sequence[Correction],
) -> tuple[Answer, int | None]:
    """As `Extractor.answer`, where a person's word counts for more than a reader's."""
    # A reader with tools may have found a wrong thread again.
    wrong = _wrong_threads(extractor.search, corrections)
    readings = {id: reading for id, reading in readings.items() if id not in wrong}
    marked = [(c.threads[0], c.quote) for c in corrections if c.quote]
    if marked:
        lead = lineage.id_of(extractor.store, marked[0][0])
        quotes = [quote for thread, quote in marked if thread == marked[0][0]]
        read = readings.get(lead) or Reading(
            thread=extractor.store.thread(lead), chance=1, answers=True
        )
        others = {id: r for id, r in readings.items() if id != lead and not r.false_premise}
        readings = {lead: _led_by(list(dict.fromkeys(quotes)), read), **others}
        finding = replace(finding, named=())
    answer, first = extractor.answer(finding, readings)
    return answer.model_copy(update={"corrections": tuple(corrections)}), first


def _is_overruled(correction: Correction, newer: Sequence[Correction]) -> bool:
    """A thread cannot both be wrong and hold the reason, so the later word on that stands."""
    return any(
        other.thread == correction.thread and {other.kind, correction.kind} == {"quote", "wrong"}
        for other in newer
    )


def _wrong_threads(search: Search, corrections: Sequence[Correction]) -> set[int]:
    return {lineage.id_of(search.store, c.threads[0]) for c in corrections if c.kind == "wrong"}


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
    led = {"chance": 1.0, "answers": True, "reasons": tuple(reasons)}
    return read.model_copy(update=led) if agrees else Reading(thread=read.thread, **led)
