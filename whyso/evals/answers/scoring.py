"""Asks each system the questions of a split, and reports on its replies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from whyso.errors import SourceError
from whyso.evals.answers import scores
from whyso.evals.answers.question_sets import (
    LabelledQuestion,
    blind_with_false_premises,
    labelled_questions,
)
from whyso.evals.answers.systems import Reply, System, plain_systems, whyso_system
from whyso.evals.answers.verdicts import (
    SureAnswers,
    ToJudge,
    Verdicts,
    WrittenAnswers,
    export_answers,
    to_judge,
)
from whyso.evals.corpora import Corpora
from whyso.evals.evaluation import CaseSet, Evaluation, OnFailure, Trial, counted
from whyso.evals.figures import Counts, Figure, Measure, Report
from whyso.evals.labelled import Split
from whyso.evals.runner import Runner

# For each system by name, its reply to each question.
Replies = Mapping[str, Mapping[LabelledQuestion, Reply]]


class Reports(NamedTuple):
    whole: Report
    mail: Report | None  # the questions about mail archives alone, if there are any

    def as_json(self) -> dict[str, Any]:
        return self.whole.as_json() | {"mail": self.mail.as_json() if self.mail else None}


def score_answers(
    runner: Runner,
    split: Split,
    systems: Mapping[str, System] | None = None,
    *,
    baselines: bool = True,
    blind: bool = False,
    export: Path | None = None,
    judge: Path | None = None,
    name: str = "answers",
) -> Reports:
    """Scores whyso, or `systems` in its place, and saves the reports as NAME and NAME-mail.

    `export` is a new sheet of the answers to judge, less those that `judge` has a verdict on.
    """
    by_model = runner.settings.is_remote_model
    judged = WrittenAnswers() if by_model else SureAnswers()
    # The files are read first, so that a mistake in one shows before any slow asking.
    verdicts = Verdicts(judge, judged) if judge else None
    questions = labelled_questions(runner.data, split, runner.limit)
    questions = blind_with_false_premises(questions) if blind else questions
    corpora = Corpora(runner.data, runner.settings, runner.reporter)
    tested, failures = _ask(runner, questions, systems or {"whyso": whyso_system(runner, corpora)})
    wanted = to_judge(judged, (pair for replies in tested.values() for pair in replies.items()))
    unjudged = verdicts.lacking(wanted) if verdicts else wanted
    if export:
        export_answers(export, judged, unjudged, corpora)
        runner.reporter.say(f"Wrote the {judged.name} to {export}, {len(unjudged):,} in all.")
    if verdicts and unjudged:
        raise _no_verdicts(verdicts, unjudged, wanted, export)
    plain = _ask(runner, questions, plain_systems(runner, corpora))[0] if baselines else {}
    notes = [f"Read by {runner.settings.model}.", *failures] if by_model else failures
    scorer = _Scorer(split, corpora, tested, plain, verdicts, by_model, notes)
    name = f"{name}-chat" if by_model else name
    of_mail = [question for question in questions if corpora[question.corpus].is_mail]
    run = runner.unlimited().run
    return Reports(
        whole=run(scorer.evaluation(name, questions)),
        mail=run(scorer.evaluation(f"{name}-mail", of_mail)) if of_mail else None,
    )


def _ask(
    runner: Runner, questions: Sequence[LabelledQuestion], systems: Mapping[str, System]
) -> tuple[Replies, list[str]]:
    """The replies, and a note on each that failed. A run after this one asks those again."""
    failed = OnFailure[LabelledQuestion, Reply](
        lambda question: question.text, lambda _: Reply(answered=False, failed=True)
    )
    trials = runner.unlimited().trials(CaseSet(questions, systems, [], "Asking", on_failure=failed))
    replies = {name: {t.case: t.output for t in trials if t.system == name} for name in systems}
    errors = [trial.error for trial in trials if trial.error]
    return replies, [f"{len(errors):,} failed, and count as misses. {e}" for e in errors[:1]]


def _median_tokens(trials: Sequence[Trial[LabelledQuestion, Reply]]) -> dict[str, Figure]:
    sent = [trial.output.tokens_sent for trial in trials if not trial.output.failed]
    return {"median_tokens_sent": Figure(median(sent) if sent else None)}


def _no_verdicts(
    verdicts: Verdicts, unjudged: ToJudge, wanted: ToJudge, export: Path | None
) -> SourceError:
    advice = f"judge them in {export}" if export else "add --export FILE to write those to a sheet"
    return SourceError(
        f"{verdicts.name} has no verdict on {len(unjudged):,} of the {len(wanted):,} "
        f"{verdicts.judged.name}; {advice}, and add its rows to {verdicts.name}"
    )


@dataclass(frozen=True)
class _Scorer:
    split: Split
    corpora: Corpora
    tested: Replies
    plain: Replies  # plain search is never sure and marks no option, so it lacks those figures
    verdicts: Verdicts | None
    by_model: bool
    notes: Sequence[str]

    def evaluation(self, name: str, questions: Sequence[LabelledQuestion]) -> Evaluation:
        short, blind = ([q for q in questions if q.blind == wanted] for wanted in (False, True))
        marked, everyone = [q for q in short if q.marks], {**self.tested, **self.plain}
        own, judged = scores.SURE, scores.JUDGED
        if self.by_model:
            own, judged = scores.SURE | scores.WRITTEN, scores.WRITTEN_JUDGED
        both = self._set(questions, self.tested, own | judged if self.verdicts else own)
        sets = [
            self._set(short, everyone, scores.SHORT_SET),
            self._set(blind, everyone, scores.BLIND_SET, name="blind"),
            replace(both, scorers=[*both.scorers, _median_tokens]) if self.by_model else both,
            self._set(marked, self.tested, scores.MARKS),
        ]
        notes = [*self.notes, self.verdicts.note] if self.verdicts else [*self.notes]
        notes += [_sizes("short", short), _sizes("blind", blind), *self._lost(questions)]
        return Evaluation(
            name=name,
            split=self.split,
            unit="questions",
            sets=[case_set for case_set in sets if case_set.cases],
            notes=notes,
            finish=lambda report: report.model_copy(update={"items": len(questions)}),
        )

    def _set(
        self,
        questions: Sequence[LabelledQuestion],
        replies: Replies,
        measures: Mapping[str, Measure],
        name: str = "",
    ) -> CaseSet[LabelledQuestion, Reply]:
        systems = {system: own.__getitem__ for system, own in replies.items()}
        return CaseSet(questions, systems, [counted(self._count, measures)], "Scoring", name)

    def _count(self, question: LabelledQuestion, reply: Reply) -> Counts:
        counts = scores.counts_of(question, reply, self.corpora[question.corpus])
        if self.verdicts:
            counts[self.verdicts.judged.count] = self.verdicts.is_right(question, reply)
        return counts

    def _lost(self, questions: Sequence[LabelledQuestion]) -> list[str]:
        """A note on labels that fit no thread, which would otherwise pass for a system's faults."""
        answerable = (question for question in questions if question.answerable)
        lost = sum(not scores.right_threads(q, self.corpora[q.corpus]) for q in answerable)
        note = f"Questions whose labelled thread is not in the corpus count as misses: {lost:,}."
        return [note] if lost else []


def _sizes(name: str, questions: Sequence[LabelledQuestion]) -> str:
    answerable = sum(question.answerable for question in questions)
    others = len(questions) - answerable
    return f"The {name} set: {answerable:,} with an answer on record, and {others:,} with none."
