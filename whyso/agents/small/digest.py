"""A Brief, cut down to the few sentences that a small model can keep in view."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten

from whyso.agents.brief import Brief
from whyso.records import Answer, Outcome, Quote
from whyso.text.words import without_urls

_MOST_ARGUMENTS = 12
_GIVEN_CHARACTERS = 3000
_FEWEST_CHARACTERS = 40


@dataclass(frozen=True)
class Digest:
    problem: str
    decision: str
    subject: str  # a few words on it that are fit to search for
    outcome: Outcome = "adopted"
    reasons: tuple[Quote, ...] = ()  # the best first
    pros: tuple[Quote, ...] = ()
    cons: tuple[Quote, ...] = ()
    statements: tuple[Quote, ...] = ()  # where the problem and the decision are stated

    def arguments(self) -> list[Quote]:
        return list(dict.fromkeys([*self.reasons, *self.pros, *self.cons]))[:_MOST_ARGUMENTS]

    def favours(self, argument: Quote | None) -> bool:
        """Whether an argument is for the decision.

        One of unknown stance is taken to support the way that the matter was settled.
        """
        if argument in (*self.pros, *self.cons):
            return argument in self.pros
        return self.outcome != "rejected"

    def is_helped(self, arguments: Sequence[Quote]) -> bool:
        """Whether an aspect with these arguments, the best first, is weighed as a gain."""
        return self.favours(arguments[0] if arguments else None)


def digest_of(brief: Brief) -> Digest:
    if brief.answer:
        return _of_answer(brief.answer, brief.asked)
    return Digest(
        problem=clipped(brief.problem, _GIVEN_CHARACTERS),
        decision=clipped(brief.decision, _GIVEN_CHARACTERS),
        subject=brief.asked,
    )


def _of_answer(answer: Answer, subject: str) -> Digest:
    """The reader's marks come first, and the miner's Solution fills in what they leave out."""
    thread = answer.threads[0]
    mined = answer.solutions()[0] if answer.decision else None
    marked = [answer.choice] if answer.choice else []
    stating = list(dict.fromkeys([*marked, *(mined.quotes if mined else ())]))[:2]
    outcome = mined.outcome if mined and answer.outcome == "open" else answer.outcome
    pros = [quote for quote in mined.argued("pro") if quote not in answer.against] if mined else []
    cons = [quote for quote in mined.argued("con") if quote not in answer.against] if mined else []
    if outcome == "rejected":  # What weighed against turning an option down speaks for it.
        pros = [*answer.against, *pros]
    else:
        cons = [*answer.against, *cons]
    problem = [thread.title.rstrip(".") + ".", *(quote.text for quote in thread.problem[:2])]
    return Digest(
        problem=clipped(" ".join(problem), 300),
        decision=clipped(" ".join(quote.text for quote in stating) or subject, 300),
        subject=subject,
        outcome=outcome,
        reasons=tuple(quote for quote in answer.reasons if quote.thread == thread.key),
        pros=tuple(pros),
        cons=tuple(cons),
        statements=(*stating, *thread.problem[:2]),
    )


def long_enough(quotes: Sequence[Quote]) -> list[Quote]:
    """Leaves out the sentences that are too short to be understood without their thread."""
    return [quote for quote in quotes if len(quote.text) >= _FEWEST_CHARACTERS]


def clipped(text: str, characters: int) -> str:
    return shorten(without_urls(text), characters, placeholder=" ...")
