"""`whyso eval rationale --tracker`: does whyso explain a decision better than a model alone?"""

import threading
from functools import cache, partial

from whyso.agents.small import prompts
from whyso.evals.baselines import PlainSearch
from whyso.evals.labelled import Split
from whyso.evals.rationale.asking import Asker, TrackerProblem, short_set_problems, thread_problems
from whyso.evals.rationale.writing import Assignment, with_a_model
from whyso.evals.runner import Runner
from whyso.models.chat.shared import SharedChatModel

_RETRIEVED_SENTENCES = 8


def assignment(runner: Runner, split: Split, *, short_set: bool) -> Assignment[TrackerProblem]:
    """`zero-shot` is the model alone, and `retrieval` the model with plain search.

    `whyso` is run as it is set, and `quoting` with no model. The last two show where a difference
    comes from: `quick` is whyso's quoted reasons alone, and `mined` gives those to the model in
    place of plain search's sentences.
    """
    asker = Asker(runner)
    writers = _Writers(runner, asker)
    return Assignment(
        name="tracker",
        split=f"{split}, short set" if short_set else split,
        unit="questions",
        problems=(short_set_problems if short_set else thread_problems)(runner.data, split),
        writers={
            "zero-shot": lambda problem: writers.answer(problem, []),
            "retrieval": writers.with_search,
            "whyso": partial(writers.whole_answer, with_model=True),
            "quoting": partial(writers.whole_answer, with_model=False),
            "quick": writers.reasons,
            "mined": lambda problem: writers.answer(problem, writers.reasons(problem)),
        },
        sources=lambda problem: asker.digest(problem.corpus),
    )


class _Writers:
    """The chat model is loaded only when one of them has to write."""

    def __init__(self, runner: Runner, asker: Asker) -> None:
        self._asker, reporter = asker, runner.reporter
        self._model = SharedChatModel(with_a_model(runner.settings), reporter)
        self._search = cache(lambda corpus: PlainSearch(asker.corpus(corpus).settings, reporter))
        self._searching = threading.Lock()

    def answer(self, problem: TrackerProblem, notes: list[str]) -> list[str]:
        # A model that is given nothing else must at least know which project is meant.
        question = f"This is about the project whose tracker is {problem.corpus}. {problem.problem}"
        return self._model.chat(threading.Event()).write(prompts.answer(question, notes))

    def with_search(self, problem: TrackerProblem) -> list[str]:
        with self._searching:
            found = self._search(problem.corpus).hybrid(problem.problem)
        return self.answer(problem, [q.text for q in found.reasons[:_RETRIEVED_SENTENCES]])

    def reasons(self, problem: TrackerProblem) -> list[str]:
        answer = self._asker.answer(problem, with_model=False, quick=True)
        return [quote.text for quote in answer.reasons]

    def whole_answer(self, problem: TrackerProblem, *, with_model: bool) -> list[str]:
        """Its quoted reasons, its written answer and its trade-off. A refusal makes no point."""
        answer = self._asker.answer(problem, with_model=with_model)
        tradeoff = answer.analysis.tradeoff if answer.analysis else ()
        said = [quote.text for quote in answer.reasons]
        said += [claim.text for claim in (answer.written, *tradeoff) if claim]
        return list(dict.fromkeys(said))
