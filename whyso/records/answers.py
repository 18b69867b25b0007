"""An answer to a question, and the analysis that follows it."""

from typing import Literal

from pydantic import BaseModel, Field

from whyso.records.corrections import Correction, Person
from whyso.records.precedents import Precedents
from whyso.records.store import Coverage, Notice
from whyso.records.threads import Outcome, Position, Quote, Reversal, Solution, Thread

Basis = Literal["recorded", "web", "inferred"]
# Of the decision as it was taken. So the reasons to turn an option down are gains.
Side = Literal["gain", "cost"]
Strategy = Literal["zero-shot", "cot", "agents"]


class ModelUse(BaseModel, frozen=True):
    """What a job asked of a chat model. Tokens are the server's counts, or else an estimate."""

    calls: int = 0
    tokens_sent: int = 0
    tokens_received: int = 0

    def __add__(self, other: "ModelUse") -> "ModelUse":
        return ModelUse(
            calls=self.calls + other.calls,
            tokens_sent=self.tokens_sent + other.tokens_sent,
            tokens_received=self.tokens_received + other.tokens_received,
        )


class WebPassage(BaseModel, frozen=True):
    id: str
    url: str
    text: str


Evidence = Quote | WebPassage


class Claim(BaseModel, frozen=True):
    """A sentence that a model wrote, which cites only what was found to support it.

    With no model set, it is the exact text of the one quote or web passage that it cites.
    """

    text: str
    basis: Basis
    cites: tuple[str, ...] = ()
    side: Side | None = None


class Aspect(BaseModel, frozen=True):
    name: str  # empty for the quotes that are about no clear quality
    definition: str = ""
    claims: tuple[Claim, ...]
    review: Literal["accepted", "revised", "failed"]
    struck: tuple[str, ...] = ()  # what the Reviewer took out
    struck_because: tuple[str, ...] = ()  # why, for each of those


class Analysis(BaseModel, frozen=True):
    aspects: tuple[Aspect, ...]
    tradeoff: tuple[Claim, ...]  # the final rationale, which is drawn from the aspects
    evidence: tuple[Evidence, ...]
    web_searches: tuple[str, ...] = ()  # the phrases that left the machine
    written_by: str | None = None  # the chat model's name, or None if every claim is a quote

    def claims(self) -> list[Claim]:
        of_aspects = (claim for aspect in self.aspects for claim in aspect.claims)
        return list(dict.fromkeys([*of_aspects, *self.tradeoff]))


class Answer(BaseModel, frozen=True):
    question: str
    status: Literal["answered", "not_recorded"]
    sure: bool = False  # that the first reason is the real one
    reasons: tuple[Quote, ...] = ()  # the best first
    because: tuple[str, ...] = ()  # the ids of those that a sure answer shows, at most three
    choice: Quote | None = None  # the option that was asked about, in the first thread
    against: tuple[Quote, ...] = ()
    outcome: Outcome = "open"  # of that option; open also where whyso is unsure
    asks_why: bool = Field(default=True, exclude=True)  # a follow-up may ask who objected, say
    positions: tuple[Position, ...] = ()  # of the first thread, if the question is who objected
    also: tuple[Quote, ...] = ()  # the best sentence of up to two other threads
    threads: tuple[Thread, ...] = ()
    context: dict[str, Quote] = {}  # by a quote's id, the sentence before it that it leans on
    decision: str | None = None  # the id of the first thread's Solution that was asked about
    options: tuple[str, ...] = ()  # the ids of its other Solutions that matter most
    went_in: tuple[Thread, ...] = ()  # the pull requests and commits that settled the first thread
    later: tuple[Thread, ...] = ()  # what undid the first thread, and then its successors
    reversals: tuple[Reversal, ...] = ()  # how each of the former undid it
    # These four come only from a chat model that has read the threads.
    written: Claim | None = None  # its own short answer, if the quotes that it cites support it
    partial: bool = False  # the record answers only a part of the question
    contrary: tuple[Quote, ...] = ()  # what shows that the question's premise is false
    read_by: str | None = None  # the model's name
    precedents: Precedents | None = None  # if the question is whether something has been tried
    corrections: tuple[Correction, ...] = ()  # of this question, the newest first
    # Those of a question that may be this one. They change nothing else in the answer.
    similar_corrections: tuple[Correction, ...] = ()
    people: tuple[Person, ...] = ()  # the likeliest to know, if nothing is on record
    saved_as: str | None = Field(default=None, exclude=True)  # the id of its SavedAnswer
    searched: Coverage
    analysis: Analysis | None = None
    model_use: ModelUse = ModelUse()  # for this question, the analysis included
    warnings: tuple[Notice, ...] = ()

    def quotes(self) -> list[Quote]:
        """The sentences that a reader picked."""
        return [
            *self.reasons,
            *filter(None, [self.choice]),
            *self.against,
            *self.also,
            *self.contrary,
        ]

    def solutions(self) -> list[Solution]:
        """The decision, then the options."""
        by_id = {solution.id: solution for t in self.threads[:1] for solution in t.solutions}
        return [by_id[id] for id in (self.decision, *self.options) if id]


class SavedAnswer(BaseModel, frozen=True):
    """An answer as a visitor last saw it, less what has since left the store."""

    id: str  # It cannot be guessed, so it may stand in a link.
    date: str
    answer: Answer  # Its threads have no posts.
    follows: str | None = None  # for a follow-up, the question that set the subject


class Conversation(BaseModel, frozen=True):
    name: str
    title: str  # its first question
    date: str  # of its last
    answers: int


class Explanation(BaseModel, frozen=True):
    problem: str
    decision: str
    strategy: Strategy
    analysis: Analysis
    model_use: ModelUse = ModelUse()
    warnings: tuple[Notice, ...] = ()


class Step(BaseModel, frozen=True):
    """What one agent has just done."""

    agent: str
    text: str
    aspect: Aspect | None = None
