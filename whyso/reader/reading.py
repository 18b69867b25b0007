"""What any reader is given, and what it gives back."""

from collections.abc import Sequence
from typing import Protocol

from pydantic import BaseModel

from whyso.records import Candidate, Claim, Outcome, Quote, Thread


class Reason(BaseModel, frozen=True):
    quote: Quote
    rank: int  # among the reasons of all the threads read, where the best is 0
    sure: bool = False  # enough to be shown as a reason, and not only as a possible one
    context: Quote | None = None  # the sentence before it, if it cannot stand alone


class Reading(BaseModel, frozen=True):
    """One thread, read with a question in view. What the reader is unsure of is left out."""

    thread: Thread
    chance: float  # that this thread answers the question; comparable between questions
    answers: bool  # False if the reader holds that nothing is on record
    reasons: tuple[Reason, ...] = ()  # the sentences most like a reason, the best first
    choice: Quote | None = None  # the option asked about
    against: tuple[Quote, ...] = ()
    outcome: Outcome = "open"
    # The trained reader's score of each sentence that it read, by the Quote's id.
    promise: dict[str, float] = {}
    # Only a chat model says these, and only in its first Reading.
    written: Claim | None = None
    changed: tuple[Thread, Quote] | None = None  # where the decision was later reversed
    partial: bool = False  # the record answers only a part of the question
    false_premise: bool = False  # then `reasons` show what is really so


class Reader(Protocol):
    def read(self, question: str, candidates: Sequence[Candidate]) -> list[Reading]:
        """The thread with the best reason comes first."""
