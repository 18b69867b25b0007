"""Fits what comes after the networks, on questions new to them; then sets thresholds."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from whyso.agents.endings import possible_outcome
from whyso.reader.card import Card, Thresholds
from whyso.reader.lesser_marks import (
    best_marked,
    leaning_features,
    likeliest_outcome,
    outcome_features,
)
from whyso.reader.marker import Marker
from whyso.reader.marks import OUTCOMES
from whyso.reader.ranking import Finalist, Ranked, finalists, question_features, rank, shares_of
from whyso.reader.second_look import SecondLook
from whyso.reader.sentences import Sentence, sentences_read, with_looks
from whyso.records import Outcome
from whyso.training.linear import fit_choices, fit_yes_or_no
from whyso.training.questions import Asked

# The hunches stand for all else that is known without reading. Given weights of their own here,
# those signs fitted the training projects better, and any other project worse.
_SENTENCES = (
    *("hunch", "promise", "thread_promise", "sentence_cosine", "echo", "author_posts"),
    *("reason", "window_reason", "thread_reason", "choice", "window_choice", "thread_choice"),
    *("on_topic", "most_on_topic", "mean_on_topic", "false_premise", "least_false"),
    *("refused_opening", "windows_read"),
    *("look", "look_on_topic", "thread_look", "most_look_on_topic"),
)
_PENALTY = 3
_RECORDED = (
    *("bias", "best_reason", "reason", "thread_reason", "false_premise", "least_false"),
    *("most_on_topic", "thread_choice", "cosine", "coverage", "sentence_cosine"),
    *("titled_window_share", "best_look", "look", "thread_look", "look_on_topic"),
)
_OFF_TOPIC_WORTH = 4  # Only a sample of them is read, and users ask many.
_RIGHT = ("bias", "recorded", "log_share", "look")
_PUT_FORWARD = 3
# What the thresholds must achieve on dev. First, the share of answerable questions answered.
_ANSWERED = {"short": 0.94, "blind": 0.92}
# Then how often each thing that is stated must be right. A judge who reads the thread is stricter
# than the labels and grades, so they must pass 0.8 of the sure answers for it to pass 0.75.
_SURE, _MORE, _MARK, _OUTCOME = 0.8, 0.7, 0.7, 0.88
_FEWEST_STATED = 10


class Attempt(NamedTuple):
    """What the networks made of one question."""

    asked: Asked
    read: list[Sentence]
    found: list[Finalist]

    def is_right(self, finalist: Finalist | Ranked) -> bool:
        return finalist.sentence.quote.id in self.asked.reasons

    def of_labelled_thread(self) -> list[Sentence]:
        return [s for s in self.read if s.thread.key == self.asked.threads[0].key]


def attempt_at(asked: Asked, card: Card, marker: Marker, second_look: SecondLook) -> Attempt:
    marks = marker.mark(asked.question, [prospect.window for prospect in asked.brought])
    read = sentences_read(card, asked.brought, marks)
    read = with_looks(card, read, partial(second_look.look, asked.question))
    return Attempt(asked, read, finalists(asked.question, read, asked.corpus.search.embedder))


def fit_last_stage(card: Card, attempts: Sequence[Attempt]) -> Card:
    """Each set of weights is fitted on what those before it give."""
    choices = ([(f.features, a.is_right(f)) for f in a.found] for a in attempts)
    card = card.model_copy(update={"sentences": fit_choices(choices, _SENTENCES, _PENALTY)})
    questions = (
        (question_features(a.found, shares_of(card, a.found)), bool(a.asked.reasons))
        for a in attempts
        for _ in range(_OFF_TOPIC_WORTH if a.asked.kind == "off-topic" else 1)
    )
    card = card.model_copy(update={"recorded": fit_yes_or_no(questions, _RECORDED)})
    put_forward = (
        (each.features, a.is_right(each))
        for a in attempts
        for each in rank(card, a.found)[0][:_PUT_FORWARD]
    )
    right = fit_yes_or_no(put_forward, _RIGHT)
    others = {"outcomes": _fit_outcomes(attempts), "leaning": _fit_leaning(attempts)}
    return card.model_copy(update={"right": right, **others})


def _fit_leaning(attempts: Sequence[Attempt]) -> dict[str, float]:
    """A sentence that opens its post has nothing to lean on, so it teaches nothing."""
    graded = [
        (leaning_features(sentence), attempt.asked.leans[sentence.quote.id])
        for attempt in attempts
        for sentence in attempt.read
        if sentence.quote.id in attempt.asked.leans and sentence.quote.start
    ]
    counts = Counter(name for features, _ in graded for name in features)
    common = [name for name, count in counts.items() if count >= _FEWEST_STATED]
    return fit_yes_or_no(graded, common) if common else {}


def _fit_outcomes(attempts: Sequence[Attempt]) -> dict[Outcome, dict[str, float]]:
    """Each outcome has weights of its own, so its name is put before each feature's."""
    choices = []
    for attempt in attempts:
        if attempt.asked.outcome and (read := attempt.of_labelled_thread()):
            features = outcome_features(read)
            named = ({f"{o} {name}": value for name, value in features.items()} for o in OUTCOMES)
            choices.append(
                [(own, o == attempt.asked.outcome) for own, o in zip(named, OUTCOMES, strict=True)]
            )
    weights = fit_choices(choices, [name for c in choices[:1] for own, _ in c for name in own])
    return {o: {name: weights[f"{o} {name}"] for name in features} for o in OUTCOMES}


def choose_thresholds(
    card: Card, attempts: Sequence[Attempt], held_out: Sequence[Attempt]
) -> Thresholds:
    """`attempts` are at the dev questions. For the lesser marks alone, `held_out` counts too."""
    results = [(attempt, *rank(card, attempt.found)) for attempt in attempts]
    recorded = min(
        (
            float(np.quantile(chances, 1 - share, method="lower"))
            for kind, share in _ANSWERED.items()
            if (chances := [c for a, _, c in results if a.asked.kind == kind and a.asked.reasons])
        ),
        default=0,
    )
    answered = [(a, ranked) for a, ranked, chance in results if chance >= recorded]
    sure = least_chance([(ranked[0].right, a.is_right(ranked[0])) for a, ranked in answered], _SURE)
    more = [
        (each.right, a.is_right(each))
        for a, ranked in answered
        for each in ranked[1:_PUT_FORWARD]
        if ranked[0].right >= sure and each.sentence.thread is ranked[0].sentence.thread
    ]
    # The other marks were labelled in one thread, so they can be judged only where it leads. Too
    # few are stated on dev alone for a threshold that is more than chance.
    others = [(attempt, rank(card, attempt.found)[0]) for attempt in held_out]
    leading = [
        a
        for a, ranked in [*answered, *others]
        if a.asked.outcome and ranked[0].sentence.thread.key == a.asked.threads[0].key
    ]
    guesses = ((a, *likeliest_outcome(card, a.of_labelled_thread())) for a in leading)
    outcomes = [
        (chance, said == a.asked.outcome)
        for a, said, chance in guesses
        if possible_outcome(a.asked.threads[0], None, said) == said
    ]
    return Thresholds(
        recorded=round(recorded, 4),
        recorded_alone=round(min(_recorded_alone(card, attempts), recorded), 4),
        sure=sure,
        more=least_chance(more, _MORE),
        choice=least_chance([_marked(a, "choice") for a in leading], _MARK),
        against=least_chance([_marked(a, "against") for a in leading], _MARK),
        outcome=least_chance(outcomes, _OUTCOME),
    )


def _recorded_alone(card: Card, attempts: Sequence[Attempt]) -> float:
    """The least chance that any answerable question gets when only its own thread is read."""
    alone = (
        [each for each in a.found if each.sentence.thread.key == a.asked.threads[0].key]
        for a in attempts
        if a.asked.reasons
    )
    return min((rank(card, found)[1] for found in alone if found), default=0)


def _marked(attempt: Attempt, mark: Literal["choice", "against"]) -> tuple[float, bool]:
    quote, chance = best_marked(attempt.of_labelled_thread(), mark)
    return chance, quote.id in getattr(attempt.asked, mark)


def least_chance(statements: Sequence[tuple[float, bool]], precision: float) -> float:
    """The least chance from which that share of the statements is right; 1 if there is none."""
    least, right = 1.0, 0
    for count, (chance, is_right) in enumerate(sorted(statements, reverse=True), 1):
        right += is_right
        if is_right and count >= _FEWEST_STATED and right >= precision * count:
            least = chance
    return round(least, 4)
