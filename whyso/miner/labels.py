"""A Thread with its labels: what training takes. Sentences are named by their Quote ids."""

from dataclasses import dataclass
from functools import cached_property

from whyso.records import Outcome, Stance, Thread


@dataclass(frozen=True)
class LabelledArgument:
    stance: Stance
    sentences: frozenset[str]


@dataclass(frozen=True)
class LabelledSolution:
    sentences: frozenset[str]
    outcome: Outcome
    outcome_sentences: frozenset[str]
    arguments: tuple[LabelledArgument, ...]


@dataclass(frozen=True)
class LabelledThread:
    """Every sentence of `thread` is labelled: one that is named nowhere is unrelated."""

    thread: Thread
    problem: frozenset[str]
    solutions: tuple[LabelledSolution, ...]

    @cached_property
    def design(self) -> frozenset[str]:
        """The sentences of any solution or argument."""
        arguments = (a.sentences for solution in self.solutions for a in solution.arguments)
        return frozenset().union(*(solution.sentences for solution in self.solutions), *arguments)
