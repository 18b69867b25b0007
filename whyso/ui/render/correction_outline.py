"""What is shown of people's corrections, and of whom to ask. terminal/ and markdown/ draw it."""

import shlex
from dataclasses import dataclass, replace

from whyso.records import Answer, Correction, CorrectionKind, Quote, Thread, alias_of
from whyso.ui.render import wording
from whyso.ui.render.outline import Outline, sentences_shown

HEADINGS: dict[CorrectionKind, str] = {
    "quote": "Corrected",
    "note": "Team note",
    "wrong": "Corrected",
    "outdated": "Outdated",
}
MAY_KNOW = "May know"
_SAYS: dict[CorrectionKind, str] = {
    "quote": "marked this as the reason",
    "note": "wrote this down. It is not a quote of the discussion",
    "wrong": "said that this is the wrong thread",
    "outdated": "said that this no longer holds",
}
_SIMILAR = "Similar question"
_MADE_FOR = "This correction was made for “{}”, and does not change the answer above."
_BELOW = "marked the reason that is quoted below"
_LACKING = "It does not apply for now: the store lacks what it is about."
_BESIDE_A_NOTE = "The threads themselves do not answer this."
_LONGEST_IN_A_COMMAND = 100


@dataclass(frozen=True)
class Told:
    """One correction, in the order to draw it."""

    heading: str
    by: str  # who said what, and when
    note: str  # in that person's words, which are never drawn as a quote
    quote: Quote | None
    threads: list[tuple[str, Thread | str]]  # after a lead; a bare key if the store lacks it
    remarks: list[str]


def told(correction: Correction, answer: Answer | None = None) -> Told:
    """Above an `answer`, it does not repeat a sentence that the answer quotes."""
    quote, says = correction.quote, _SAYS[correction.kind]
    keys = [("in " if quote else "", correction.thread), ("now: ", correction.newer)]
    if answer and quote and quote.id in answer.because and quote.text in sentences_shown(answer):
        quote, says, keys = None, _BELOW, []
    remarks = [] if correction.applies else [_LACKING]
    if answer and correction.question.casefold() != answer.question.casefold():
        remarks.append(f"The question then was: {correction.question}")
    return Told(
        heading=HEADINGS[correction.kind],
        by=f"On {wording.day(correction.date)}, {correction.author} {says}.",
        note=correction.text,
        quote=quote,
        threads=[(lead, correction.heading(key) or alias_of(key)) for lead, key in keys if key],
        remarks=remarks,
    )


def told_as_similar(correction: Correction) -> Told:
    """Beneath the answer to a question that may or may not be its own."""
    shown = told(correction)
    by = f"{_MADE_FOR.format(correction.question)} {shown.by}"
    return replace(shown, heading=_SIMILAR, by=by)


def has_note(answer: Answer) -> bool:
    return any(correction.kind == "note" for correction in answer.corrections)


def verdict(answer: Answer, shown: Outline) -> str | None:
    """Under a note, "nothing on record" would seem to deny it."""
    if shown.level == "not_recorded" and has_note(answer):
        return _BESIDE_A_NOTE
    return wording.VERDICTS.get(shown.level)


def how_to_write_down(answer: Answer) -> str | None:
    """Only where a reason was asked of the store, and nobody has given one."""
    is_unknown = answer.status == "not_recorded" and not (answer.contrary or has_note(answer))
    if not (is_unknown and answer.asks_why) or answer.searched.keywords:
        return None
    is_short = len(answer.question) <= _LONGEST_IN_A_COMMAND and answer.question[0] != "-"
    question = shlex.quote(answer.question) if is_short else "QUESTION"
    return f"To write the reason down: whyso correct {question} --note TEXT"
