"""The labelled threads and questions of a data folder, and whyso's sentences mapped onto them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from whyso.errors import SourceError
from whyso.evals.questions import BlindQuestion, QuestionedThread
from whyso.records import Outcome, Quote, Thread
from whyso.retrieval.sources.decoding import decoded
from whyso.retrieval.sources.files import read_path
from whyso.retrieval.store.merging import merged_in_order
from whyso.text.words import words

SAMPLE = Path(__file__).parent / "sample"
# The ending of a corpus that `whyso mine --export` wrote. It has one whole Thread on each line.
EXPORTED = ".threads.jsonl"

Split = Literal["train", "dev", "test"]
Row = TypeVar("Row", bound=BaseModel)


class SentenceLabel(BaseModel):
    post: str
    start: int
    end: int
    text: str = ""


class ArgumentLabel(BaseModel):
    stance: Literal["pro", "con"]
    sentences: list[int]


class SolutionLabel(BaseModel):
    sentences: list[int]
    outcome: Outcome
    outcome_sentences: list[int] = []
    arguments: list[ArgumentLabel] = []


class ThreadLabel(BaseModel):
    corpus: str
    thread: str
    title: str = ""
    sentences: list[SentenceLabel]
    problem: list[int] = []
    solutions: list[SolutionLabel]


class Question(BaseModel):
    corpus: str
    split: Split
    kind: str
    question: str
    thread: str | None = None
    solution: int | None = None
    evidence: list[int] = []
    answer: str | None = None


@dataclass(frozen=True, eq=False)
class Case:
    """A thread as whyso reads it, beside its labels."""

    thread: Thread
    label: ThreadLabel

    @cached_property
    def overlaps(self) -> dict[str, frozenset[int]]:
        """For each Quote id in a labelled post, the labelled sentences that it overlaps."""
        ours: dict[str, list[Quote]] = defaultdict(list)
        for quote in self.thread.sentences():
            ours[quote.post].append(quote)
        raw = {post.id: post.raw for post in self.thread.posts}
        theirs: dict[str, dict[int, str]] = defaultdict(dict)
        for index, sentence in enumerate(self.label.sentences):
            body = raw.get(sentence.post, "")
            theirs[sentence.post][index] = body[sentence.start : sentence.end]
        return {id: found for post in theirs for id, found in _align(ours[post], theirs[post])}

    def quote_ids(self, indexes: Iterable[int]) -> frozenset[str]:
        wanted = set(indexes)
        return frozenset(id for id, found in self.overlaps.items() if found & wanted)

    def labelled_part(self) -> Thread:
        """The thread without its unlabelled posts, which nobody has said are unrelated."""
        labelled = {sentence.post for sentence in self.label.sentences}
        posts = tuple(post for post in self.thread.posts if post.id in labelled or not post.text)
        return self.thread.model_copy(update={"posts": posts})

    def design_ids(self) -> frozenset[str]:
        """The Quote ids of the sentences in any solution or argument."""
        solutions = self.label.solutions
        arguments = [i for solution in solutions for a in solution.arguments for i in a.sentences]
        return self.quote_ids([*(i for s in solutions for i in s.sentences), *arguments])


class DataFolder:
    """A folder that holds `labelled/` and `corpora/`; if none is given, the bundled sample.

    It may be a file of corrections instead, whose questions are the test of the user's own store.
    """

    def __init__(self, path: Path | None) -> None:
        self.path, self.is_sample = path or SAMPLE, path is None
        self._corpora: dict[str, dict[str, Thread]] = {}

    def cases(self, split: Split, limit: int | None = None) -> list[Case]:
        cases = []
        for label in self.labels(split)[:limit]:
            thread = self.threads(label.corpus).get(label.thread)
            if thread is None:
                raise SourceError(f"{label.thread} is labelled, but is not in {label.corpus}")
            cases.append(Case(thread, label))
        return cases

    def labels(self, split: Split) -> list[ThreadLabel]:
        return self.rows(f"threads/{split}.jsonl", ThreadLabel)

    def questions(self, split: Split) -> list[Question]:
        return [row for row in self.rows("threads/questions.jsonl", Question) if row.split == split]

    def questioned(self, split: Split) -> list[QuestionedThread]:
        return self._rows_if_any(f"questions/{split}.jsonl", QuestionedThread)

    def blind_questions(self, split: Split) -> list[BlindQuestion]:
        if not self.path.is_file():
            rows = self._rows_if_any(f"questions/blind-{split}.jsonl", BlindQuestion)
            return [row for row in rows if row.scored]
        rows = _rows(self.path, BlindQuestion) if split == "test" else []
        return [row.model_copy(update={"corpus": "store"}) for row in rows if row.scored]

    def corpus_path(self, corpus: str) -> Path:
        folder = self.path / "corpora"
        for path in sorted(folder.glob("*")):
            if path.name == corpus or path.name.startswith(corpus + "."):
                return path
        raise SourceError(f"{folder} has no file, folder or archive named {corpus}")

    def threads(self, corpus: str) -> dict[str, Thread]:
        if corpus not in self._corpora:
            threads: dict[str, Thread] = {}
            path = self.corpus_path(corpus)
            for item in _rows(path, Thread) if path.name.endswith(EXPORTED) else read_path(path):
                if isinstance(item, Thread):
                    earlier = threads.get(item.key)
                    threads[item.key] = merged_in_order([earlier, item]) if earlier else item
            self._corpora[corpus] = threads
        return self._corpora[corpus]

    def rows(self, name: str, form: type[Row]) -> list[Row]:
        """A JSON Lines file under `labelled/`."""
        path = self.path / "labelled" / name
        if not path.is_file():
            raise SourceError(f"{path} does not exist; --data names the folder above labelled/")
        return _rows(path, form)

    def has(self, name: str) -> bool:
        return (self.path / "labelled" / name).exists()

    def _rows_if_any(self, name: str, form: type[Row]) -> list[Row]:
        return self.rows(name, form) if self.has(name) else []


def shortest_with_a_solution(cases: Iterable[Case], count: int = 10) -> list[Case]:
    """Threads that are short enough for a miner that puts each pair to a language model."""
    argued = (case for case in cases if case.label.solutions)
    return sorted(argued, key=lambda case: len(case.label.sentences))[:count]


def _rows(path: Path, form: type[Row]) -> list[Row]:
    rows = []
    for number, line in enumerate(decoded(path.read_bytes()).split("\n"), 1):
        try:
            if line.strip():
                rows.append(form.model_validate_json(line))
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"]))
            raise SourceError(f"{path}, line {number}: {field} {first['msg']}") from error
    return rows


def _align(ours: list[Quote], theirs: dict[int, str]) -> Iterator[tuple[str, frozenset[int]]]:
    """Labels are spans of the raw body and quotes are spans of its text, so align their words.

    Two sentences overlap when they share at least half of the shorter one.
    """
    left = [(word, quote.id) for quote in ours for word in words(quote.text.replace("_", " "))]
    right = [(word, i) for i, text in theirs.items() for word in words(text.replace("_", " "))]
    matcher = SequenceMatcher(None, [w for w, _ in left], [w for w, _ in right], autojunk=False)
    shared = Counter(
        (left[a + step][1], right[b + step][1])
        for a, b, size in matcher.get_matching_blocks()
        for step in range(size)
    )
    our_length, their_length = Counter(id for _, id in left), Counter(i for _, i in right)
    found = defaultdict(set)
    for (id, index), count in shared.items():
        if 2 * count >= min(our_length[id], their_length[index]):
            found[id].add(index)
    for quote in ours:
        yield quote.id, frozenset(found[quote.id])
