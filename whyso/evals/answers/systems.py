"""The systems that are asked: whyso, and two kinds of plain search."""

from collections.abc import Callable, Sequence
from functools import cache
from math import inf
from typing import Self

from pydantic import BaseModel

from whyso.agents.options import leading_reasons
from whyso.api import Whyso
from whyso.evals.answers.question_sets import LabelledQuestion, answerable_on_dev
from whyso.evals.baselines import Found, PlainSearch
from whyso.evals.corpora import Corpora
from whyso.evals.evaluation import CaseSet, require_whole
from whyso.evals.runner import Runner
from whyso.records import Answer, Outcome, Quote

REASONS_SCORED = 5
# A plain search's threshold is the highest that declines no more of dev's answerable questions.
WRONGLY_DECLINED_ON_DEV = 0.07


class Reply(BaseModel, frozen=True):
    """As much of a system's answer as is scored. If it declined, nothing else in it counts."""

    answered: bool
    sure: bool = False
    threads: tuple[str, ...] = ()  # their keys, the best first
    reasons: tuple[Quote, ...] = ()
    shown: tuple[Quote, ...] = ()  # the reasons on the first screen, from any thread
    leans_on: Quote | None = None  # the sentence that is shown before the first reason
    choice: Quote | None = None
    against: tuple[Quote, ...] = ()
    outcome: Outcome = "open"
    written: str = ""  # a chat model's own answer
    tokens_sent: int = 0
    failed: bool = False  # counts as a miss, even where nothing is on record
    confidence: float = 0  # of a plain search, which declines below its threshold

    @classmethod
    def of(cls, answer: Answer) -> Self:
        return cls(
            answered=answer.status == "answered",
            sure=answer.sure,
            threads=tuple(thread.key for thread in answer.threads),
            reasons=answer.reasons,
            shown=(*leading_reasons(answer), *answer.also),
            leans_on=answer.context.get(answer.reasons[0].id) if answer.reasons else None,
            choice=answer.choice,
            against=answer.against,
            outcome=answer.outcome,
            written=answer.written.text if answer.written else "",
            tokens_sent=answer.model_use.tokens_sent,
        )

    @property
    def sure_quote(self) -> Quote | None:
        """The first quote of a sure answer."""
        return self.reasons[0] if self.answered and self.sure and self.reasons else None


System = Callable[[LabelledQuestion], Reply]


def whyso_system(runner: Runner, corpora: Corpora) -> System:
    """`ask` up to its last reading. Mining and the analysis come later, and change no figure."""
    opened = cache(lambda corpus: Whyso(corpora[corpus].settings, runner.reporter))

    def ask(question: LabelledQuestion) -> Reply:
        answer = opened(question.corpus).read(question.text)
        require_whole(answer)
        return Reply.of(answer)

    return _kept(runner, corpora, "whyso", ask)


def plain_systems(runner: Runner, corpora: Corpora) -> dict[str, System]:
    """Their thresholds are chosen on dev, whose corpora may be others than those asked about."""
    opened = cache(lambda corpus: PlainSearch(corpora[corpus].settings, runner.reporter))
    dev = answerable_on_dev(runner.data, runner.limit)

    def declining(name: str, search: Callable[[PlainSearch, str], Found]) -> System:
        def find(question: LabelledQuestion) -> Reply:
            threads, reasons, confidence = search(opened(question.corpus), question.text)
            best = tuple(reasons[:REASONS_SCORED])
            return Reply(answered=True, threads=tuple(threads), reasons=best, confidence=confidence)

        kept = _kept(runner, corpora, name, find)
        on_dev = runner.unlimited().trials(CaseSet(dev, {name: kept}, [], "Choosing a threshold"))
        threshold = threshold_for([trial.output.confidence for trial in on_dev])

        def answer(question: LabelledQuestion) -> Reply:
            reply = kept(question)
            return reply if reply.confidence >= threshold else Reply(answered=False)

        return answer

    searches = {"keyword": PlainSearch.keyword, "hybrid": PlainSearch.hybrid}
    return {name: declining(name, search) for name, search in searches.items()}


def threshold_for(answerable: Sequence[float]) -> float:
    declined = int(len(answerable) * WRONGLY_DECLINED_ON_DEV)
    return sorted(answerable)[declined] if answerable else -inf


def _kept(runner: Runner, corpora: Corpora, name: str, system: System) -> System:
    """Asks a question again only when its corpus, a setting or whyso's code has changed."""
    settings = runner.settings_with_effect()

    def kept(question: LabelledQuestion) -> Reply:
        identity = [settings, name, corpora[question.corpus].digest, question.text]
        return runner.results.cached(identity, Reply, lambda: system(question))

    return kept
