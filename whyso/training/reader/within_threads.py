"""The first lessons: finding the reason inside the right thread. They need only the labels."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from whyso.evals.labelled import DataFolder
from whyso.evals.questions import Answered, QuestionedThread, Sentence
from whyso.reader.windows import Window, windows_of
from whyso.text.words import stems
from whyso.training.reader.lessons import Example

# A thread is cut anew for each question, so that no sentence always has the same neighbours.
_CHARACTERS = (600, 900)


def examples_within_threads(rows: Sequence[QuestionedThread], seed: int) -> Iterator[Example]:
    shuffler = random.Random(seed)
    for row in rows:
        thread, own = row.as_thread(), frozenset([row.thread])
        ids = [quote.id for quote in thread.sentences()]
        for question in row.questions:
            example = Example(
                forms=(question.short, question.short, question.long),
                threads=own,
                reasons=[ids[index] for index in question.reasons],
                choice=frozenset(ids[index] for index in question.choice),
                against=frozenset(ids[index] for index in question.against),
                outcome=question.outcome,
            )
            windows = list(windows_of(thread, shuffler.randint(*_CHARACTERS)))
            example.right = holding(example.reasons, windows)
            wrong = by_shared_words(question.short, [w for w in windows if w not in example.right])
            marked = holding([ids[index] for index in question.choice + question.against], wrong)
            example.wrong = [marked or wrong, wrong]
            yield example
        for unanswered in row.unanswered:
            nearest = by_shared_words(unanswered.question, list(windows_of(thread)))[:3]
            yield Example(
                forms=(unanswered.question,),
                threads=own,
                false_premise=unanswered.kind == "false-premise",
                wrong=[nearest[:1], nearest],
            )


def rows_from_miner_labels(data: DataFolder) -> Iterator[QuestionedThread]:
    """The questions that came with the miner's training threads, in the form of the others."""
    if not (data.path / "labelled" / "threads" / "train.jsonl").exists():
        return
    questions = defaultdict(list)
    for question in data.questions("train"):
        questions[question.corpus, question.thread].append(question)
    for label in data.labels("train"):
        answered = []
        for question in questions[label.corpus, label.thread]:
            if question.solution is None or not question.evidence:
                continue
            solution = label.solutions[question.solution]
            opposed = "pro" if question.kind == "why-not" else "con"
            against = [i for a in solution.arguments if a.stance == opposed for i in a.sentences]
            answered.append(
                Answered(
                    short=question.question,
                    long=question.question,
                    outcome=solution.outcome,
                    choice=solution.sentences[:2],
                    reasons=question.evidence,
                    against=[index for index in against if index not in question.evidence],
                )
            )
        if answered and all(sentence.text for sentence in label.sentences):
            yield QuestionedThread(
                corpus=label.corpus,
                thread=label.thread,
                title=label.title,
                sentences=[Sentence(post=s.post, text=s.text) for s in label.sentences],
                questions=answered,
            )


def holding(ids: Sequence[str], windows: Sequence[Window]) -> list[Window]:
    """The windows that hold these sentences, in the sentences' order."""
    by_id = {quote.id: window for window in windows for quote in window.quotes}
    return list(dict.fromkeys(by_id[id] for id in ids if id in by_id))


def by_shared_words(question: str, windows: list[Window]) -> list[Window]:
    asked = stems(question)
    return sorted(windows, key=lambda window: -len(asked & stems(" ".join(window.texts))))
