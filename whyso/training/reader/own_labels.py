"""The model-made labels that whyso adds to a data folder's. They point at sentences by offsets.

`labels/questions.jsonl` has more questions about threads of the training corpora.
`labels/grades.jsonl` has a large model's grades of the reader's best candidates. Those show the
reader its own mistakes, and mend labels that missed a good sentence.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from whyso.records import Outcome, Quote, Thread
from whyso.text.words import words
from whyso.training.questions import Asked, TrainingCorpus

_LABELS = Path(__file__).with_name("labels")


class Offsets(NamedTuple):
    post: str
    start: int  # in the post's text, as whyso converts it
    end: int
    digest: str  # of the sentence's words, which finds it again if a better converter moves it

    def quote_in(self, thread: Thread) -> Quote | None:
        posts = [post for post in thread.posts if post.id == self.post]
        quotes = (thread.quote(post, span) for post in posts for span in post.sentences)
        same = [quote for quote in quotes if digest(quote.text) == self.digest]
        return min(same, key=lambda quote: abs(quote.start - self.start), default=None)


class OwnQuestion(BaseModel):
    """One with no reasons has a false premise."""

    corpus: str
    thread: str
    forms: tuple[str, ...]
    outcome: Outcome | None = None
    reasons: list[Offsets] = []
    choice: list[Offsets] = []
    against: list[Offsets] = []


class Grade(NamedTuple):
    sentence: Offsets
    answers: Literal["yes", "partly", "no"]
    leans: bool  # it cannot be understood without the sentence before it


class Graded(BaseModel):
    question: str  # its digest
    threads: dict[str, list[Grade]]  # by key, in the order that the reader ranked them


def digest(text: str) -> str:
    return hashlib.sha256(" ".join(words(text)).encode()).hexdigest()[:10]


def own_question_rows() -> Iterator[OwnQuestion]:
    return map(OwnQuestion.model_validate_json, _lines("questions.jsonl"))


def own_questions(
    names: Collection[str], corpus: Callable[[str], TrainingCorpus]
) -> Iterator[Asked]:
    """Those that are about the named corpora."""
    for row in own_question_rows():
        if row.corpus in names and (thread := corpus(row.corpus).thread_of(row.thread)):
            reasons, choice, against = (
                [quote.id for offsets in sentences if (quote := offsets.quote_in(thread))]
                for sentences in (row.reasons, row.choice, row.against)
            )
            if reasons:
                marks = reasons, choice, against, row.outcome
                yield Asked(corpus(row.corpus), "short", row.forms, [thread], False, *marks)
            elif not row.reasons:
                yield Asked(corpus(row.corpus), "false-premise", row.forms, [thread])


def apply_grades(questions: Sequence[Asked]) -> None:
    """A sentence that was graded right joins the labelled reasons, after them."""
    by_question: dict[str, list[tuple[str, list[Grade]]]] = defaultdict(list)
    for row in map(Graded.model_validate_json, _lines("grades.jsonl")):
        by_question[row.question] += row.threads.items()
    for asked in questions:
        for key, grades in by_question[digest(asked.question)]:
            thread = asked.corpus.thread_of(key)
            for grade in grades:
                if thread and (quote := grade.sentence.quote_in(thread)):
                    _apply(asked, thread, quote, grade)


def _apply(asked: Asked, thread: Thread, quote: Quote, grade: Grade) -> None:
    asked.leans[quote.id] = grade.leans
    if quote.id in asked.reasons:
        return
    if grade.answers == "partly":
        asked.doubtful.add(quote.id)
    elif grade.answers == "no":
        asked.mistakes.append((thread, quote.id))
    elif asked.kind != "false-premise":
        asked.reasons.append(quote.id)
        if all(known.key != thread.key for known in asked.threads):
            asked.threads.append(thread)


def _lines(name: str) -> list[bytes]:
    return (_LABELS / name).read_bytes().splitlines()
