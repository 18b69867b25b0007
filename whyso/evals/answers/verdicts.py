"""A judge's verdicts on sure answers, since the labels miss some sentences that do answer.

A CSV sheet goes out with each answer's first quote in its thread, and comes back with yes or no.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

from whyso.errors import SourceError
from whyso.evals.answers.question_sets import LabelledQuestion
from whyso.evals.answers.systems import Reply
from whyso.evals.corpora import Corpora
from whyso.evals.results import digest
from whyso.evals.sheets import read_sheet, write_sheet
from whyso.records import Quote, Thread

_COLUMNS = ("id", "question", "title", "thread_text", "leans_on", "quote", "verdict", "judge")
_VERDICTS = {"yes": True, "y": True, "no": False, "n": False}
_THREAD_TEXT = 6000  # characters
_OPENING = 1200  # of those, for the thread's beginning when the quote is far from it
_GAP = "[…]"

# By id: a question, and a reply to it that has a `sure_quote`.
SureAnswers = Mapping[str, tuple[LabelledQuestion, Reply]]


def answer_id(question: str, quote: Quote) -> str:
    """It depends on words alone, so a verdict holds for every run and system that gives them."""
    # The letter keeps a spreadsheet from reading the id as a number.
    return "a" + digest([question, quote.text.split()])[:12]


def sure_answers(replies: Iterable[tuple[LabelledQuestion, Reply]]) -> SureAnswers:
    return {answer_id(q.text, r.sure_quote): (q, r) for q, r in replies if r.sure_quote}


def export_answers(path: Path, answers: SureAnswers, corpora: Corpora) -> None:
    """The rows stand in the order of their ids, which shows neither the set nor the system."""
    rows = []
    for id, (question, reply) in sorted(answers.items()):
        quote, before = reply.reasons[0], reply.leans_on.text if reply.leans_on else ""
        thread = corpora[question.corpus].thread_of(quote)
        around = text_around(quote, thread)
        rows.append([id, question.text, thread.title, around, before, quote.text, "", ""])
    write_sheet(path, _COLUMNS, rows)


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

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._right: dict[str, bool] = {}
        self._judges: set[str] = set()
        for row in read_sheet(path):
            id, word = row["id"], row.get("verdict", "").lower()
            if not word:
                continue
            if word not in _VERDICTS:
                raise SourceError(f"{self.name}, {id}: the verdict {word!r} is neither yes nor no")
            if self._right.setdefault(id, _VERDICTS[word]) != _VERDICTS[word]:
                raise SourceError(f"{self.name}, {id}: there is both a yes and a no")
            self._judges.add(row.get("judge") or "an unnamed judge")

    @property
    def note(self) -> str:
        who = ", ".join(sorted(self._judges)) or "nobody"
        return f"Judge of the sure answers: {who}, in the sheet {self.name}."

    def lacking(self, answers: SureAnswers) -> SureAnswers:
        return {id: answer for id, answer in answers.items() if id not in self._right}

    def is_right(self, question: LabelledQuestion, reply: Reply) -> bool:
        quote = reply.sure_quote
        return quote is not None and self._right[answer_id(question.text, quote)]
