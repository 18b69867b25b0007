"""`whyso eval rationale --tracker`: does whyso explain a decision better than a model alone?"""

import threading
from functools import cache, cached_property

from langchain_core.language_models import BaseChatModel

from whyso.agents.small import prompts
from whyso.api import Whyso
from whyso.evals.baselines import PlainSearch
from whyso.evals.corpora import corpus_settings
from whyso.evals.labelled import Split
from whyso.evals.rationale.problems import Problem
from whyso.evals.rationale.writing import Assignment, claims_of
from whyso.evals.results import content_digest
from whyso.evals.runner import Runner
from whyso.models.chat.chat import Chat
from whyso.models.chat.providers import load_chat_model

_RETRIEVED_SENTENCES = 8


def assignment(runner: Runner, split: Split) -> Assignment:
    """A question's labelled `answer` stands in for the expert's rationale.

    `zero-shot` is the model alone, and `retrieval` the model with plain search. The last two show
    where a difference comes from: `quick` is whyso's quoted reasons alone, and `mined` gives those
    to the model in place of plain search's sentences.
    """
    data, writers = runner.data, _Writers(runner)
    corpus_digest = cache(lambda corpus: content_digest(data.corpus_path(corpus)))
    return Assignment(
        name="tracker",
        split=split,
        unit="questions",
        problems=[
            Problem(id=f"{q.corpus}/{number}", problem=q.question, expert_rationale=q.answer)
            for number, q in enumerate(data.questions(split))
            if q.thread and q.answer
        ],
        writers={
            "zero-shot": lambda problem: writers.answer(problem, []),
            "retrieval": writers.with_search,
            "whyso": writers.with_whyso,
            "quick": writers.reasons,
            "mined": lambda problem: writers.answer(problem, writers.reasons(problem)),
        },
        sources=lambda problem: corpus_digest(_corpus_name(problem)),
    )


def _corpus_name(problem: Problem) -> str:
    return problem.id.rpartition("/")[0]


class _Writers:
    """They share one chat model, and open each corpus when it is first asked about."""

    def __init__(self, runner: Runner) -> None:
        self._data, self._settings, self._reporter = runner.data, runner.settings, runner.reporter
        self._opened: dict[str, tuple[Whyso, PlainSearch]] = {}

    def answer(self, problem: Problem, notes: list[str]) -> list[str]:
        return Chat(self._model, threading.Event()).write(prompts.answer(problem.problem, notes))

    def with_search(self, problem: Problem) -> list[str]:
        found = self._corpus_of(problem)[1].hybrid(problem.problem)
        return self.answer(problem, [q.text for q in found.reasons[:_RETRIEVED_SENTENCES]])

    def reasons(self, problem: Problem) -> list[str]:
        answer = self._corpus_of(problem)[0].ask(problem.problem, quick=True)
        return [quote.text for quote in answer.reasons]

    def with_whyso(self, problem: Problem) -> list[str]:
        """Its quoted reasons and every claim of its analysis. A refusal makes no point."""
        answer = self._corpus_of(problem)[0].ask(problem.problem, quick=False)
        return [*(quote.text for quote in answer.reasons), *claims_of(answer)]

    def _corpus_of(self, problem: Problem) -> tuple[Whyso, PlainSearch]:
        corpus, reporter = _corpus_name(problem), self._reporter
        if corpus not in self._opened:
            own = corpus_settings(self._data, corpus, self._settings, reporter)
            self._opened[corpus] = Whyso(own, reporter, self._model), PlainSearch(own, reporter)
        return self._opened[corpus]

    @cached_property
    def _model(self) -> BaseChatModel:
        return load_chat_model(self._settings, self._reporter)
