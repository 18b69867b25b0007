"""Whether a correction reaches the rewordings of its question, and no other question.

All of a corpus's questions are corrected at once in their short form, and asked in their long
form; then the other way round. The questions that their threads do not answer are asked both times.
The set "few" does the same with only some questions corrected, as in a team's first months.

The sets "fifty" and "half" have only the short and long forms. That many questions are corrected in
one form and asked in the other, and the other questions are both forms of those left uncorrected.
"""

import random
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from whyso.agents.correcting import similar_to
from whyso.agents.rewordings.chat import judged
from whyso.agents.rewordings.matcher import Matcher, question_embedder
from whyso.errors import SourceError
from whyso.evals.corpora import Corpus
from whyso.evals.evaluation import CaseSet, Evaluation, OnFailure, counted
from whyso.evals.figures import Measure, Report
from whyso.evals.labelled import Split
from whyso.evals.questions import Answered, QuestionedThread
from whyso.evals.runner import Runner
from whyso.models.chat.shared import SharedChatModel
from whyso.models.encoders import Embedder
from whyso.progress import Reporter
from whyso.records import CorrectionKind
from whyso.retrieval.search import Search
from whyso.retrieval.store import Store
from whyso.text.words import say_the_same
from whyso.views.corrections import Corrections

Length = Literal["short", "long"]
_LENGTHS: tuple[Length, ...] = ("short", "long")
_FEW = 50

MEASURES: dict[str, Measure] = {
    "rewordings_reached": ("reached", "rewordings"),
    "others_reached": ("leaked", "asked"),
    "reached_or_pointed": ("reached_or_pointed", "rewordings"),
    "pointed_elsewhere": ("misdirected", "asked"),
}
_OF_UNCORRECTED: dict[str, Measure] = MEASURES | {
    "others_reached": ("uncorrected_leaked", "uncorrected"),
    "pointed_elsewhere": ("uncorrected_misdirected", "uncorrected"),
}


@dataclass(frozen=True, eq=False)
class Form:
    """One wording of a labelled question. One that its thread does not answer has no label."""

    row: QuestionedThread
    text: str
    length: Length | None = None
    label: Answered | None = None


class Case(NamedTuple):
    asked: Form
    corrected: Length  # the form in which the questions have been corrected
    among: tuple[Form, ...]  # those questions


class Reached(NamedTuple):
    """The questions whose corrections an asker got, and the one that was shown as similar."""

    got: frozenset[str] = frozenset()
    pointed: str | None = None


def forms_of(rows: Sequence[QuestionedThread]) -> list[Form]:
    forms = [Form(r, getattr(q, n), n, q) for r in rows for q in r.questions for n in _LENGTHS]
    return forms + [Form(row, each.question) for row in rows for each in row.unanswered]


def score_corrections(runner: Runner, split: Split) -> Report:
    """With a chat model, only marked sentences are scored, since each question costs a call."""
    if not (forms := forms_of(runner.data.questioned(split))):
        raise SourceError(f"{runner.data.path / 'labelled'} has no questions for the split {split}")
    by_model = runner.settings.is_remote_model
    kinds: tuple[CorrectionKind, ...] = ("quote",) if by_model else ("quote", "note", "wrong")
    with TemporaryDirectory() as folder:
        copies = {
            name: _Copy(runner, name, Path(folder, str(place)))
            for place, name in enumerate(dict.fromkeys(form.row.corpus for form in forms))
        }

        def asking(
            kind: CorrectionKind, name: str, cases: list[Case], measures: dict[str, Measure]
        ) -> CaseSet[Case, Reached]:
            return CaseSet(
                # Correcting is slow, so the cases that share their corrections are asked together.
                sorted(runner.limited(cases, seed=0), key=lambda case: case.corrected),
                {kind: lambda case: copies[case.asked.row.corpus].ask(case, kind)},
                [counted(counts_of, measures)],
                "Asking",
                name=name,
                on_failure=OnFailure(lambda case: case.asked.text, lambda _: Reached()),
            )

        corrected = sum(form.length == "short" for form in forms)
        half = (corrected + 1) // 2
        sets = [asking(kind, "", _cases(forms, None), MEASURES) for kind in kinds]
        notes = [f"{corrected:,} questions are corrected at once."]
        if not by_model:
            sets.append(asking("quote", "few", _cases(forms, _FEW), MEASURES))
            for name, most in (("fifty", min(_FEW, half)), ("half", half)):
                cases = _cases_of_two_forms(forms, most)
                sets += [asking(kind, name, cases, _OF_UNCORRECTED) for kind in kinds]
            notes.append(f"Under few and fifty, at most {_FEW} are; under half, {half:,}.")
        name = "corrections-chat" if by_model else "corrections"
        return runner.unlimited().run(Evaluation(name, split, "questions", sets, notes))


def _cases(forms: Sequence[Form], most: int | None) -> list[Case]:
    cases = []
    for length in _LENGTHS:
        among = _corrected(forms, length, most)
        cases += [Case(form, length, among) for form in forms if form.length != length]
    return cases


def _cases_of_two_forms(forms: Sequence[Form], most: int) -> list[Case]:
    cases = []
    for length in _LENGTHS:
        among = _corrected(forms, length, most)
        cases += [Case(form, length, among) for form in forms if form.label and form not in among]
    return cases


def _corrected(forms: Sequence[Form], length: Length, most: int | None) -> tuple[Form, ...]:
    labelled = [form for form in forms if form.length == length]
    return tuple(random.Random(length).sample(labelled, len(labelled))[:most])


def counts_of(case: Case, reached: Reached) -> dict[str, float]:
    own = next((form.text for form in case.among if form.label is case.asked.label), None)
    return {
        "asked": 1,
        "rewordings": own is not None,
        "reached": own in reached.got,
        "leaked": bool(reached.got - {own}),
        "reached_or_pointed": own is not None and own in {*reached.got, reached.pointed},
        "misdirected": reached.pointed not in (None, own),
        "uncorrected": own is None,
        "uncorrected_leaked": own is None and bool(reached.got),
        "uncorrected_misdirected": own is None and reached.pointed is not None,
    }


class _Copy:
    """A copy of a corpus's store, since other evaluations must not meet these corrections."""

    def __init__(self, runner: Runner, name: str, home: Path) -> None:
        self._corpus = Corpus(runner.data, name, runner.settings, runner.reporter)
        self._store, original = Store(home), Store(self._corpus.settings.home).db.path
        home.mkdir()
        with (
            closing(sqlite3.connect(original)) as source,
            closing(sqlite3.connect(self._store.db.path)) as copy,
        ):
            source.backup(copy)
        cache, reporter = runner.settings.cache, runner.reporter
        search = Search(self._store, Embedder(cache, reporter))
        self._matcher = Matcher(search, question_embedder(cache, reporter))
        self._model = SharedChatModel(runner.settings, runner.reporter)
        self._corrected: tuple[tuple[Form, ...], CorrectionKind] | None = None

    def ask(self, case: Case, kind: CorrectionKind) -> Reached:
        if self._corrected != (case.among, kind):
            self._correct_all(case.among, kind)
        nearest = self._matcher.nearest(case.asked.text)
        if self._model.is_capable:
            nearest = judged(self._model.structured(threading.Event()), case.asked.text, nearest)
        got = frozenset(each.correction.question for each in nearest if each.is_same)
        return Reached(got, similar_to(nearest))

    def _correct_all(self, forms: tuple[Form, ...], kind: CorrectionKind) -> None:
        """A question whose labelled thread or sentence is not found stays uncorrected: a miss."""
        self._corrected, corrections = (forms, kind), Corrections(self._store, Reporter())
        with self._store.db.transaction():
            for row in self._store.corrections.rows():
                self._store.corrections.delete(row.id)
            for form in (form for form in forms if form.row.corpus == self._corpus.name):
                if said := next(self._said(form, kind), None):
                    corrections.add(form.text, author="labels", **said)

    def _said(self, form: Form, kind: CorrectionKind) -> Iterator[dict[str, str]]:
        assert form.label
        if kind == "note":
            yield {"note": form.label.answer or form.row.sentences[form.label.reasons[0]].text}
        for reason in (form.row.sentences[index] for index in form.label.reasons):
            if id := self._corpus.id_of(form.row.thread, reason.post):
                thread = self._store.thread(id)
                if kind == "wrong":
                    yield {"wrong": thread.key}
                for quote in thread.sentences():
                    if quote.post == reason.post and say_the_same(quote.text, reason.text):
                        yield {"quote": quote.id, "thread": thread.key}
