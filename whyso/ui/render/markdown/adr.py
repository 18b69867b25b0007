"""A Decision as a MADR 4 record."""

import json

from whyso.records import Decision, MainDecision, Outcome, Quote, Stance, Thread, alias_of
from whyso.ui.render import wording
from whyso.ui.render.decision_outline import verdict
from whyso.ui.render.markdown.inline import keyed, link, literal, quoted, titled

_OPTION: dict[Outcome, str] = {"adopted": "Chosen", "rejected": "Rejected", "open": "Proposed"}
_VERDICTS: dict[Stance, str] = {"pro": "Good", "unclear": "Neutral", "con": "Bad"}
_MOST_SEPARATE = 8


def decision_record(found: Decision, successor: str = "") -> str:
    """`successor` is the file of the record that took this one's place, if there is one."""
    thread, decision = found.thread, found.thread.decision or MainDecision()
    status = json.dumps(status_of(thread, successor), ensure_ascii=False)
    date = date_of(thread)
    # The sentence that states the problem may have been taken as the reason.
    problem = [quoted(quote) for quote in decision.problem or thread.problem[:1]]
    options = _options(thread, decision)
    sections = {
        "Context and Problem Statement": problem or [f"See {keyed(thread)}."],
        "Considered Options": ["\n".join(f"* {link(name, url)}" for name, url, _ in options)],
        "Decision Outcome": _outcome(thread, decision),
        "Pros and Cons of the Options": [
            f"### {literal(name)}\n\n{arguments}" for name, _, arguments in options if arguments
        ],
        "More Information": [
            f"Quoted by whyso from {titled(thread)}.",
            f"{wording.MINED} Check them against the thread.",
            *_separate_matters(found),
        ],
    }
    blocks = [
        f"---\nstatus: {status}\n" + (f"date: {date}\n" if date else "") + "---",
        f"# {literal(thread.title)}",
    ]
    for reversal in decision.reversals:
        shown_by = f": {quoted(reversal.quote)}" if reversal.quote else "."
        blocks.append(f"> This was {reversal.kind} by {titled(reversal.thread)}{shown_by}")
    for heading, parts in sections.items():
        blocks += [f"## {heading}", *parts] if any(parts) else []
    return "\n\n".join(blocks)


def status_of(thread: Thread, successor: str = "") -> str:
    decision = thread.decision or MainDecision()
    if decision.reversals:
        newest = decision.reversals[0]
        word = "reverted" if newest.kind == "reverted" else "superseded"
        return f"{word} by {successor or alias_of(newest.thread.key)}"
    if decision.outcome != "open":
        return "accepted" if decision.outcome == "adopted" else "rejected"
    # Something went in, though whyso cannot tell which sentence states it.
    if decision.went_in or (not decision.is_stated and "done" in (thread.ending, thread.fate)):
        return "accepted"
    return "closed" if thread.ending in ("dropped", "closed") else "proposed"


def date_of(thread: Thread) -> str:
    return (thread.closed or thread.updated or thread.created or "")[:10]


def _outcome(thread: Thread, decision: MainDecision) -> list[str]:
    said = verdict(thread)
    blocks = [literal(said)] if said else []
    if decision.is_stated:
        choice = decision.choice
        option = f'"{literal(thread.title)}"'
        if choice and not decision.titled:
            option = _with_context(choice, decision)
        reasons = [_with_context(quote, decision) for quote in decision.reasons[:1]]
        because = f", because {reasons[0]}" if reasons else ""
        blocks.append(f"{_OPTION[decision.outcome]} option: {option}{because}")
        if choice and decision.titled:
            blocks.append(f"In its author's words: {_with_context(choice, decision)}")
    return blocks + [f"It went in with {titled(other)}." for other in decision.went_in]


def _options(thread: Thread, decision: MainDecision) -> list[tuple[str, str | None, str]]:
    """Each option's name, its link, and the list of the arguments about it."""
    options = []
    if decision.is_stated:
        pros, cons = decision.reasons, decision.against
        if decision.outcome == "rejected":
            pros, cons = cons, pros
        arguments = [f"* Good, because {_with_context(quote, decision)}" for quote in pros]
        arguments += [f"* Bad, because {_with_context(quote, decision)}" for quote in cons]
        choice = None if decision.titled else decision.choice
        name, url = (choice.text, choice.url) if choice else (thread.title, thread.url)
        options.append((f'"{name}"', url, "\n".join(arguments)))
    for each in decision.alternatives:
        argued = ""
        if argument := each.argument:
            argued = f"* {_VERDICTS[argument.stance]}, because {quoted(argument.quotes[0])}"
        options.append((f'"{each.quote.text}"', each.quote.url, argued))
    return options


def _with_context(quote: Quote, decision: MainDecision) -> str:
    """The quote, after the sentence that it leans on."""
    before = decision.context.get(quote.id)
    return f'"{literal(before.text)}" {quoted(quote)}' if before else quoted(quote)


def _separate_matters(found: Decision) -> list[str]:
    """The most discussed first. With no decision to show, those that seem unsettled count too."""
    is_stated = bool(found.thread.decision and found.thread.decision.is_stated)
    argued = [s for s in found.separate if s.arguments and (s.outcome != "open" or not is_stated)]
    if not argued:
        return []
    argued.sort(key=lambda solution: -len(solution.quotes) - len(solution.argued()))
    items = (
        f"* `{s.id}`{'' if s.outcome == 'open' else ', ' + s.outcome}: {quoted(s.quotes[0])}"
        for s in argued[:_MOST_SEPARATE]
    )
    lead = "also took up these matters" if is_stated else "argued most about these options"
    return [f"The thread {lead}. `--solution ID` records one of them.", "\n".join(items)]
