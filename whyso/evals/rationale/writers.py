"""The systems whose rationale is scored: on given problems, and on a tracker's questions."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Protocol

from langchain_core.language_models import BaseChatModel

from whyso.agents import prompts
from whyso.api import Whyso
from whyso.errors import ModelError
from whyso.evals.baselines import PlainSearch
from whyso.evals.corpora import corpus_settings
from whyso.evals.labelled import DataFolder, Split
from whyso.evals.rationale.problems import Half, Problem, read_problems
from whyso.models.chat.chat import Chat
from whyso.models.chat.providers import load_chat_model
from whyso.progress import Reporter
from whyso.records import Answer, Explanation, Strategy
from whyso.settings import Settings

Writer = Callable[[Problem], list[str]]

_RETRIEVED_SENTENCES = 8


class Suite(Protocol):
    split: str
    unit: str
    problems: Sequence[Problem]
    writers: dict[str, Writer]


class GivenProblems:
    """The three published strategies, each given the problem and the decision."""

    unit = "problems"

    def __init__(
        self, data: DataFolder, half: Half, leaking: bool, settings: Settings, reporter: Reporter
    ) -> None:
        self.split = half + ("" if leaking else ", not leaking")
        self.problems: Sequence[Problem] = [
            problem for problem in read_problems(data, half) if leaking or not problem.leaks()
        ]
        strategies: tuple[Strategy, ...] = ("zero-shot", "cot", "agents")
        self.writers: dict[str, Writer] = {s: partial(self._explain, s) for s in strategies}
        self._whyso = Whyso(settings, reporter)

    def _explain(self, strategy: Strategy, problem: Problem) -> list[str]:
        own = [link for link in (problem.link, problem.archived_link) if link]
        return _claims(self._whyso.explain(problem.problem, problem.decision, strategy, avoid=own))


class TrackerQuestions:
    """The model alone, the model with plain search, and whyso. The reference is the `answer`.

    Two more show where a difference comes from: `quick` is whyso's quoted reasons alone, and
    `mined` gives those to the model in place of plain search's sentences.
    """

    unit = "questions"

    def __init__(
        self, data: DataFolder, split: Split, settings: Settings, reporter: Reporter
    ) -> None:
        self._data, self._settings, self._reporter = data, settings, reporter
        self.split: str = split
        self.problems: Sequence[Problem] = [
            Problem(id=f"{q.corpus}/{n}", problem=q.question, expert_rationale=q.answer)
            for n, q in enumerate(data.questions(split))
            if q.thread and q.answer
        ]
        self.writers: dict[str, Writer] = {
            "zero-shot": lambda problem: self._answer(problem, []),
            "retrieval": self._with_search,
            "whyso": self._with_whyso,
            "quick": self._reasons,
            "mined": lambda problem: self._answer(problem, self._reasons(problem)),
        }
        self._opened: dict[str, tuple[Whyso, PlainSearch]] = {}

    def _answer(self, problem: Problem, notes: list[str]) -> list[str]:
        return Chat(self._model, threading.Event()).write(prompts.answer(problem.problem, notes))

    def _with_search(self, problem: Problem) -> list[str]:
        found = self._corpus_of(problem)[1].hybrid(problem.problem)
        return self._answer(problem, [q.text for q in found.reasons[:_RETRIEVED_SENTENCES]])

    def _reasons(self, problem: Problem) -> list[str]:
        answer = self._corpus_of(problem)[0].ask(problem.problem, quick=True)
        return [quote.text for quote in answer.reasons]

    def _with_whyso(self, problem: Problem) -> list[str]:
        """Its quoted reasons and every claim of its analysis. A refusal makes no point."""
        answer = self._corpus_of(problem)[0].ask(problem.problem, quick=False)
        return [*(quote.text for quote in answer.reasons), *_claims(answer)]

    def _corpus_of(self, problem: Problem) -> tuple[Whyso, PlainSearch]:
        corpus, reporter = problem.id.rpartition("/")[0], self._reporter
        if corpus not in self._opened:
            own = corpus_settings(self._data, corpus, self._settings, reporter)
            self._opened[corpus] = Whyso(own, reporter, self._model), PlainSearch(own, reporter)
        return self._opened[corpus]

    @cached_property
    def _model(self) -> BaseChatModel:
        return load_chat_model(self._settings, self._reporter)


def _claims(result: Answer | Explanation) -> list[str]:
    for warning in result.warnings:
        if warning.code == "model_failed":
            raise ModelError(warning.text)
    return [claim.text for claim in result.analysis.claims()] if result.analysis else []
