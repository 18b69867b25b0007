"""What adding a project's repository gains, and what it costs the tracker's own questions."""

import shutil
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from whyso.api import Whyso
from whyso.errors import ModelError, SourceError
from whyso.evals.answers import scores
from whyso.evals.answers.question_sets import LabelledQuestion, labelled_questions
from whyso.evals.answers.systems import Reply
from whyso.evals.corpora import LAST_READING, Corpora, Corpus
from whyso.evals.evaluation import CaseSet, Evaluation, counted, require_whole
from whyso.evals.figures import Counts, Measure
from whyso.evals.runner import Runner
from whyso.records import Quote
from whyso.retrieval.git import GitFolder
from whyso.retrieval.sources.names import COMMIT_KEY
from whyso.retrieval.store import Store
from whyso.settings import Settings
from whyso.text.words import say_the_same

# Model-labelled. Each question was written before the repository was searched for its answer.
LABELS = Path(__file__).parent / "labels" / "repository.json"

_OF_CODE: dict[str, Measure] = {
    name: (name, "asked") for name in ("lead", "reason@1", "reason@5", "reason_shown", "answered")
}
_OF_TRACKER: dict[str, Measure] = {name: scores.BLIND_SET[name] for name in ("lead", "reason@1")}
_PAIRED: dict[str, Measure] = {"lead_change": ("lead_change", "answerable")}


class Place(BaseModel, frozen=True):
    """Where a reason stands: so many characters into a file, or into a commit's message."""

    file: str = ""
    commit: str = ""
    start: int
    end: int


class CodeQuestion(BaseModel, frozen=True):
    repository: str
    question: str
    reasons: tuple[Place, ...]


class Pinned(BaseModel, frozen=True):
    url: str
    commit: str
    corpus: str  # its tracker


class Labels(BaseModel, frozen=True):
    repositories: dict[str, Pinned]
    # The CRC-32 of train questions that were held out from the reader's network.
    tracker_sample: frozenset[int]
    questions: tuple[CodeQuestion, ...]


def evaluation(runner: Runner, clones: Path, labels_file: Path = LABELS) -> Evaluation:
    """`clones` holds a clone of each repository, under its own name."""
    labels = Labels.model_validate_json(labels_file.read_bytes())
    corpora = Corpora(runner.data, runner.settings, runner.reporter)
    gits = {name: _clone(clones / name, own) for name, own in labels.repositories.items()}
    both = {
        own.corpus: _with_repository(runner, corpora[own.corpus], gits[name].top)
        for name, own in labels.repositories.items()
    }
    opened = cache(
        lambda corpus, alone: Whyso(
            corpora[corpus].settings if alone else both[corpus], runner.reporter
        )
    )

    def ask(corpus: str, question: str, *, alone: bool = False) -> Reply:
        def read() -> Reply:
            answer = opened(corpus, alone).read(question)
            require_whole(answer)
            return Reply.of(answer)

        inputs = [corpora[corpus].digest, repr(labels.repositories)]
        identity = [runner.settings_with_effect(), "repository", alone, inputs, question]
        return runner.results.cached(identity, Reply, read)

    def of_code(question: CodeQuestion, reply: Reply) -> Counts:
        corpus = labels.repositories[question.repository].corpus
        return code_counts(question, reply, gits[question.repository], Store(both[corpus].home))

    def of_tracker(question: LabelledQuestion, reply: Reply) -> Counts:
        alone = ask(question.corpus, question.text, alone=True)
        now, was = (scores.counts_of(question, r, corpora[question.corpus]) for r in (reply, alone))
        now["lead_change"] = now["lead"] - was["lead"]
        return now

    sample = [
        question
        for question in labelled_questions(runner.data, "train")
        if question.corpus in both and question.answerable
        if zlib.crc32(question.text.encode()) in labels.tracker_sample
    ]
    code = CaseSet[CodeQuestion, Reply](
        labels.questions,
        {"with_repository": lambda q: ask(labels.repositories[q.repository].corpus, q.question)},
        [counted(of_code, _OF_CODE)],
        "Asking of the code",
        seed=0,
    )
    tracker = CaseSet[LabelledQuestion, Reply](
        sample,
        {
            "with_repository": lambda q: ask(q.corpus, q.text),
            "tracker_alone": lambda q: ask(q.corpus, q.text, alone=True),
        },
        [counted(of_tracker, _OF_TRACKER | _PAIRED)],
        "Asking of the tracker",
        name="tracker",
        seed=0,
    )
    note = f"The rows marked (tracker) are of {len(runner.limited(sample)):,} of its own questions."
    return Evaluation("repository", "blind", "questions", [code, tracker], [note])


def code_counts(question: CodeQuestion, reply: Reply, git: GitFolder, store: Store) -> Counts:
    """`lead` counts any sentence of a comment, section or commit that holds a reason."""
    labelled = [(place, _words_at(git, place)) for place in question.reasons]

    def is_reason(quote: Quote) -> bool:
        is_here = (quote.thread.rpartition(":")[0], quote.thread)
        return any(
            (place.file or place.commit[:COMMIT_KEY]) in is_here and say_the_same(quote.text, text)
            for place, text in labelled
        )

    first: Sequence[Quote] = reply.reasons[:1]
    around = [q for own in first for q in store.thread(store.find_one(own.thread)).sentences()]
    return Counter(
        {
            "asked": 1,
            "answered": reply.answered,
            "lead": any(map(is_reason, around)),
            "reason@1": any(map(is_reason, first)),
            "reason@5": any(map(is_reason, reply.reasons)),
            "reason_shown": any(map(is_reason, reply.shown)),
        }
    )


def _words_at(git: GitFolder, place: Place) -> str:
    if place.commit:
        text = git.run("rev-list", "-1", "--no-commit-header", "--format=%B", place.commit, "--")
    else:
        text = git.run("cat-file", "blob", f"HEAD:{place.file}")
    return text[place.start : place.end]


def _clone(path: Path, pinned: Pinned) -> GitFolder:
    git = GitFolder(path.resolve())
    if not path.is_dir() or git.run("rev-parse", "HEAD").strip() != pinned.commit:
        raise SourceError(
            f"{path} must be a clone of {pinned.url}, with the commit {pinned.commit} checked out"
        )
    return git


def _with_repository(runner: Runner, corpus: Corpus, clone: Path) -> Settings:
    """The settings of a copy of the corpus's store, to which the clone has been added."""
    alone = corpus.settings.home
    home = alone.with_name(f"{alone.name}-{zlib.crc32(bytes(clone)):08x}")
    if not (home / LAST_READING).exists():
        shutil.copytree(alone, home, dirs_exist_ok=True)
    settings = corpus.settings.model_copy(update={"home": home})
    whyso = Whyso(settings, runner.reporter)
    if (home / LAST_READING).read_bytes() != (alone / LAST_READING).read_bytes():
        for source in whyso.status().source_list:
            whyso.sync(source.name, full=True, embed=False)
        shutil.copy(alone / LAST_READING, home)
    whyso.add(clone, embed=False)
    if failures := whyso.embed():
        raise ModelError(failures[0].text)
    return settings
