"""The questions of a split, in one form whichever file they came from.

The short set was written while reading each thread. The blind set was written before any thread
was seen, so it is nearer to what users ask.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from whyso.errors import SourceError
from whyso.evals.labelled import Case, DataFolder, Question, Split
from whyso.evals.questions import QuestionedThread, Reason
from whyso.records import Outcome

_FALSE_PREMISES = 20


@dataclass(frozen=True)
class Marks:
    """What the labels say of the option that a question is about."""

    outcome: Outcome
    choice: tuple[Reason, ...]
    against: tuple[Reason, ...]


@dataclass(frozen=True)
class LabelledQuestion:
    corpus: str
    text: str
    blind: bool = False
    reasons: tuple[Reason, ...] = ()
    marks: Marks | None = None
    answer: str = ""  # the reason, in the labeller's own words
    # The thread that answers it, for `threads/questions.jsonl`, which need not give any reason.
    thread: str | None = None

    @property
    def answerable(self) -> bool:
        return bool(self.reasons or self.thread)


def labelled_questions(
    data: DataFolder, split: Split, limit: int | None = None
) -> list[LabelledQuestion]:
    """The first `limit` of the short set, and as many of the blind set.

    Where `questions/` has neither, the split's rows of `threads/questions.jsonl` are the short set.
    """
    if questions := _both_sets(data, split, limit):
        return questions
    if data.path.is_file():
        raise SourceError(f"{data.path} has no marked sentence or note for the split {split}")
    rows = data.questions(split)[:limit]
    if not rows:
        raise SourceError(f"{data.path / 'labelled'} has no questions for the split {split}")
    cases = {(case.label.corpus, case.thread.key): case for case in data.cases(split)}
    return [_of_row(row, cases.get((row.corpus, row.thread or ""))) for row in rows]


def blind_with_false_premises(questions: Sequence[LabelledQuestion]) -> list[LabelledQuestion]:
    """A smaller set, for a model that costs money: the blind questions, and some false premises."""
    false = [question for question in questions if not (question.blind or question.answerable)]
    drawn = random.Random(0).sample(false, min(len(false), _FALSE_PREMISES))
    return [*drawn, *(question for question in questions if question.blind)]


def answerable_on_dev(data: DataFolder, limit: int | None = None) -> list[LabelledQuestion]:
    """The questions that thresholds are chosen on. A data folder need not have any."""
    questions = _both_sets(data, "dev", limit)
    if not questions and data.has("threads/questions.jsonl"):
        questions = [_of_row(row, None) for row in data.questions("dev")[:limit]]
    return [question for question in questions if question.answerable]


def _both_sets(data: DataFolder, split: Split, limit: int | None) -> list[LabelledQuestion]:
    short = [question for row in data.questioned(split) for question in _short_set(row)]
    blind = [
        LabelledQuestion(
            row.corpus, row.question, True, tuple(row.reasons), answer=row.answer or ""
        )
        for row in data.blind_questions(split)
    ]
    return short[:limit] + blind[:limit]


def _short_set(row: QuestionedThread) -> Iterator[LabelledQuestion]:
    """The thread's first question, in its short form, and its questions with a false premise.

    An `unexplained` question is left out, since another thread may well answer it.
    """

    def sentences(indexes: Sequence[int]) -> tuple[Reason, ...]:
        return tuple(Reason(thread=row.thread, **dict(row.sentences[i])) for i in indexes)

    for first in row.questions[:1]:
        marks = Marks(first.outcome, sentences(first.choice), sentences(first.against))
        yield LabelledQuestion(
            row.corpus,
            first.short,
            reasons=sentences(first.reasons),
            marks=marks,
            answer=first.answer,
        )
    for unanswered in row.unanswered:
        if unanswered.kind == "false-premise":
            yield LabelledQuestion(row.corpus, unanswered.question)


def _of_row(row: Question, case: Case | None) -> LabelledQuestion:
    """These labels may give a sentence by its offsets alone, so its words come from the thread."""
    evidence = case.quote_ids(row.evidence) if case else frozenset()
    quotes = [quote for quote in case.thread.sentences() if quote.id in evidence] if case else []
    reasons = tuple(Reason(thread=q.thread, post=q.post, text=q.text) for q in quotes)
    return LabelledQuestion(row.corpus, row.question, reasons=reasons, thread=row.thread)
