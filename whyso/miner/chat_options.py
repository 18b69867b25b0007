"""Joins the chat model's replies on the parts of a thread into one Rationale."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from whyso.miner.chat_prompt import ArgumentReply, OptionReply, ThreadReply
from whyso.records import Argument, Outcome, Quote, Rationale, Solution

_MOST_PROBLEM_SENTENCES = 6
_MOST_OUTCOME_SENTENCES = 3


@dataclass
class Option:
    """A Solution in the making, in sentence numbers. The one that states it best comes first."""

    sentences: list[int] = field(default_factory=list)
    arguments: list[ArgumentReply] = field(default_factory=list)
    outcome: Outcome = "open"
    outcome_sentences: list[int] = field(default_factory=list)

    def add(self, reply: OptionReply) -> None:
        self.sentences = _once([*self.sentences, *reply.sentences])
        for argument in reply.arguments:
            self._add_argument(argument)
        # A later part knows more, but one that shows no outcome does not undo an earlier one.
        if reply.outcome != "open":
            shown = self.outcome_sentences if reply.outcome == self.outcome else []
            self.outcome = reply.outcome
            self.outcome_sentences = _once([*reply.outcome_sentences, *shown])

    def _add_argument(self, new: ArgumentReply) -> None:
        """Parts overlap, so the same argument may come twice."""
        for known in self.arguments:
            if known.stance == new.stance and set(known.sentences) & set(new.sentences):
                known.sentences = sorted({*known.sentences, *new.sentences})
                return
        if new.sentences:
            self.arguments.append(new.model_copy(update={"sentences": sorted({*new.sentences})}))


class Findings:
    """What the parts read so far hold. An option's number is its place in `options`, from 1."""

    def __init__(self) -> None:
        self.problem: list[int] = []
        self.options: list[Option] = []

    def add(self, reply: ThreadReply) -> None:
        self.problem = _once([*self.problem, *reply.problem])
        earlier = list(self.options)
        for entry in reply.options:
            option = _continued(entry, earlier)
            if option is None:
                self.options.append(option := Option())
            option.add(entry)

    def rationale(self, quotes: Mapping[int, Quote]) -> Rationale:
        def quoted(numbers: Iterable[int]) -> tuple[Quote, ...]:
            return tuple(quotes[number] for number in numbers)

        solutions: dict[str, Solution] = {}
        for option in sorted(self.options, key=lambda option: min(option.sentences)):
            lead, *rest = option.sentences
            # One sentence may offer several options, and each needs an id of its own.
            id = first_id = "s" + quotes[min(option.sentences)].id[1:]
            if id in solutions:
                id = f"{first_id}-{len(solutions) + 1}"
            solutions[id] = Solution(
                id=id,
                quotes=quoted([lead, *sorted(rest)]),
                outcome=option.outcome,
                outcome_quotes=quoted(sorted(option.outcome_sentences[:_MOST_OUTCOME_SENTENCES])),
                arguments=tuple(
                    Argument(stance=argument.stance, quotes=quoted(argument.sentences))
                    for argument in option.arguments
                ),
            )
        problem = sorted(self.problem[:_MOST_PROBLEM_SENTENCES])
        stating = {number for option in self.options for number in option.sentences}
        arguing = {n for option in self.options for a in option.arguments for n in a.sentences}
        roles = {
            quote.id: (float(n in stating), float(n in arguing), float(n in problem))
            for n, quote in quotes.items()
        }
        return Rationale(problem=quoted(problem), solutions=tuple(solutions.values()), roles=roles)


def _continued(entry: OptionReply, earlier: list[Option]) -> Option | None:
    """The option from an earlier part that an entry says it adds to, or that it finds again."""
    if entry.continues is not None:
        return earlier[entry.continues - 1]
    return next((option for option in earlier if entry.sentences[0] in option.sentences), None)


def _once(numbers: Iterable[int]) -> list[int]:
    return list(dict.fromkeys(numbers))
