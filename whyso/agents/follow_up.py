"""Questions that lean on the turn before: "why not the other one?", "who objected?"."""

import re
from collections.abc import Sequence
from typing import TypedDict

from whyso.agents.extractor import MOST_REASONS, Extractor, with_reasons
from whyso.agents.reasons import asks_why_not
from whyso.records import Answer, Quote, Solution, Thread
from whyso.text.words import stems

_OTHER = re.compile(r"\b(?:others?|alternatives?|else|second|instead|rivals?)\b", re.IGNORECASE)
_AGAINST = re.compile(
    r"\b(?:disagree\w*|oppos\w*|downsides?|drawbacks?|cons|concerns?|risks?|costs?|worr\w+)\b",
    re.IGNORECASE,
)
_ABOUT_THE_END = re.compile(r"\b(?:outcome|end|merged|happened|when|finally)\b", re.IGNORECASE)
_ABOUT_THE_START = re.compile(r"\b(?:propos\w+|suggest\w+|idea|consider\w+)\b", re.IGNORECASE)
_POINTS_BACK = re.compile(
    r"^\W*(?:and|but|so|what about|how about)\b|\b(?:it|they|them|there)\b|\b(?:that|this)\W*$",
    re.IGNORECASE,
)
_ASKS = re.compile(r"\b(?:why|who|what|when|how|which)\b", re.IGNORECASE)
# Words that ask about any discussion, and so name no subject.
_GENERIC = stems(
    """alternative anybody anyone approach against agreed argued argument advantages benefits chosen
    choose chose concerns cons considered costs decided decision details disagreed discussed
    downsides drawbacks dropped else end explain favor favour finally first go happened idea ideas
    main make made merged objected objections ones opposed option options others outcome people
    picked please preferred proposal proposed pros raised reason reasons rejected risk risks rival
    said say second solution suggested supported take taken team tell think thought turned
    down use used way went worried wrong"""
)
_MOST_OWN_WORDS = 3


class Turn(TypedDict):
    """What the checkpointer keeps of the last answered question."""

    question: str
    thread: int
    decision: str | None


def follows(question: str, thread: Thread) -> bool:
    """Whether the question has no subject of its own, or points back and stays in the thread."""
    own = stems(question) - _GENERIC
    if not own:
        return bool(stems(question) or _ASKS.search(question))
    if len(own) > _MOST_OWN_WORDS or not _POINTS_BACK.search(question):
        return False
    return own <= stems(" ".join([thread.title, *(quote.text for quote in thread.sentences())]))


def answer_follow_up(extractor: Extractor, question: str, turn: Turn) -> Answer:
    """Answered from the same thread, or not at all."""
    has_subject = bool(stems(question) - _GENERIC)
    asked = question if has_subject else turn["question"]
    answer = extractor.about(turn["thread"], asked).model_copy(update={"question": question})
    if has_subject or answer.status != "answered":
        return answer
    ranked = list({s.id: s for s in [*answer.solutions(), *answer.threads[0].solutions]}.values())
    ranked.sort(key=lambda solution: solution.id != turn["decision"])
    if _OTHER.search(question):
        ranked = ranked[1:] + ranked[:1] if len(ranked) > 1 else []
    reasons = _asked_for(question, ranked)[:MOST_REASONS]
    if reasons:
        return with_reasons(answer, reasons, ranked[0], ranked[1:])
    return Answer(
        question=question,
        status="not_recorded",
        threads=answer.threads[:1],
        searched=answer.searched,
        warnings=answer.warnings,
    )


def _asked_for(question: str, ranked: Sequence[Solution]) -> list[Quote]:
    if not ranked:
        return []
    if asks_why_not(question) or _AGAINST.search(question):
        return ranked[0].argued("con")
    if _ABOUT_THE_END.search(question):
        return list(ranked[0].outcome_quotes)
    if _OTHER.search(question) and "why" not in question.lower():
        return [solution.quotes[0] for solution in ranked[:-1]]
    if _ABOUT_THE_START.search(question):
        return list(ranked[0].quotes[:2])
    return ranked[0].argued("pro") or ranked[0].argued()
