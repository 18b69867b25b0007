"""What one reply counts for, and the figures that are made from those counts."""

from collections import Counter
from collections.abc import Iterable

from whyso.evals.answers.question_sets import LabelledQuestion
from whyso.evals.answers.systems import REASONS_SCORED, Reply
from whyso.evals.corpora import Corpus
from whyso.evals.figures import Counts, Measure
from whyso.evals.questions import Reason
from whyso.records import Quote
from whyso.text.words import say_the_same

# A declined question that has an answer adds to "answerable" alone, so it is a miss in each figure.
BLIND_SET: dict[str, Measure] = {
    "lead": ("lead", "answerable"),
    "reason@1": ("reason@1", "answerable"),
    "reason@5": ("reason@5", "answerable"),
    "answered": ("answered", "answerable"),
    "declined": ("declined", "unanswerable"),
}
SHORT_SET: dict[str, Measure] = BLIND_SET | {
    "wrongly_declined": ("wrongly_declined", "answerable"),
    "thread@1": ("thread@1", "answerable"),
    "thread@3": ("thread@3", "answerable"),
}
SURE: dict[str, Measure] = {"sure": ("sure", "answers"), "sure_right": ("sure_right", "sure")}
JUDGED: dict[str, Measure] = {"sure_judged_right": ("sure_judged_right", "sure")}
WRITTEN: dict[str, Measure] = {
    "either_declined": ("declined", "unanswerable"),
    "written": ("written", "answers"),
}
WRITTEN_JUDGED: dict[str, Measure] = {"written_agrees": ("written_agrees", "written")}
MARKS: dict[str, Measure] = {
    "outcome_stated": ("outcome_stated", "marked"),
    "outcome_right": ("outcome_right", "outcome_stated"),
    "choice_stated": ("choice_stated", "marked"),
    "choice_right": ("choice_right", "choice_stated"),
    "against_stated": ("against_stated", "marked"),
    "against_right": ("against_right", "against_quotes"),
}


def counts_of(question: LabelledQuestion, reply: Reply, corpus: Corpus) -> Counts:
    counts = Counter(["answerable" if question.answerable else "unanswerable"])
    if reply.failed:
        return counts
    if not reply.answered:
        return counts + Counter(["wrongly_declined" if question.answerable else "declined"])
    threads = right_threads(question, corpus)
    right = [_is_among(quote, question.reasons, corpus) for quote in reply.reasons[:REASONS_SCORED]]
    leads = any(quote.thread in threads for quote in reply.reasons[:1])
    counts.update(
        {
            "answers": 1,
            "answered": question.answerable,
            "lead": leads,
            "reason@1": any(right[:1]),
            "reason@5": any(right),
            "thread@1": not threads.isdisjoint(reply.threads[:1]),
            "thread@3": not threads.isdisjoint(reply.threads[:3]),
            "written": bool(reply.written),
            "sure": reply.sure,
            "sure_right": reply.sure and any(right[:1]),
        }
    )
    # The labels say nothing about the options of any other thread.
    if leads and (marks := question.marks):
        choice, stated = reply.choice, reply.outcome != "open"
        counts.update(
            marked=1,
            outcome_stated=stated,
            outcome_right=stated and reply.outcome == marks.outcome,
            choice_stated=choice is not None,
            choice_right=choice is not None and _is_among(choice, marks.choice, corpus),
            against_stated=bool(reply.against),
            against_quotes=len(reply.against),
            against_right=sum(_is_among(quote, marks.against, corpus) for quote in reply.against),
        )
    return counts


def right_threads(question: LabelledQuestion, corpus: Corpus) -> set[str]:
    """whyso's keys for the threads that hold a labelled reason."""
    keys = [corpus.key_of(reason.thread, reason.post) for reason in question.reasons]
    if question.thread:
        keys.append(corpus.key_of(question.thread))
    return {key for key in keys if key}


def _is_among(quote: Quote, labelled: Iterable[Reason], corpus: Corpus) -> bool:
    return any(
        say_the_same(quote.text, sentence.text)
        and corpus.key_of(sentence.thread, sentence.post) == quote.thread
        for sentence in labelled
    )
