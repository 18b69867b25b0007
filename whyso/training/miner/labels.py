"""A Thread with its labels: what training takes. Sentences are named by their Quote ids."""

from dataclasses import dataclass

from whyso.evals.labelled import Case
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
    design: frozenset[str]  # the sentences of any solution or argument


def labelled_thread(case: Case) -> LabelledThread:
    solutions = tuple(
        LabelledSolution(
            sentences=case.quote_ids(solution.sentences),
            outcome=solution.outcome,
            outcome_sentences=case.quote_ids(solution.outcome_sentences),
            arguments=tuple(
                LabelledArgument(argument.stance, case.quote_ids(argument.sentences))
                for argument in solution.arguments
            ),
        )
        for solution in case.label.solutions
    )
    problem = case.quote_ids(case.label.problem)
    return LabelledThread(case.labelled_part(), problem, solutions, case.design_ids())
