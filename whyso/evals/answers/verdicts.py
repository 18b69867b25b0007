"""A judge's verdicts on answers. A CSV sheet goes out, and comes back with yes or no in each row.

The labels miss some sentences that do answer, so a sure answer's first quote is judged in its
thread. A chat model's written answer is judged beside the labelled one.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from whyso.errors import SourceError
from whyso.evals.answers.question_sets import LabelledQuestion
from whyso.evals.answers.systems import Reply
from whyso.evals.corpora import Corpora
from whyso.evals.results import digest
from whyso.evals.sheets import YES_OR_NO, read_sheet, write_sheet
from whyso.records import Quote, Thread

_THREAD_TEXT = 6000  # characters
_OPENING = 1200  # of those, for the thread's beginning when the quote is far from it
_GAP = "[…]"

# By id: a question, and the reply to it that is to be judged.
ToJudge = Mapping[str, tuple[LabelledQuestion, Reply]]


def answer_id(question: str, text: str) -> str:
    """It depends on words alone, so a verdict holds for every run and system that gives them."""
    # The letter keeps a spreadsheet from reading the id as a number.
    return "a" + digest([question, text.split()])[:12]


class SureAnswers:
    name = "sure answers"
    columns: tuple[str, ...] = ("title", "thread_text", "leans_on", "quote")
    count = "sure_judged_right"

    def text_of(self, reply: Reply) -> str:
        """What is judged of a reply; empty if nothing is."""
        return reply.sure_quote.text if reply.sure_quote else ""

    def cells(self, question: LabelledQuestion, reply: Reply, corpora: Corpora) -> list[str]:
        quote, before = reply.reasons[0], reply.leans_on.text if reply.leans_on else ""
        thread = corpora[question.corpus].thread_of(quote)
        return [thread.title, text_around(quote, thread), before, quote.text]


class WrittenAnswers:
    name = "written answers"
    columns: tuple[str, ...] = ("labelled_answer", "written_answer")
    count = "written_agrees"

    def text_of(self, reply: Reply) -> str:
        return reply.written if reply.answered else ""

    def cells(self, question: LabelledQuestion, reply: Reply, corpora: Corpora) -> list[str]:
        return [question.answer or "Nothing on record answers this.", reply.written]


Judged = SureAnswers | WrittenAnswers


def to_judge(judged: Judged, replies: Iterable[tuple[LabelledQuestion, Reply]]) -> ToJudge:
    return {answer_id(q.text, text): (q, r) for q, r in replies if (text := judged.text_of(r))}


def export_answers(path: Path, judged: Judged, answers: ToJudge, corpora: Corpora) -> None:
    """The rows stand in the order of their ids, which shows neither the set nor the system."""
    rows = [
        [id, question.text, *judged.cells(question, reply, corpora), "", ""]
        for id, (question, reply) in sorted(answers.items())
    ]
    write_sheet(path, ("id", "question", *judged.columns, "verdict", "judge"), rows)


def text_around(quote: Quote, thread: Thread) -> str:
    """The whole thread if it is short. Otherwise its beginning, and the part around the quote."""
    text, middle = "", 0
    for post in thread.posts:
        if post.text:
            text += f"{post.author} wrote:\n"
            if post.id == quote.post:
                middle = len(text) + (quote.start + quote.end) // 2
            text += f"{post.text}\n\n"
    text = text.rstrip()
    start = min(middle - (_THREAD_TEXT - _OPENING) // 2, len(text) - (_THREAD_TEXT - _OPENING))
    if start <= _OPENING:
        end, parts = _THREAD_TEXT, [text[:_THREAD_TEXT]]
    else:
        end = start + _THREAD_TEXT - _OPENING
        parts = [text[:_OPENING], _GAP, text[start:end]]
    return "\n".join([*parts, _GAP] if end < len(text) else parts)


class Verdicts:
    """Only `id`, `verdict` and `judge` are read, so the file can be kept without any text."""

    def __init__(self, path: Path, judged: Judged) -> None:
        self.name, self.judged = path.name, judged
        self._right: dict[str, bool] = {}
        self._judges: set[str] = set()
        for row in read_sheet(path):
            id, word = row["id"], row.get("verdict", "").lower()
            if not word:
                continue
            if word not in YES_OR_NO:
                raise SourceError(f"{self.name}, {id}: the verdict {word!r} is neither yes nor no")
            if self._right.setdefault(id, YES_OR_NO[word]) != YES_OR_NO[word]:
                raise SourceError(f"{self.name}, {id}: there is both a yes and a no")
            self._judges.add(row.get("judge") or "an unnamed judge")

    @property
    def note(self) -> str:
        who = ", ".join(sorted(self._judges)) or "nobody"
        return f"Judge of the {self.judged.name}: {who}, in the sheet {self.name}."

    def lacking(self, answers: ToJudge) -> ToJudge:
        return {id: answer for id, answer in answers.items() if id not in self._right}

    def is_right(self, question: LabelledQuestion, reply: Reply) -> bool:
        text = self.judged.text_of(reply)
        return bool(text) and self._right[answer_id(question.text, text)]
