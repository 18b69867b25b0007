"""Has a chat model check mined Solutions. It only picks among the miner's sentences."""

from collections.abc import Sequence

from whyso.agents import prompts
from whyso.agents.brief import Brief
from whyso.models.chat.chat import Chat
from whyso.records import Argument, Outcome, Quote, Solution, Stance, Thread

_MOST_SENTENCES = 9


def check_solutions(chat: Chat, thread: Thread, ids: Sequence[str]) -> Thread:
    solutions = (_checked(chat, thread, s) if s.id in ids else s for s in thread.solutions)
    return thread.model_copy(update={"solutions": tuple(solutions)})


def _checked(chat: Chat, thread: Thread, solution: Solution) -> Solution:
    lead = solution.quotes[0]
    brief = Brief(problem=thread.title, decision=lead.text, subject="", outcome="open")

    def picked(quotes: Sequence[Quote], question: str) -> set[Quote]:
        if not quotes:
            return set()
        numbers = chat.pick(prompts.check(brief, [quote.text for quote in quotes], question))
        return {quote for number, quote in enumerate(quotes, 1) if number in numbers}

    rest, argued = solution.quotes[1:][:_MOST_SENTENCES], solution.argued()[:_MOST_SENTENCES]
    strays = picked(rest, prompts.STRAYS)
    pro, con = picked(argued, prompts.ARGUES_FOR), picked(argued, prompts.ARGUES_AGAINST)
    arguments = [
        Argument(stance=_stance(argument, pro, con), quotes=argument.quotes)
        for argument in solution.arguments
    ]
    # Only the miner's verdicts are offered, so that a planted sentence decides nothing.
    verdicts = solution.outcome_quotes
    shown: dict[Outcome, set[Quote]] = {
        "adopted": picked(verdicts, prompts.SHOWS_ADOPTED),
        "rejected": picked(verdicts, prompts.SHOWS_REJECTED),
    }
    disputed = any(shown.values()) and not shown.get(solution.outcome)
    return solution.model_copy(
        update={
            "quotes": tuple(quote for quote in solution.quotes if quote not in strays),
            "arguments": tuple(arguments),
            **({"outcome": "open", "outcome_quotes": ()} if disputed else {}),
        }
    )


def _stance(argument: Argument, pro: set[Quote], con: set[Quote]) -> Stance:
    """The model settles what the miner left unclear. Where they disagree, nobody is believed."""
    is_pro, is_con = (bool(side & set(argument.quotes)) for side in (pro, con))
    if is_pro == is_con:
        return argument.stance
    said: Stance = "pro" if is_pro else "con"
    return said if argument.stance in (said, "unclear") else "unclear"
