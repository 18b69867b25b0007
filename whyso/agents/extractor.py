"""The Extractor: gives the recorded answer, which is all quotes and needs no chat model.

`find` searches for the threads that may answer a question, and `answer` has the reader read them.
That is all that the first screen needs. `with_options` then mines the thread for its other options.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from whyso.agents.endings import possible_outcome
from whyso.agents.leading import together
from whyso.agents.mining import Mining
from whyso.agents.options import leading_reasons, with_decision
from whyso.agents.reversals import reversals_of
from whyso.agents.standing import with_standing
from whyso.agents.stated_sides import as_stated
from whyso.errors import WhysoError
from whyso.reader.reading import Reader, Reading
from whyso.reader.trained import TrainedReader
from whyso.records import Answer, Candidate, Notice, Reversal, Thread
from whyso.retrieval import lineage
from whyso.retrieval.candidates import candidates_for
from whyso.retrieval.gaps import gaps, missing_comments
from whyso.retrieval.landings import Landing, as_landed, landing_of, went_in_with
from whyso.retrieval.scope import Scope
from whyso.retrieval.search import Search

MOST_REASONS = 5
MOST_SHOWN = 3
MOST_ALSO = 2
MOST_THREADS = 5
MOST_LATER = 3
MOST_POSTS_MINED_QUICKLY = 250

# The least chance of answering at which another thread is mentioned.
_BESIDE_SURE, _BESIDE_UNSURE = 0.05, 0.01
# The least chance of answering at which a named thread is quoted; docs/reader.md has its effect.
_IF_NAMED = 0.2


@dataclass(frozen=True)
class Finding:
    """What search found for a question."""

    question: str
    spelt_out: str  # the question, with a title in place of each thread's key or link
    candidates: dict[int, Candidate]  # by thread id, the likeliest first
    named: Sequence[int] = ()  # the threads that it is known to be about


class Extractor:
    def __init__(self, search: Search, reader: TrainedReader, mining: Mining) -> None:
        self.search, self.reader, self.mining, self.store = search, reader, mining, search.store

    def narrowed(self, scope: Scope | None) -> "Extractor":
        return Extractor(self.search.narrowed(scope), self.reader, self.mining)

    def find(self, question: str, within: Sequence[int] = ()) -> Finding:
        """Given `within`, or if the question names threads, only those and their origins count."""
        spelt_out, named = lineage.spell_out(self.store, question)
        named = [*within] or named
        candidates = candidates_for(self.search, spelt_out, named, with_commits=not within)
        return Finding(question, spelt_out, candidates, named)

    def read(self, finding: Finding, reader: Reader | None = None) -> dict[int, Reading]:
        """By thread id, the thread with the best reason first. The trained reader by default."""
        candidates = finding.candidates
        known = {each.thread.identity: id for id, each in candidates.items()}

        def id_of(thread: Thread) -> int:
            # A reader with tools may have found threads of its own.
            return known.get(thread.identity) or lineage.id_of(self.store, thread)

        asked, found = finding.spelt_out, list(candidates.values())
        if reader:
            readings = reader.read(asked, found)
        else:
            parts = ([c for c in found if c.thread.in_repository == own] for own in (False, True))
            readings = together(*(self.reader.read(asked, own) if own else [] for own in parts))
            readings = as_stated(readings, asked)
        return {id_of(reading.thread): reading for reading in readings if reading.reasons}

    def answer(
        self, finding: Finding, readings: dict[int, Reading] | None = None, *, insist: bool = False
    ) -> tuple[Answer, int | None]:
        """The Answer, and the id of its first thread unless nothing is on record. It mines nothing.

        With `insist`, the best sentences are given even if they seem not to answer, as unsure.
        """
        readings = self.read(finding) if readings is None else readings
        if any(reading.false_premise for reading in readings.values()):
            ids = self._one_for_each_key([*readings, *finding.candidates], readings)
            listed = [reading for id, reading in readings.items() if id in ids]
            return _with_contrary(self._listing(finding, ids, readings), listed), None
        answers = any(reading.answers for reading in readings.values())
        if finding.named:
            # The reader takes a thread that it reads alone for all that a small store holds.
            may_answer = sum(reading.chance for reading in readings.values()) >= _IF_NAMED
            answers, insist = answers and may_answer, insist or may_answer
        if not (readings and (answers or insist)):
            nothing = self._listing(finding, [*finding.named, *finding.candidates], {})
            warnings = (*nothing.warnings, *missing_comments(self.store))
            return nothing.model_copy(update={"warnings": warnings}), None
        # A named thread leads, even if the best reason is in the thread that it grew from.
        first = [*(id for id in readings if id in finding.named), *finding.named, *readings][0]
        successors = lineage.linked(self.store, first, "continued_in")
        ids = self._one_for_each_key([first, *successors[:1], *readings], readings)
        first = ids[0]
        answer = self._listing(finding, ids, readings)
        # Only listed threads are quoted, so that the user can see where each sentence was said.
        answer = _with_reasons(answer, [r for id, r in readings.items() if id in ids], answers)
        if first in readings and not readings[first].thread.in_repository:
            answer = _with_choice(answer, readings[first], landing_of(self.store, first))
        answer = answer.model_copy(update={"went_in": went_in_with(self.store, first)})
        best = next(iter(readings.values()))
        return _with_written(self._with_later(answer, first, best), best), first

    def with_options(self, answer: Answer, id: int, *, quick: bool = False) -> Answer:
        """Mines the first thread, whose id is given, and fills in `decision` and `options`.

        A `quick` answer does not wait for a long thread to be mined. If the miner fails, the
        answer comes back as it was, with a warning.
        """
        thread = answer.threads[0]
        if thread.in_repository:  # It is one person's word, and weighs no options.
            return answer
        if not thread.mined:
            if quick and len(thread.posts) > MOST_POSTS_MINED_QUICKLY:
                return answer
            try:
                thread = with_standing(self.store, id, self.mining.as_read(id, thread, quick=quick))
            except WhysoError as error:
                text = f"The options in {thread.key} could not be mined: {error}."
                return with_warning(answer, Notice(code="model_failed", text=text))
        return with_decision(answer, thread, self.search.embedder)

    def _one_for_each_key(self, ids: list[int], readings: dict[int, Reading]) -> list[int]:
        """The threads to list. A quote names its thread by key, so no two may have the same one.

        Of two trackers' threads with one key, the one with the better reason takes the place.
        """
        keys = {id: reading.thread.key for id, reading in readings.items()}
        keys |= {id: self.store.heading(id).key for id in ids if id not in keys}
        holders = {key: id for id, key in reversed(keys.items())}
        return list(dict.fromkeys(holders[keys[id]] for id in ids))[:MOST_THREADS]

    def _listing(self, finding: Finding, ids: list[int], readings: dict[int, Reading]) -> Answer:
        """An Answer that says only which threads are nearest, and what was searched."""
        threads = []
        for id in list(dict.fromkeys(ids))[:MOST_THREADS]:
            # A sync may have changed the thread since it was read, and the quotes are from then.
            read = readings.get(id) or finding.candidates.get(id)
            thread = self.mining.as_known(id, read.thread if read else None)
            threads.append(with_standing(self.store, id, thread))
        return Answer(
            question=finding.question,
            status="not_recorded",
            threads=tuple(threads),
            searched=self.search.searched(),
            warnings=gaps(self.search),
        )

    def _with_later(self, answer: Answer, id: int, best: Reading) -> Answer:
        """The answer with what became of its first thread: its successors, and what undid it."""
        reversals = {reversal.thread.key: reversal for reversal in reversals_of(self.search, id)}
        also = answer.also
        if best.changed and not _has_namesake(best.changed[0], answer):
            thread, quote = best.changed
            also = tuple(other for other in also if other.thread != thread.key)
            if thread.key == answer.threads[0].key:
                also = (*also, quote)
            else:
                known = reversals.pop(thread.key, None)
                found = Reversal(
                    thread=thread, quote=quote, kind=known.kind if known else "replaced"
                )
                reversals = {thread.key: found} | reversals
        undone = tuple(reversals.values())[:MOST_LATER]
        continued_in = lineage.linked(self.store, id, "continued_in")
        successors = [with_standing(self.store, other) for other in continued_in]
        later = {t.key: t for t in [*(reversal.thread for reversal in undone), *successors]}
        update = {"reversals": undone, "later": tuple(later.values())[:MOST_LATER], "also": also}
        return answer.model_copy(update=update)


def with_warning(answer: Answer, warning: Notice) -> Answer:
    return answer.model_copy(update={"warnings": (*answer.warnings, warning)})


def _has_namesake(thread: Thread, answer: Answer) -> bool:
    """Whether the answer lists another tracker's thread under this one's key."""
    return any(own.key == thread.key and own.tracker != thread.tracker for own in answer.threads)


def _with_reasons(answer: Answer, readings: list[Reading], answers: bool) -> Answer:
    """The answer as answered. `answers` is False if the reader holds that nothing is on record."""
    ranked = sorted((r for each in readings for r in each.reasons), key=lambda r: r.rank)
    best, reasons = ranked[0], ranked[:MOST_REASONS]
    home, *others = sorted(readings, key=lambda reading: best not in reading.reasons)
    sure = answers and best.sure
    because = [r for r in reasons if sure and r.sure and r in home.reasons][:MOST_SHOWN]
    least = _BESIDE_SURE if sure else _BESIDE_UNSURE
    also = [reading.reasons[0] for reading in others if reading.chance >= least][:MOST_ALSO]
    found = {
        "status": "answered",
        "sure": sure,
        "reasons": tuple(reason.quote for reason in reasons),
        "because": tuple(reason.quote.id for reason in because),
        "also": tuple(reason.quote for reason in also),
        "context": {r.quote.id: r.context for r in (*reasons, *also) if r.context},
    }
    return answer.model_copy(update=found)


def _with_choice(answer: Answer, lead: Reading, landing: Landing) -> Answer:
    """The answer with what the reader marked in its first thread, besides the reasons."""
    said = [*leading_reasons(answer), lead.choice]
    against = tuple(quote for quote in lead.against if quote not in said)
    # A decision record's headings say how each option ended, so no guess may replace them.
    outcome = "open" if lead.thread.kind == "record" else lead.outcome
    outcome = possible_outcome(as_landed(lead.thread, landing), lead.choice, outcome)
    # Where the tracker shows no such thing and a commit does, the reader was misled.
    if outcome == "rejected" and landing.commits and lead.thread.ending != "done":
        outcome = "open"
    return answer.model_copy(update={"choice": lead.choice, "against": against, "outcome": outcome})


def _with_contrary(answer: Answer, readings: list[Reading]) -> Answer:
    """The answer to a question whose premise the record contradicts."""
    ranked = sorted((r for each in readings for r in each.reasons), key=lambda r: r.rank)
    found = {
        "contrary": tuple(reason.quote for reason in ranked),
        "context": {reason.quote.id: reason.context for reason in ranked if reason.context},
    }
    return _with_written(answer.model_copy(update=found), readings[0])


def _with_written(answer: Answer, best: Reading) -> Answer:
    """A model's own words stand only if the answer holds every quote that they cite."""
    quotes = [*answer.quotes(), *(reversal.quote for reversal in answer.reversals)]
    held = {quote.id for quote in quotes if quote}
    written = best.written if best.written and held >= set(best.written.cites) else None
    return answer.model_copy(update={"written": written, "partial": best.partial})
