"""Labelled questions, tied to the sentences of their whole corpus as whyso reads it."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache

from whyso.evals.labelled import DataFolder, Split
from whyso.evals.questions import QuestionedThread, Sentence
from whyso.lazy import built_once
from whyso.reader.windows import Window
from whyso.records import Candidate, Outcome, Thread
from whyso.retrieval.candidates import candidates_for
from whyso.retrieval.search import Search
from whyso.text.words import say_the_same


class Corpus:
    def __init__(self, search: Search) -> None:
        self.search, self._store = search, search.store
        self._thread: Callable[[int], Thread] = cache(search.store.thread)

    def candidates(self, question: str) -> list[Candidate]:
        """As for a user's question, but all questions share one copy of each thread."""
        found = candidates_for(self.search, question)
        return [candidate._replace(thread=self._thread(id)) for id, candidate in found.items()]

    def thread_of(self, key: str, post: str) -> Thread | None:
        """Labels may group mail otherwise than whyso does, so a mail is found by its own id."""
        ids = [self._mail[post]] if post in self._mail else self._store.find(key)
        return self._thread(ids[0]) if ids else None

    def quote_ids(self, key: str, sentences: Iterable[Sentence]) -> list[str]:
        """whyso's own sentences that say the same as these labelled ones, in their order."""
        ids = []
        for sentence in sentences:
            if thread := self.thread_of(key, sentence.post):
                posts = [post for post in thread.posts if post.id == sentence.post]
                quotes = (thread.quote(post, span) for post in posts for span in post.sentences)
                ids += [quote.id for quote in quotes if say_the_same(quote.text, sentence.text)]
        return list(dict.fromkeys(ids))

    @built_once
    def _mail(self) -> dict[str, int]:
        sql = "SELECT fields ->> 'id', thread FROM posts WHERE fields ->> 'markup' = 'mail'"
        return dict(self._store.db.rows(sql))


@dataclass
class Asked:
    """A labelled question. Sentences are named by their Quote ids."""

    corpus: Corpus
    kind: str  # short, blind, unexplained or false-premise
    forms: tuple[str, ...]  # ways to ask it; search is given the first
    threads: list[Thread]  # those that answer it, or that it was written about
    held_out: bool  # from the network, until the rankers have been fitted on its marks
    reasons: list[str] = field(default_factory=list)  # the best first
    choice: list[str] | None = None  # None where this was not labelled
    against: list[str] = field(default_factory=list)
    outcome: Outcome | None = None

    @property
    def question(self) -> str:
        return self.forms[0]

    def is_answered_in(self, window: Window) -> bool:
        is_right = any(window.thread.key == thread.key for thread in self.threads)
        return is_right and any(quote.id in self.reasons for quote in window.quotes)


def is_held_out(row: QuestionedThread) -> bool:
    return zlib.crc32(row.thread.encode()) % 8 == 0


def questions_of(data: DataFolder, split: Split, corpus: Callable[[str], Corpus]) -> list[Asked]:
    """Less the few answerable ones whose reasons are in no sentence that whyso would quote."""
    asked = [a for row in data.questioned(split) for a in _of_thread(row, corpus(row.corpus))]
    for blind in data.blind_questions(split):
        own = corpus(blind.corpus)
        found = (own.thread_of(reason.thread, reason.post) for reason in blind.reasons)
        threads = list({thread.key: thread for thread in found if thread}.values())
        reasons = [id for reason in blind.reasons for id in own.quote_ids(reason.thread, [reason])]
        held_out = zlib.crc32(blind.question.encode()) % 4 == 0
        if reasons or not blind.reasons:
            asked.append(Asked(own, "blind", (blind.question,), threads, held_out, reasons))
    return asked


def _of_thread(row: QuestionedThread, corpus: Corpus) -> Iterator[Asked]:
    def ids(indexes: list[int]) -> list[str]:
        return corpus.quote_ids(row.thread, [row.sentences[index] for index in indexes])

    def threads(indexes: list[int]) -> list[Thread]:
        found = (corpus.thread_of(row.thread, row.sentences[index].post) for index in indexes)
        return list({thread.key: thread for thread in found if thread}.values())

    for q in row.questions:
        if reasons := ids(q.reasons):
            marks = reasons, ids(q.choice), ids(q.against), q.outcome
            forms = (q.short, q.short, q.long)
            yield Asked(corpus, "short", forms, threads(q.reasons), is_held_out(row), *marks)
    for unanswered in row.unanswered:
        forms = (unanswered.question,)
        yield Asked(corpus, unanswered.kind, forms, threads([0]), is_held_out(row))
