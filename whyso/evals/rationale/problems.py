"""Problems with an expert's rationale, and outputs for them that people have counted."""

from typing import Literal

from pydantic import BaseModel, model_validator

from whyso.errors import SourceError
from whyso.evals.labelled import DataFolder
from whyso.evals.rationale.scores import IHUM, Tally
from whyso.text.words import words

Half = Literal["tuning", "reporting", "all"]

_LEAKING_RUN = 8  # words
_STRATEGIES = {"ai-agent": "agents"}


class Problem(BaseModel, frozen=True):
    id: str
    problem: str
    decision: str = ""
    expert_rationale: str
    link: str | None = None
    archived_link: str | None = None
    record: str = ""  # the thread in which it was decided, which only a judge sees

    def leaks(self) -> bool:
        """Whether what a model is given holds a run of the expert's words."""
        return bool(_runs(self.expert_rationale) & _runs(f"{self.problem} {self.decision}"))


class CountedOutput(BaseModel, frozen=True):
    id: str
    strategy: str
    model: str = ""
    llm_rationale: str
    n_expert_args: int
    consistent: int
    insightful: int
    helpful: int
    uncertain: int
    misleading: int

    @model_validator(mode="after")
    def _has_a_recall(self) -> "CountedOutput":
        if not 0 <= self.consistent <= self.n_expert_args or not self.n_expert_args:
            raise ValueError("consistent counts some of n_expert_args, which is at least 1")
        return self

    @property
    def strategy_name(self) -> str:
        return _STRATEGIES.get(self.strategy.lower(), self.strategy.lower())

    def tally(self) -> Tally:
        """People's counts."""
        counts = {label: getattr(self, label) for label in IHUM}
        points = sum(counts.values())
        return Tally(expert=self.n_expert_args, recalled=self.consistent, points=points, **counts)


def read_problems(data: DataFolder, half: Half) -> list[Problem]:
    """The first, third, fifth... are for tuning, and the others for reporting."""
    problems = data.rows("llm4dr/problems.jsonl", Problem)
    if len({problem.id for problem in problems}) < len(problems):
        raise SourceError(f"two problems in {data.path} have the same id")
    return {"tuning": problems[0::2], "reporting": problems[1::2], "all": problems}[half]


def read_outputs(data: DataFolder) -> list[CountedOutput]:
    return data.rows("llm4dr/outputs.jsonl", CountedOutput)


def _runs(text: str) -> set[tuple[str, ...]]:
    said = words(text)
    return {tuple(said[i : i + _LEAKING_RUN]) for i in range(len(said) - _LEAKING_RUN + 1)}
