"""What is shown of an analysis that is all quotes. terminal/ and html/ each draw it."""

from dataclasses import dataclass

from whyso.records import Analysis, Answer, Evidence, Quote, Side, alias_of
from whyso.ui.render import wording
from whyso.ui.render.outline import sentences_shown

_MOST_STRUCK = 2


@dataclass(frozen=True)
class Entry:
    # A plain string points to sentences that the answer shows, or says that none was found.
    said: Evidence | str
    note: str = ""  # the aspect that it is about, or why it was struck
    where: str = ""  # the key of its thread, if that is not the one that the answer is from


@dataclass(frozen=True)
class Ledger:
    sides: dict[Side, list[Entry]]
    struck: list[Entry]


def ledger(analysis: Analysis, answer: Answer | None) -> Ledger | str:
    """The gains beside the costs, or one line if they add nothing to the answer above them."""
    above = sentences_shown(answer) if answer else set()
    by_text = {item.text: item for item in analysis.evidence}
    by_id = {item.id: item for item in analysis.evidence}
    aspect_of = {claim: aspect.name for aspect in analysis.aspects for claim in aspect.claims}
    judged = {claim.text for claim in analysis.tradeoff}
    judged |= {text for aspect in analysis.aspects for text in aspect.struck}

    def side_of(side: Side) -> list[Entry]:
        claims = [claim for claim in analysis.tradeoff if claim.side == side]
        old = [claim.text for claim in claims if claim.text in above]
        if answer and not claims:  # "None was found" must not contradict the answer's headings.
            old = [text for text in _headed_as(side, answer) if text in above - judged]
        new = [claim for claim in claims if claim.text not in above]
        entries = [Entry(wording.quoted_above(old))] if old else []
        entries += [_entry(by_id[c.cites[0]], aspect_of.get(c, ""), answer) for c in new]
        return entries or [Entry(wording.NONE_FOUND[side])]

    struck = [
        Entry(wording.quoted_above([text]), why)
        if text in above
        else _entry(by_text[text], why, answer)
        for aspect in analysis.aspects
        for text, why in zip(aspect.struck, aspect.struck_because, strict=True)
    ]
    # That a quote of the answer does not stand is the most useful thing to be told.
    struck.sort(key=lambda entry: not isinstance(entry.said, str))
    if not struck and (line := _if_nothing_to_add(analysis, answer, above)):
        return line
    return Ledger({side: side_of(side) for side in wording.SIDES}, struck[:_MOST_STRUCK])


def _headed_as(side: Side, answer: Answer) -> list[str]:
    """The sentences that the answer itself gives as reasons, or as weighing the other way."""
    because = [quote for quote in answer.reasons if quote.id in answer.because]
    return [quote.text for quote in (because if side == "gain" else answer.against)]


def _if_nothing_to_add(analysis: Analysis, answer: Answer | None, above: set[str]) -> str | None:
    if any(claim.text not in above for claim in analysis.tradeoff):
        return None
    if answer is None:
        return wording.NOT_ON_THE_WEB if analysis.web_searches else wording.NOT_IN_THE_STORE
    costs = {claim.text for claim in analysis.tradeoff if claim.side == "cost"}
    against = {quote.text for quote in answer.against} & above
    if costs - against:  # The answer shows it, but not as a cost.
        return None
    return wording.NOTHING_TO_ADD if against else wording.NO_COST_TO_ADD


def _entry(item: Evidence, note: str, answer: Answer | None) -> Entry:
    return Entry(item, note, where_from(item, answer))


def where_from(item: Evidence, answer: Answer | None) -> str:
    """The key of a quote's thread, unless that is the one that a sure answer is from."""
    if not isinstance(item, Quote):
        return ""
    if answer is None:
        return alias_of(item.thread)
    first = answer.threads[0]
    is_named_above = answer.sure and item.thread == first.key
    return "" if is_named_above else wording.short_key(item.thread, first)
