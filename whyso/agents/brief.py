"""What the agents are to analyse: a recorded answer, or a decision that the user describes."""

from collections.abc import Sequence
from dataclasses import dataclass

from whyso.records import Answer, WebPassage


@dataclass(frozen=True)
class Brief:
    # The user's own words, with no text from any thread. Only these may shape a web search.
    asked: str
    answer: Answer | None = None
    thread: int | None = None  # the id of the answer's first thread
    # `explain` gives these two in place of an answer.
    problem: str = ""
    decision: str = ""
    avoid: Sequence[str] = ()  # web pages that must not serve as background
    pages: Sequence[WebPassage] = ()  # what the web search found


def given_brief(problem: str, decision: str, avoid: Sequence[str]) -> Brief:
    return Brief(f"{decision} {problem}", problem=problem, decision=decision, avoid=avoid)
