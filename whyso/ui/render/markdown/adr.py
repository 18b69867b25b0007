"""A Decision as a MADR 4 record."""

import json

from whyso.records import Decision, Outcome, Solution, Stance
from whyso.ui.render import wording
from whyso.ui.render.markdown.inline import keyed, link, literal, quoted, titled

_STATUS: dict[Outcome, str] = {"adopted": "accepted", "rejected": "rejected", "open": "proposed"}
_VERDICTS: dict[Stance, str] = {"pro": "Good", "unclear": "Neutral", "con": "Bad"}
_MOST_SEPARATE = 8


def decision_record(decision: Decision) -> str:
    thread, options = decision.thread, [decision.solution, *decision.rivals]
    status = _STATUS[decision.solution.outcome]
    date = thread.closed or thread.updated or thread.created
    problem = [quoted(quote) for quote in thread.problem]
    blocks = [
        f"---\nstatus: {json.dumps(status)}\n" + (f"date: {date[:10]}\n" if date else "") + "---",
        f"# {literal(thread.title)}",
        "## Context and Problem Statement",
        *(problem or [f"No statement of the problem was found in {keyed(thread)}."]),
        "## Considered Options",
        "\n".join(f"* {quoted(option.quotes[0])}" for option in options),
        "## Decision Outcome",
        *_outcome(decision.solution),
        "## Pros and Cons of the Options",
        *(block for option in options for block in _option(option)),
        "## More Information",
        f"Quoted by whyso from {titled(thread)}.",
        f"{wording.MINED} Check them against the thread.",
    ]
    separate = [s for s in decision.separate if s.outcome != "open" or s.arguments]
    if separate:
        blocks.append("The thread also took up these matters. `--solution ID` records one of them.")
        blocks.append(
            "\n".join(
                f"* `{s.id}`, {wording.OUTCOMES[s.outcome]}: {quoted(s.quotes[0])}"
                for s in separate[:_MOST_SEPARATE]
            )
        )
    return "\n\n".join(blocks)


def _outcome(solution: Solution) -> list[str]:
    option = quoted(solution.quotes[0])
    if solution.outcome == "open":
        return [f"The thread does not show an outcome. Proposed option: {option}"]
    adopted = solution.outcome == "adopted"
    reasons = [q for q in solution.argued("pro" if adopted else "con") if q != solution.quotes[0]]
    because = f", because {quoted(reasons[0])}" if reasons else ""
    settled = [f"Settled by: {quoted(quote)}" for quote in solution.outcome_quotes]
    return [f"{'Chosen' if adopted else 'Rejected'} option: {option}{because}", *settled]


def _option(solution: Solution) -> list[str]:
    lead, *rest = solution.quotes
    arguments = [
        f"* {verdict}, because {quoted(quote)}"
        for stance, verdict in _VERDICTS.items()
        for quote in solution.argued(stance)
    ]
    return [
        f'### "{literal(lead.text)}"',
        f"{wording.OUTCOMES[solution.outcome].capitalize()}. "
        f"Raised by {link(wording.byline(lead), lead.url)}.",
        *map(quoted, rest),
        "\n".join(arguments) or "No argument about it was found.",
    ]
