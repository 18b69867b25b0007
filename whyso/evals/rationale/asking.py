"""The trackers' questions as problems, and whyso's whole answers to them.

`eval rationale --tracker --short-set` and `eval analysis` take the same sample and keep their
answers in the same place, so whichever runs second asks nothing again.
"""

import threading
from dataclasses import replace
from functools import cache

from whyso.api import Whyso
from whyso.evals.corpora import Corpora, Corpus
from whyso.evals.evaluation import require_whole
from whyso.evals.labelled import DataFolder, Split
from whyso.evals.questions import QuestionedThread
from whyso.evals.rationale.problems import Problem
from whyso.evals.results import content_digest
from whyso.evals.runner import Runner
from whyso.miner.loading import miner_name
from whyso.records import Answer


class TrackerProblem(Problem, frozen=True):
    """A question. Its labelled answer stands in for the expert's rationale."""

    corpus: str
    thread: str
    has_cost: bool = False  # whether a sentence that weighs against the decision is labelled


def thread_problems(data: DataFolder, split: Split) -> list[TrackerProblem]:
    return [
        TrackerProblem(
            id=f"{row.corpus}/{number}",
            problem=row.question,
            expert_rationale=row.answer,
            corpus=row.corpus,
            thread=row.thread,
        )
        for number, row in enumerate(data.questions(split))
        if row.thread and row.answer
    ]


def short_set_problems(data: DataFolder, split: Split) -> list[TrackerProblem]:
    """The short form of each thread's first question."""
    return [
        TrackerProblem(
            id=f"{row.corpus}/{number}",
            problem=first.short,
            expert_rationale=first.answer or " ".join(row.sentences[i].text for i in first.reasons),
            record=_transcript(row),
            corpus=row.corpus,
            thread=row.thread,
            has_cost=bool(first.against),
        )
        for number, row in enumerate(data.questioned(split))
        for first in row.questions[:1]
    ]


def _transcript(row: QuestionedThread) -> str:
    posts = (f"{post.author or 'Someone'} wrote:\n{post.text}" for post in row.as_thread().posts)
    return "\n\n".join([row.title, *posts])


class Asker:
    """Opens each corpus when it is first asked about. Several threads may use it at once."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        no_model = runner.settings.model_copy(update={"model": "", "base_url": None})
        self._without_model = replace(runner, settings=no_model)
        self._corpora = Corpora(runner.data, runner.settings, runner.reporter)
        self._opened: dict[tuple[str, str], Whyso] = {}
        self._opening = threading.RLock()
        self.digest = cache(lambda corpus: content_digest(runner.data.corpus_path(corpus)))

    def corpus(self, name: str) -> Corpus:
        with self._opening:
            return self._corpora[name]

    def answer(self, problem: TrackerProblem, *, with_model: bool, quick: bool = False) -> Answer:
        """Without the model, it is the answer of a whyso for which none is set."""
        runner = self._runner if with_model else self._without_model

        def ask() -> Answer:
            answer = self._whyso(problem.corpus, runner).ask(problem.problem, quick=quick)
            require_whole(answer)
            return answer

        settings = runner.settings_with_effect() | {"miner": miner_name(runner.settings)}
        identity = ["answer", settings, self.digest(problem.corpus), problem.problem, quick]
        return runner.results.cached(identity, Answer, ask)

    def _whyso(self, corpus: str, runner: Runner) -> Whyso:
        settings = runner.settings
        with self._opening:
            if (corpus, settings.model) not in self._opened:
                if settings.model and not settings.is_remote_model:
                    # Each would hold a copy of the local chat model, which takes gigabytes.
                    self._opened = {key: own for key, own in self._opened.items() if not key[1]}
                chosen = settings.model_dump(include={"model", "base_url"})
                own = self.corpus(corpus).settings.model_copy(update=chosen)
                self._opened[corpus, settings.model] = Whyso(own, runner.reporter)
            return self._opened[corpus, settings.model]
