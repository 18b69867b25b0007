"""`whyso eval answers`: questions are asked of a whole corpus."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import inf

from whyso.api import Whyso
from whyso.evals.baselines import Found, PlainSearch
from whyso.evals.corpora import corpus_settings
from whyso.evals.figures import Counts, Report, figures
from whyso.evals.labelled import Case, DataFolder, Question, Split
from whyso.progress import Reporter
from whyso.settings import Settings

ANSWER_FIGURES = {
    "thread@1": ("first", "answerable"),
    "thread@3": ("in_three", "answerable"),
    "reason@5": ("reason", "answerable"),
    "declined": ("declined", "unanswerable"),
    "wrongly_declined": ("wrongly_declined", "answerable"),
}
# Every system's threshold is the highest that declines no more of dev's answerable questions.
WRONGLY_DECLINED_ON_DEV = 0.07

System = Callable[[str], Found]


def evaluate(
    data: DataFolder, split: Split, limit: int | None, settings: Settings, reporter: Reporter
) -> Report:
    questions = data.questions(split)[:limit]
    cases = {(case.label.corpus, case.thread.key): case for case in data.cases(split)}
    corpora = dict.fromkeys(question.corpus for question in questions)
    systems = {c: _systems(corpus_settings(data, c, settings, reporter), reporter) for c in corpora}
    dev = [q for q in data.questions("dev") if q.thread and q.corpus in systems][:limit]

    def run(name: str, asked: Sequence[Question], task: str) -> list[Found]:
        found = []
        for done, question in enumerate(asked, 1):
            found.append(systems[question.corpus][name](question.question))
            reporter.step(task, done, len(asked))
        return found

    counts: dict[str, list[Counts]] = defaultdict(list)
    for name in ("whyso", "keyword", "hybrid"):
        found = run(name, questions, f"Asking {name}")
        threshold = 0.5
        if name != "whyso":
            on_dev = run(name, dev, f"Choosing a threshold for {name}")
            threshold = threshold_for([each.confidence for each in on_dev])
        for question, each in zip(questions, found, strict=True):
            case = cases.get((question.corpus, question.thread or ""))
            counts[name].append(score_answer(question, case, each, each.confidence >= threshold))
    scored = {name: figures(own, ANSWER_FIGURES) for name, own in counts.items()}
    systems_scored = scored or {"whyso": figures([], ANSWER_FIGURES)}
    return Report(split=split, items=len(questions), unit="questions", systems=systems_scored)


def score_answer(question: Question, case: Case | None, found: Found, answered: bool) -> Counts:
    if question.thread is None:
        return Counter(unanswerable=1, declined=int(not answered))
    if not answered:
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


def _systems(settings: Settings, reporter: Reporter) -> dict[str, System]:
    whyso, plain = Whyso(settings, reporter), PlainSearch(settings, reporter)

    def ask(question: str) -> Found:
        answer = whyso.ask(question, quick=True)
        keys = [thread.key for thread in answer.threads]
        return Found(keys, list(answer.reasons), float(answer.status == "answered"))

    return {"whyso": ask, "keyword": plain.keyword, "hybrid": plain.hybrid}
