"""Labelled questions, tied to the sentences of their whole corpus as whyso reads it."""

import random
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from whyso.evals.corpora import Corpora
from whyso.evals.labelled import DataFolder, Split
from whyso.evals.questions import QuestionedThread, Sentence
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.reader.selection import Prospect
from whyso.reader.windows import Window
from whyso.records import Candidate, Outcome, Thread
from whyso.retrieval.candidates import candidates_for
from whyso.retrieval.search import Search
from whyso.retrieval.store import Store
from whyso.settings import Settings
from whyso.text.words import say_the_same

_SHORT_TO_SEARCH = 600
LABELLED_SENTENCES = 100  # at the start of a thread; that later ones are no reason is not known


class TrainingCorpus:
    """A corpus that can be searched, and in which labelled sentences are looked up."""

    def __init__(self, search: Search, id_of: Callable[[str, str], int | None]) -> None:
        self.search, self._id_of = search, id_of
        self._thread: Callable[[int], Thread] = cache(search.store.thread)

    def candidates(self, question: str) -> list[Candidate]:
        """As for a user's question, but all questions share one copy of each thread."""
        found = candidates_for(self.search, question)
        return [candidate._replace(thread=self._thread(id)) for id, candidate in found.items()]

    def thread_of(self, key: str, post: str = "") -> Thread | None:
        id = self._id_of(key, post)
        return None if id is None else self._thread(id)

    def quote_ids(self, key: str, sentences: Iterable[Sentence]) -> list[str]:
        """whyso's own sentences that say the same as these labelled ones, in their order."""
        ids = []
        for sentence in sentences:
            if thread := self.thread_of(key, sentence.post):
                posts = [post for post in thread.posts if post.id == sentence.post]
                quotes = (thread.quote(post, span) for post in posts for span in post.sentences)
                ids += [quote.id for quote in quotes if say_the_same(quote.text, sentence.text)]
        return list(dict.fromkeys(ids))


@dataclass
class Asked:
    """A labelled question. Sentences are named by their Quote ids."""

    corpus: TrainingCorpus
    kind: str  # short, blind, unexplained, false-premise or off-topic
    forms: tuple[str, ...]  # ways to ask it; search is given the first
    threads: list[Thread]  # those that answer it, or that it was written about
    held_out: bool = False  # from the network, so that the last stage can be fitted on its marks
    reasons: list[str] = field(default_factory=list)  # the best first
    choice: list[str] | None = None  # None where this was not labelled
    against: list[str] = field(default_factory=list)
    outcome: Outcome | None = None
    brought: list[Prospect] = field(default_factory=list)  # the windows that would be read
    # These come from the grades of the reader's candidates.
    mistakes: list[tuple[Thread, str]] = field(default_factory=list)  # the worst first
    doubtful: set[str] = field(default_factory=set)  # taught neither as right nor as wrong
    leans: dict[str, bool] = field(default_factory=dict)

    @property
    def question(self) -> str:
        return self.forms[0]

    def is_answered_in(self, window: Window) -> bool:
        is_right = any(window.thread.key == thread.key for thread in self.threads)
        return is_right and any(quote.id in self.reasons for quote in window.quotes)


def open_corpora(
    data: DataFolder, settings: Settings, reporter: Reporter
) -> Callable[[str], TrainingCorpus]:
    """Gives a corpus by its name. Each is read and embedded when it is first needed."""
    corpora, embedder = Corpora(data, settings, reporter), Embedder(settings.cache, reporter)

    @cache
    def corpus(name: str) -> TrainingCorpus:
        stored = corpora[name]
        return TrainingCorpus(Search(Store(stored.settings.home), embedder), stored.id_of)

    return corpus


def sample_to_search(questions: Sequence[Asked], seed: int) -> list[Asked]:
    """Enough for a few dozen weights: all blind questions, which are like users', and others."""
    answerable = [
        asked for asked in questions if asked.threads and asked.kind in ("short", "blind")
    ]
    short = [asked for asked in answerable if asked.kind == "short"]
    blind = [asked for asked in answerable if asked.kind == "blind"]
    return blind + random.Random(seed).sample(short, min(len(short), _SHORT_TO_SEARCH))


def off_topic(questions: Sequence[Asked]) -> list[Asked]:
    """Some of the held-out blind questions, each put to the corpus of another project."""
    corpora = sorted(
        {asked.corpus for asked in questions}, key=lambda own: own.search.store.db.path
    )
    if len(corpora) < 2:
        return []
    # Half way round, since a project's own corpora may be neighbours by name.
    far = {own: corpora[place - len(corpora) // 2] for place, own in enumerate(corpora)}
    blind = [asked for asked in questions if asked.held_out and asked.kind == "blind"]
    return [Asked(far[asked.corpus], "off-topic", asked.forms, [], True) for asked in blind[::4]]


def is_held_out(row: QuestionedThread) -> bool:
    return zlib.crc32(row.thread.encode()) % 8 == 0


def questions_of(
    data: DataFolder, split: Split, corpus: Callable[[str], TrainingCorpus]
) -> list[Asked]:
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


def _of_thread(row: QuestionedThread, corpus: TrainingCorpus) -> Iterator[Asked]:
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
        yield Asked(corpus, unanswered.kind, (unanswered.question,), threads([0]), is_held_out(row))
