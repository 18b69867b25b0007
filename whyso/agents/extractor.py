"""The Extractor: gives the recorded answer, which is all quotes and needs no chat model.

`find` searches for the threads that may answer a question, and `answer` has the reader read them.
That is all that the first screen needs. `with_options` then mines the thread for its other options.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from whyso.agents.mining import Mining
from whyso.reader.reading import Reader, Reading
from whyso.records import Answer, Candidate, Notice, Thread
from whyso.retrieval import lineage
from whyso.retrieval.candidates import candidates_for
from whyso.retrieval.search import Search

MOST_REASONS = 5
MOST_SHOWN = 3
MOST_ALSO = 2
MOST_THREADS = 5
MOST_LATER = 3

# The least chance of answering at which another thread is mentioned.
_BESIDE_SURE, _BESIDE_UNSURE, _AKIN = 0.05, 0.01, 0.03
_STALE_AFTER_DAYS = 7


@dataclass(frozen=True)
class Finding:
    """What search found for a question."""

    question: str
    spelt_out: str  # the question, with a title in place of each thread's key or link
    candidates: dict[int, Candidate]  # by thread id, the likeliest first
    named: Sequence[int] = ()  # the threads that it is known to be about


class Extractor:
    def __init__(self, search: Search, reader: Reader, mining: Mining) -> None:
        self.search, self.reader, self.mining, self.store = search, reader, mining, search.store

    def find(self, question: str, within: Sequence[int] = ()) -> Finding:
        """Given `within`, or if the question names threads, only those and their origins count."""
        spelt_out, named = lineage.spell_out(self.store, question)
        named = [*within] or named
        return Finding(question, spelt_out, candidates_for(self.search, spelt_out, named), named)

    def answer(self, finding: Finding, *, insist: bool = False) -> tuple[Answer, int | None]:
        """The Answer, and the id of its first thread.

        With `insist`, the best sentences are given even if they seem not to answer, as unsure.
        """
        ids = {id(candidate.thread): own for own, candidate in finding.candidates.items()}
        found = self.reader.read(finding.spelt_out, list(finding.candidates.values()))
        readings = {ids[id(reading.thread)]: reading for reading in found}
        answers = any(reading.answers for reading in found)
        if not (answers or (insist and found)):
            return self._listing(finding, [*finding.named, *finding.candidates]), None
        # A named thread leads, even if the best reason is in the thread that it grew from.
        first = next((own for own in readings if own in finding.named), next(iter(readings)))
        lead = readings[first]
        reasons = sorted((r for reading in found for r in reading.reasons), key=lambda r: r.rank)
        successors = lineage.linked(self.store, first, "continued_in")
        answer = self._listing(finding, [first, *successors[:1], *readings])
        # Every quote's thread is listed, so that the user can see where it was said.
        listed = {thread.key for thread in answer.threads}
        reasons = [reason for reason in reasons if reason.quote.thread in listed]
        best, best_few = reasons[0], reasons[:MOST_REASONS]
        sure = answers and best.sure
        shown = [r for r in best_few if sure and r.sure and r.quote.thread == best.quote.thread]
        because = [reason.quote for reason in shown[:MOST_SHOWN]]
        also = [r.reasons[0] for r in found[1:] if r.thread.key in listed and _may_answer(r, sure)]
        marks = {
            "status": "answered",
            "sure": sure,
            "reasons": tuple(reason.quote for reason in best_few),
            "because": tuple(quote.id for quote in because),
            "choice": lead.choice,
            "against": tuple(
                q for q in lead.against if q not in (*because, best.quote, lead.choice)
            ),
            "outcome": lead.outcome,
            "also": tuple(reason.quote for reason in also[:MOST_ALSO]),
            "context": {r.quote.id: r.context for r in (*best_few, *also[:MOST_ALSO]) if r.context},
            "later": tuple(self._later(first, lead.thread, readings)),
        }
        return answer.model_copy(update=marks), first

    def _listing(self, finding: Finding, ids: list[int]) -> Answer:
        """An Answer that says only which threads are nearest, and what was searched."""
        threads = []
        for id in list(dict.fromkeys(ids))[:MOST_THREADS]:
            thread, read = self.mining.as_known(id), finding.candidates.get(id)
            # A sync may have changed the thread since it was read, and the quotes are from then.
            threads.append(read.thread if read and read.thread.posts != thread.posts else thread)
        return Answer(
            question=finding.question,
            status="not_recorded",
            threads=tuple(threads),
            searched=self.store.coverage(),
            warnings=tuple(self._warnings()),
        )

    def _later(self, id: int, lead: Thread, readings: dict[int, Reading]) -> list[Thread]:
        """The thread that went on from this one, and newer changes to the same matter that went in.

        The same matter is one that the reader finds an answer in too, and that is tied to this
        thread by a link or by a rare name from the code.
        """
        linked = lineage.neighbours(self.store, id)
        kin = {*linked, *lineage.sharing_rare_names(self.store, id, lead)}
        akin = [r.thread for own, r in readings.items() if own in kin and r.chance >= _AKIN]
        changed = [t for t in akin if t.ending == "done" and lineage.is_later(t, lead)]
        successors = map(self.store.heading, lineage.linked(self.store, id, "continued_in"))
        later = {thread.key: thread for thread in [*successors, *changed]}
        return sorted(list(later.values())[:MOST_LATER], key=lineage.date_of)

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


def _may_answer(reading: Reading, beside_a_sure_answer: bool) -> bool:
    return reading.chance >= (_BESIDE_SURE if beside_a_sure_answer else _BESIDE_UNSURE)
