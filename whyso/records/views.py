"""What history, blame, adr and review give."""

from typing import Literal

from pydantic import BaseModel

from whyso.records.answers import Answer
from whyso.records.precedents import Rule
from whyso.records.store import Coverage, Notice
from whyso.records.threads import Outcome, Quote, Reversal, Solution, Thread

# A comment in the code, a commit's message, a review comment on the file, or the rest of a thread.
SaidIn = Literal["comment", "commit", "review", "thread"]


class Change(BaseModel, frozen=True):
    """One line of a history."""

    date: str | None
    thread: Thread
    quote: Quote | None
    outcome: Outcome


class History(BaseModel, frozen=True):
    topic: str
    changes: tuple[Change, ...]
    searched: Coverage
    warnings: tuple[Notice, ...] = ()


class Commit(BaseModel, frozen=True):
    hash: str
    author: str
    date: str | None
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class LineReason(BaseModel, frozen=True):
    """A sentence that says why lines of code are as they are.

    A quote from a comment has `FILE:LINE` as its thread, and one from a commit has the hash.
    """

    said_in: SaidIn
    quote: Quote
    context: Quote | None = None  # the sentence before it, if it cannot stand alone
    line: int | None = None  # where its comment starts, if it is from one


class Origin(BaseModel, frozen=True):
    """A commit that gave some of the lines their meaning, and the keys of its threads."""

    commit: Commit
    lines: int
    threads: tuple[str, ...]
    missing: tuple[str, ...]  # named by the commit or its merge, but not in the store
    reasons: tuple[LineReason, ...] = ()  # the best first
    reverted_by: Commit | None = None
    reversals: tuple[Reversal, ...] = ()  # of its threads' decisions


class Blame(BaseModel, frozen=True):
    place: str
    origins: tuple[Origin, ...]  # those with the most lines, of `total`
    total: int
    answers: tuple[Answer, ...]  # one a thread
    turned_down: tuple[Solution, ...]  # the alternatives that were rejected or argued against
    later: tuple[Thread, ...]  # the threads of the origins' reversals
    searched: Coverage
    warnings: tuple[Notice, ...] = ()


class DiffReview(BaseModel, frozen=True):
    """What is on record about the lines that a local change alters or removes."""

    touched: tuple[Blame, ...]  # one for each commit with the most such lines, of `total`
    total: int
    searched: Coverage
    warnings: tuple[Notice, ...] = ()


class Decision(BaseModel, frozen=True):
    """One of a thread's Solutions, with the others sorted into its rivals and separate matters."""

    thread: Thread  # its `decision` is the one that is recorded
    solution: Solution | None  # None if whyso can point to no sentence that states the option
    rivals: tuple[Solution, ...]
    separate: tuple[Solution, ...]


class Point(BaseModel, frozen=True):
    """A design concern: where a reviewer proposed a Solution, or objected to one."""

    kind: Literal["proposal", "objection"]
    solution: str
    quote: Quote
    unanswered: bool


class Participant(BaseModel, frozen=True):
    name: str
    arguments: int
    quote: Quote


class Review(BaseModel, frozen=True):
    thread: Thread
    points: tuple[Point, ...]  # the unanswered first
    earlier: tuple[Thread, ...]
    reversals: dict[str, tuple[Reversal, ...]] = {}  # by the key of `thread` or an earlier one
    rules: tuple[Rule, ...] = ()  # that bear on it
    people: tuple[Participant, ...]  # who argued in the earlier threads
    searched: Coverage
    warnings: tuple[Notice, ...] = ()
