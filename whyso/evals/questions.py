"""The forms of the labelled questions that the reader is trained and scored on."""

from itertools import groupby
from typing import Literal, Self

from pydantic import BaseModel, model_validator

from whyso.records import Outcome, Post, Thread


class Sentence(BaseModel, frozen=True):
    post: str
    text: str
    author: str = ""


class Answered(BaseModel):
    """A question that a thread answers. The numbers index the thread's labelled sentences."""

    short: str
    long: str
    outcome: Outcome
    choice: list[int] = []
    reasons: list[int]
    against: list[int] = []
    answer: str = ""


class Unanswered(BaseModel):
    question: str
    kind: Literal["unexplained", "false-premise"]


class QuestionedThread(BaseModel):
    """A row of `questions/SPLIT.jsonl`: a thread, with questions written while reading it."""

    corpus: str
    thread: str
    title: str
    sentences: list[Sentence]
    questions: list[Answered] = []
    unanswered: list[Unanswered] = []

    @model_validator(mode="after")
    def _check_indexes(self) -> Self:
        for question in self.questions:
            for index in (*question.choice, *question.reasons, *question.against):
                if not 0 <= index < len(self.sentences):
                    raise ValueError(f"{self.thread} has no labelled sentence {index}")
        return self

    def as_thread(self) -> Thread:
        """The thread as its labeller saw it. Its sentences are the labelled ones, in order."""
        posts = []
        for id, group in groupby(self.sentences, lambda sentence: sentence.post):
            text, spans, sentences = "", [], list(group)
            for sentence in sentences:
                spans.append((len(text), len(text) + len(sentence.text)))
                text += sentence.text + " "
            author = sentences[0].author
            posts.append(
                Post(id=id, author=author, date=None, url=None, text=text, sentences=tuple(spans))
            )
        return Thread(key=self.thread, title=self.title, posts=tuple(posts))


class Reason(Sentence, frozen=True):
    thread: str


class BlindQuestion(BaseModel):
    """A row of `questions/blind-SPLIT.jsonl`: it was written before any thread was seen."""

    corpus: str
    question: str
    reasons: list[Reason] = []
    answer: str | None = None
    scored: bool = True  # false where a team's corrections do not say what the right answer is
