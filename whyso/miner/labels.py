"""A Thread with its labels: what training takes. Sentences are named by their Quote ids."""

from dataclasses import dataclass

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
