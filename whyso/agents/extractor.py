"""The Extractor: gives the recorded answer, which is all quotes and needs no chat model.

`find` searches for the threads that may answer a question. `answer` mines the best of them, has
each one read for its reasons, and picks the reasons to show and the threads that came later.
"""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import pairwise
from math import inf

from whyso.agents.mining import Mining
from whyso.agents.origin import decided_it, origins_first, subject_of
from whyso.agents.reasons import Reading, argue_about_values, read_for_reasons
from whyso.agents.rivals import Matters
from whyso.records import Answer, Notice, Quote, Solution, Thread
from whyso.retrieval import lineage
from whyso.retrieval.ranking import weigh
from whyso.retrieval.search import Hit, Search

MOST_REASONS = 5
MOST_THREADS = 5
MOST_OPTIONS = 3
MOST_LATER = 3

# Scores are log odds, so these say: a third as likely as the best thread, and a twentieth.
_RIVAL = 1.1
_AKIN = 3.0
_WORTH_MINING = 0.3  # reading a rival further behind finds no more reasons on dev
_ORIGIN = 0.5  # how far a thread that the best one grew from may lag behind it
_LIKELY_ASKED = 0.35
_BELIEVED = 2  # threads
_SIGNS_OF_AN_ANSWER = ("logit", "second_logit", "cosine", "coverage", "names")
_STALE_AFTER_DAYS = 7
_LEANS_ON_THE_LAST = re.compile(
    r"(?:(?:And|But|So|Also),? )?(?:That|These|Those|They|It|Otherwise|Then|Because|Which|Hence"
    r"|This (?:is|was|would|will|way|can|could|should|means|makes|has|\w+s))\b"
)


@dataclass(frozen=True)
class Finding:
    """The threads that search found for a question, best first."""

    question: str
    hits: list[Hit]
    named: bool = False  # the question says which thread it is about
    confidence: float = inf  # log odds that an answer is on record


class Extractor:
    def __init__(self, search: Search, mining: Mining) -> None:
        self.search, self.mining, self.store = search, mining, search.store

    def find(self, question: str) -> Finding:
        named = lineage.named_in(self.store, question)
        if named:
            hits = self.search.threads(question, including=named)
            return Finding(question, sorted(hits, key=lambda hit: hit.thread not in named), True)
        subject = subject_of(question)
        if subject and (hits := origins_first(self.search, question, subject)):
            decided = decided_it(self.store.heading(hits[0].thread), question, subject)
            return Finding(question, hits, confidence=inf if decided else self._confidence(hits))
        hits = self._latest_first(self.search.threads(question))
        only_bugs = subject and all(self.store.heading(hit.thread).bug for hit in hits[:1])
        return Finding(question, hits, confidence=-inf if only_bugs else self._confidence(hits))

    def answer(self, finding: Finding) -> Answer:
        question, hits = finding.question, finding.hits
        sure = finding.confidence >= self.search.ranking.threshold
        readings = self.read(finding) if sure else []
        argued = finding.named or argue_about_values(question, [r for _, r in readings])
        reasons = self._best_reasons(readings) if argued else []
        sure = bool(reasons)
        # As they were read, because a sync may have changed the stored ones meanwhile.
        read = {hit.thread: reading.mined.thread for hit, reading in readings}
        if hits and not readings:
            # The premise may be false, so show what the nearest thread really decided.
            self.mining.mined(hits[0].thread)
        first = [hit.thread for hit in hits[:1]]
        successors = lineage.linked(self.store, first[0], "continued_in") if sure else []
        ids = list(dict.fromkeys([*first, *successors, *read, *(hit.thread for hit in hits)]))
        threads = tuple(read.get(id) or self.mining.as_known(id) for id in ids[:MOST_THREADS])
        answer = Answer(
            question=question,
            status="not_recorded",
            threads=threads,
            searched=self.store.coverage(),
            warnings=tuple(self._warnings()),
        )
        if not sure:
            return answer
        # Every reason's thread is listed, so that a reader can see where it was said.
        reasons = [quote for quote in reasons if quote.thread in {t.key for t in threads}]
        lead, reading = readings[0]
        return with_reasons(answer, reasons, *self._asked_and_others(reading)).model_copy(
            update={"later": tuple(self._later(lead, hits, threads[0]))}
        )

    def about(self, thread: int, question: str) -> Answer:
        """Answered from this thread, and the one that it grew from."""
        return self.answer(Finding(question, [self.search.hit(question, thread)], named=True))

    def read(self, finding: Finding) -> list[tuple[Hit, Reading]]:
        """Mines the best thread, the one that it grew from, and its closest rival."""
        if not finding.hits:
            return []
        question, (lead, *others) = finding.question, finding.hits
        hits = {lead.thread: lead}
        for id in lineage.origins(self.store, lead.thread)[:1]:
            own = next((h for h in others if h.thread == id), None) or self.search.hit(question, id)
            hits[id] = replace(own, score=max(own.score, lead.score - _ORIGIN))
        for rival in [] if finding.named else others[:1]:
            if rival.score > lead.score - _WORTH_MINING:
                hits.setdefault(rival.thread, rival)
        return [
            (hit, read_for_reasons(self.search, question, hit, self.mining.mined(hit.thread)))
            for hit in hits.values()
        ]

    def _confidence(self, hits: list[Hit]) -> float:
        weights = self.search.ranking.confidence
        return max((weigh(weights, confidence_features(h)) for h in hits[:_BELIEVED]), default=-inf)

    def _asked_and_others(self, reading: Reading) -> tuple[Solution | None, list[Solution]]:
        """The Solution asked about and its rivals; if that is unsure, just the nearest ones."""
        if reading.chance < _LIKELY_ASKED:
            return None, reading.solutions
        asked, *others = reading.solutions
        matters = Matters(reading.mined.thread, self.search.embedder)
        return asked, [other for other in others if matters.are_rivals(asked, other)]

    def _best_reasons(self, readings: list[tuple[Hit, Reading]]) -> list[Quote]:
        """By the chance that the thread is the right one, and the sentence its reason."""
        chances: dict[Quote, float] = {}
        for hit, reading in readings:
            weight = min(hit.score, readings[0][0].score) - reading.weight()
            chances |= {reason.quote: weight + reason.score for reason in reading.reasons}
        distinct: dict[str, Quote] = {}
        for quote in sorted(chances, key=lambda quote: -chances[quote]):
            distinct.setdefault(quote.text, quote)
        return list(distinct.values())[:MOST_REASONS]

    def _latest_first(self, hits: list[Hit]) -> list[Hit]:
        """A decision that replaced the best thread's leads, if it fits about as well."""
        close = [hit for hit in hits[1:] if hit.score > hits[0].score - _RIVAL]
        newer = [hit for hit in close if self._went_in_after(hit, hits[0])]
        kin = self._kin(hits[0].thread, self.store.thread(hits[0].thread)) if newer else set()
        latest = next((hit for hit in newer if hit.thread in kin), None)
        return sorted(hits, key=lambda hit: hit is not latest)

    def _went_in_after(self, newer: Hit, older: Hit) -> bool:
        """Whether both went in, and the newer was raised after the older was settled."""
        new, old = self.store.heading(newer.thread), self.store.heading(older.thread)
        return new.ending == old.ending == "done" and (new.created or "") > lineage.date_of(old)

    def _later(self, best: Hit, hits: list[Hit], lead: Thread) -> list[Thread]:
        """Newer threads that link to the best one, or fit the question and share a rare name."""
        id = best.thread
        kin = self._kin(id, lead)
        akin = [hit.thread for hit in hits if hit.thread in kin and hit.score > best.score - _AKIN]
        candidates = map(
            self.store.heading, dict.fromkeys(akin + lineage.neighbours(self.store, id))
        )
        newer = [thread for thread in candidates if lineage.is_later(thread, lead)]
        newer.sort(key=lambda thread: (thread.key != lead.continued_in, thread.ending != "done"))
        return sorted(newer[:MOST_LATER], key=lineage.date_of)

    def _kin(self, id: int, thread: Thread) -> set[int]:
        return lineage.sharing_rare_names(self.store, id, thread) | {
            *lineage.neighbours(self.store, id)
        }

    def _warnings(self) -> list[Notice]:
        warnings = []
        if self.search.index.is_partial():
            text = "Some passages can be found by keyword only so far; `whyso sync` embeds them."
            warnings.append(Notice(code="partly_indexed", text=text))
        for source in self.store.sources():
            if source.live and not source.read:
                text = f"{source.name} has not been read to its end; `whyso sync` goes on with it."
                warnings.append(Notice(code="source_incomplete", text=text))
            elif source.live and source.read:
                days = (datetime.now(UTC) - datetime.fromisoformat(source.read)).days
                if days >= _STALE_AFTER_DAYS:
                    text = f"{source.name} was last read {days} days ago; `whyso sync` updates it."
                    warnings.append(Notice(code="source_stale", text=text))
        return warnings


def confidence_features(hit: Hit) -> dict[str, float]:
    """Nothing here compares threads with each other, so it holds on a tracker of any size."""
    return {"bias": 1.0} | {name: hit.features[name] for name in _SIGNS_OF_AN_ANSWER}


def with_reasons(
    answer: Answer, reasons: list[Quote], asked: Solution | None, others: list[Solution]
) -> Answer:
    """The answer as answered."""
    context = {}
    for thread in answer.threads:
        sentences = thread.sentences() if any(q.thread == thread.key for q in reasons) else []
        for before, quote in pairwise(sentences):
            leans = before.post == quote.post and _LEANS_ON_THE_LAST.match(quote.text)
            if leans and quote in reasons and before not in reasons:
                context[quote.id] = before
    argued_over = [s for s in others if s.arguments or s.outcome != "open"]
    return answer.model_copy(
        update={
            "status": "answered",
            "reasons": tuple(reasons),
            "context": context,
            "decision": asked.id if asked else None,
            "options": tuple(solution.id for solution in argued_over[: MOST_OPTIONS + (not asked)]),
        }
    )
