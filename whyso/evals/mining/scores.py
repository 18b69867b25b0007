"""Score mined Solutions against a thread's labels."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from whyso.evals.figures import Counts
from whyso.evals.labelled import Case
from whyso.records import Outcome, Quote, Solution, Stance

# F1 is twice the number of hits, divided by the number mined plus the number labelled.
MINER_FIGURES = {
    "design_f1": ("design_hits", "design_all"),
    "rationale_f1": ("rationale_hits", "rationale_all"),
    "solution_f1": ("solution_hits", "solution_all"),
    "argument_f1": ("argument_hits", "argument_all"),
    "problem_f1": ("problem_hits", "problem_all"),
    "stance_stated": ("stance_stated", "stances"),
    "stance_right": ("stance_right", "stance_stated"),
    "outcome_stated": ("outcome_stated", "outcomes"),
    "outcome_right": ("outcome_right", "outcome_stated"),
    "outcome_reversed": ("outcome_reversed", "outcome_stated"),
}
DESIGN_FIGURES = {"design_f1": MINER_FIGURES["design_f1"]}


class Scored(NamedTuple):
    """A solution in terms of labelled sentences."""

    sentences: set[Hashable]
    arguments: dict[Hashable, set[Stance]]
    outcome: Outcome

    def design(self) -> set[Hashable]:
        return self.sentences | set(self.arguments)


def score_thread(case: Case, solutions: Sequence[Solution], problem: Sequence[Quote]) -> Counts:
    mined = [scored for s in solutions if (scored := _mined(case, s)).design()]
    labelled = labelled_solutions(case)
    counts: Counts = Counter()

    def count(name: str, hits: int, sides: Iterable[int]) -> None:
        counts.update({f"{name}_hits": 2 * hits, f"{name}_all": sum(sides)})

    ours, theirs = (set().union(*(s.design() for s in side)) for side in (mined, labelled))
    count("design", len(ours & theirs), (len(ours), len(theirs)))
    stated = _sentences(case, problem)
    count("problem", len(stated & {*case.label.problem}), map(len, (stated, case.label.problem)))
    matches = [(mined[row], labelled[column]) for row, column in matched(mined, labelled)]
    everything = [*mined, *labelled]
    count("rationale", len(matches), [len(everything)])
    hits = sum(len(a.sentences & b.sentences) for a, b in matches)
    count("solution", hits, (len(s.sentences) for s in everything))
    hits = sum(len(a.arguments.keys() & b.arguments.keys()) for a, b in matches)
    count("argument", hits, (len(s.arguments) for s in everything))
    for found, label in matches:
        for sentence in found.arguments.keys() & label.arguments.keys():
            stances = found.arguments[sentence] - {"unclear"}
            counts["stances"] += 1
            counts["stance_stated"] += bool(stances)
            counts["stance_right"] += bool(stances) and stances <= label.arguments[sentence]
        counts["outcomes"] += 1
        if found.outcome != "open":
            counts["outcome_stated"] += 1
            counts["outcome_right"] += found.outcome == label.outcome
            counts["outcome_reversed"] += label.outcome not in (found.outcome, "open")
    return counts


def score_design(case: Case, quotes: Iterable[Quote]) -> Counts:
    """For a classifier that only finds design sentences."""
    ours = _sentences(case, quotes)
    theirs = set().union(*(solution.design() for solution in labelled_solutions(case)))
    return Counter(design_hits=2 * len(ours & theirs), design_all=len(ours) + len(theirs))


def matched(mined: Sequence[Scored], labelled: Sequence[Scored]) -> list[tuple[int, int]]:
    """Pairs mined with labelled solutions one to one, so that they share the most sentences."""
    shared = np.array([[len(a.sentences & b.sentences) for b in labelled] for a in mined])
    shared = shared.reshape(len(mined), len(labelled))
    rows, columns = linear_sum_assignment(shared, maximize=True)
    return [(row, column) for row, column in zip(rows, columns, strict=True) if shared[row, column]]


def labelled_solutions(case: Case) -> list[Scored]:
    return [
        _scored(
            solution.sentences,
            ((a.stance, a.sentences) for a in solution.arguments),
            solution.outcome,
        )
        for solution in case.label.solutions
    ]


def _mined(case: Case, solution: Solution) -> Scored:
    arguments = ((a.stance, _sentences(case, a.quotes)) for a in solution.arguments)
    return _scored(_sentences(case, solution.quotes), arguments, solution.outcome)


def _scored(
    sentences: Iterable[Hashable],
    arguments: Iterable[tuple[Stance, Iterable[Hashable]]],
    outcome: Outcome,
) -> Scored:
    stances: dict[Hashable, set[Stance]] = {}
    for stance, members in arguments:
        for sentence in members:
            stances.setdefault(sentence, set()).add(stance)
    return Scored(set(sentences), stances, outcome)


def _sentences(case: Case, quotes: Iterable[Quote]) -> set[Hashable]:
    """Quotes from unlabelled posts are left out. One that overlaps no sentence is a miss."""
    found: set[Hashable] = set()
    for quote in quotes:
        if quote.id in case.overlaps:
            found.update(case.overlaps[quote.id] or [quote.id])
    return found
