"""What an evaluation declares: its cases, the systems that are tested, and the scorers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from whyso.errors import ModelError
from whyso.evals.figures import Figure, Measure, Report, figures
from whyso.records import Answer, Explanation

CaseT = TypeVar("CaseT")
OutputT = TypeVar("OutputT")


@dataclass(frozen=True)
class Trial(Generic[CaseT, OutputT]):
    """What one system made of one case."""

    system: str
    case: CaseT
    output: OutputT
    seconds: float
    error: str | None = None


# A scorer turns all the trials of one system into named figures.
Scorer = Callable[[Sequence[Trial[CaseT, OutputT]]], dict[str, Figure]]


@dataclass(frozen=True)
class OnFailure(Generic[CaseT, OutputT]):
    """How a case on which a model failed is named in the report, and what output it counts as."""

    name: Callable[[CaseT], str]
    output: Callable[[CaseT], OutputT]


@dataclass(frozen=True)
class CaseSet(Generic[CaseT, OutputT]):
    """Cases that each system is run on, and how its outputs are scored."""

    cases: Sequence[CaseT]
    systems: Mapping[str, Callable[[CaseT], OutputT]]
    scorers: Sequence[Scorer[CaseT, OutputT]]
    task: str  # shown beside the progress bar
    # The figures of a set named "blind" are called "blind_recall" and so on.
    name: str = ""
    # With a seed, a limit takes a random sample. Without one, it takes the first cases.
    seed: int | None = None
    # Without this, a model's failure ends the run.
    on_failure: OnFailure[CaseT, OutputT] | None = None
    # How many of the evaluation's units a case holds, such as the paragraphs of a pull request.
    size: Callable[[CaseT], int] = lambda _: 1
    # Whether the systems mostly wait for a model's server, so that several cases may run at once.
    on_a_server: bool = False


@dataclass(frozen=True)
class Evaluation:
    """Its report has each system's figures from all the sets, and counts the first set's cases."""

    name: str  # the report is saved as NAME.json
    split: str
    unit: str
    sets: Sequence[CaseSet[Any, Any]]
    notes: Sequence[str] = ()
    tested: Mapping[str, Any] = field(default_factory=dict)  # the models and settings
    uses_data: bool = True  # if not, its report says nothing of the bundled sample
    # The last change to the report before it is saved, for one that has an unusual shape.
    finish: Callable[[Report], Report] = lambda report: report


def counted(
    count: Callable[[CaseT, OutputT], Mapping[str, float]], measures: Mapping[str, Measure]
) -> Scorer[CaseT, OutputT]:
    """The usual scorer: it adds up each case's counts, and gives ratios of them with intervals."""
    return lambda trials: figures([count(each.case, each.output) for each in trials], measures)


def require_whole(result: Answer | Explanation) -> None:
    """What is left after a model has failed is neither kept nor scored."""
    for warning in result.warnings:
        if warning.code == "model_failed":
            raise ModelError(warning.text)
