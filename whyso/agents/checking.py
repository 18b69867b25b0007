"""Has a chat model check mined Solutions. It only picks among the miner's sentences."""

from collections.abc import Sequence

from whyso.agents.run import Run
from whyso.agents.small import prompts
from whyso.agents.small.digest import Digest
from whyso.errors import ModelError
from whyso.models.chat.chat import Chat
from whyso.records import Answer, Argument, Outcome, Quote, Solution, Stance, Thread

_MOST_SENTENCES = 9
# Each completes the question "Which of these sentences ...?"
_STRAYS = "describe a different option from the proposal"
_ARGUES_FOR = "argue for the proposal"
_ARGUES_AGAINST = "argue against the proposal"
_SHOWS_ADOPTED = "show that the proposal was agreed or went in"
_SHOWS_REJECTED = "show that the proposal was turned down or withdrawn"


def with_checked_options(run: Run, answer: Answer) -> Answer:
    """If the model fails, the answer comes back as it was."""
    try:
        ids = [solution.id for solution in answer.solutions()]
        first = check_solutions(run.plain_chat, answer.threads[0], ids)
    except ModelError as error:
        run.model_failed("The options were not checked", error)
        return answer
    return answer.model_copy(update={"threads": (first, *answer.threads[1:])})


def check_solutions(chat: Chat, thread: Thread, ids: Sequence[str]) -> Thread:
    solutions = (_checked(chat, thread, s) if s.id in ids else s for s in thread.solutions)
    return thread.model_copy(update={"solutions": tuple(solutions)})


def _checked(chat: Chat, thread: Thread, solution: Solution) -> Solution:
    lead = solution.quotes[0]
    digest = Digest(problem=thread.title, decision=lead.text, subject="", outcome="open")

    def picked(quotes: Sequence[Quote], question: str) -> set[Quote]:
        if not quotes:
            return set()
        numbers = chat.pick(prompts.check(digest, [quote.text for quote in quotes], question))
        return {quote for number, quote in enumerate(quotes, 1) if number in numbers}

    rest, argued = solution.quotes[1:][:_MOST_SENTENCES], solution.argued()[:_MOST_SENTENCES]
    strays = picked(rest, _STRAYS)
    pro, con = picked(argued, _ARGUES_FOR), picked(argued, _ARGUES_AGAINST)
    arguments = [
        Argument(stance=_stance(argument, pro, con), quotes=argument.quotes)
        for argument in solution.arguments
    ]
    # Only the miner's verdicts are offered, so that a planted sentence decides nothing.
    verdicts = solution.outcome_quotes
    shown: dict[Outcome, set[Quote]] = {
        "adopted": picked(verdicts, _SHOWS_ADOPTED),
        "rejected": picked(verdicts, _SHOWS_REJECTED),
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
