"""`whyso eval answers`: questions are asked of a whole corpus."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from math import inf

from whyso.api import Whyso
from whyso.evals.baselines import Found, PlainSearch
from whyso.evals.corpora import corpus_settings
from whyso.evals.evaluation import CaseSet, Evaluation, counted
from whyso.evals.figures import Counts
from whyso.evals.labelled import Case, Question, Split
from whyso.evals.runner import Runner

ANSWER_FIGURES = {
    "thread@1": ("first", "answerable"),
    "thread@3": ("in_three", "answerable"),
    "reason@5": ("reason", "answerable"),
    "declined": ("declined", "unanswerable"),
    "wrongly_declined": ("wrongly_declined", "answerable"),
}
# Every system's threshold is the highest that declines no more of dev's answerable questions.
WRONGLY_DECLINED_ON_DEV = 0.07

# A system gives None when it declines to answer.
System = Callable[[Question], Found | None]


def evaluation(runner: Runner, split: Split) -> Evaluation:
    questions = runner.data.questions(split)
    threads = {(case.label.corpus, case.thread.key): case for case in runner.data.cases(split)}

    def count(question: Question, found: Found | None) -> Counts:
        return score_answer(question, threads.get((question.corpus, question.thread or "")), found)

    systems = answering_systems(runner, {question.corpus for question in runner.limited(questions)})
    asked = CaseSet(questions, systems, [counted(count, ANSWER_FIGURES)], task="Asking")
    return Evaluation(name="answers", split=split, unit="questions", sets=[asked])


def answering_systems(runner: Runner, corpora: Collection[str]) -> dict[str, System]:
    """whyso and the two plain searches, each ready for questions about these corpora."""
    data, reporter = runner.data, runner.reporter
    stores = {c: corpus_settings(data, c, runner.settings, reporter) for c in sorted(corpora)}
    whyso = {corpus: Whyso(settings, reporter) for corpus, settings in stores.items()}
    plain = {corpus: PlainSearch(settings, reporter) for corpus, settings in stores.items()}
    dev = [q for q in data.questions("dev") if q.thread and q.corpus in corpora]

    def ask(question: Question) -> Found | None:
        answer = whyso[question.corpus].ask(question.question, quick=True)
        found = Found([thread.key for thread in answer.threads], list(answer.reasons), 1.0)
        return found if answer.status == "answered" else None

    def declining(search: Callable[[PlainSearch, str], Found]) -> System:
        def find(question: Question) -> Found:
            return search(plain[question.corpus], question.question)

        on_dev = runner.trials(CaseSet(dev, {"search": find}, [], task="Choosing a threshold"))
        threshold = threshold_for([trial.output.confidence for trial in on_dev])
        return lambda question: found if (found := find(question)).confidence >= threshold else None

    return {
        "whyso": ask,
        "keyword": declining(PlainSearch.keyword),
        "hybrid": declining(PlainSearch.hybrid),
    }


def score_answer(question: Question, case: Case | None, found: Found | None) -> Counts:
    if question.thread is None:
        return Counter(unanswerable=1, declined=int(found is None))
    if found is None:
        return Counter(answerable=1, wrongly_declined=1)
    evidence = case.quote_ids(question.evidence) if case else frozenset()
    return Counter(
        answerable=1,
        first=int(question.thread in found.threads[:1]),
        in_three=int(question.thread in found.threads[:3]),
        reason=int(any(quote.id in evidence for quote in found.reasons[:5])),
    )


def threshold_for(answerable: Sequence[float]) -> float:
    declined = int(len(answerable) * WRONGLY_DECLINED_ON_DEV)
    return sorted(answerable)[declined] if answerable else -inf
