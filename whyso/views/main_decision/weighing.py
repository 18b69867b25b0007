"""Puts a decision together: first from what the record knows, and then from the fitted weights."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from whyso.agents.endings import is_refused, possible_outcome, recorded_outcome, went_on_elsewhere
from whyso.models.linear import Features, weigh
from whyso.reader.marks import OUTCOMES
from whyso.records import Alternative, Argument, MainDecision, Outcome, Quote, Solution, Thread
from whyso.text.words import say_the_same
from whyso.views.main_decision import features
from whyso.views.main_decision.card import Card
from whyso.views.main_decision.reading import ReadThread, Sentence
from whyso.views.main_decision.stated import MOST_ALTERNATIVES, MOST_PROBLEM_SENTENCES, MOST_REASONS

_LEAST_PROBLEM = 0.4
_AKIN = 0.4  # the least cosine between two sentences about one option


class _Choice(NamedTuple):
    sentence: Sentence | None  # None if no sentence surely states the option
    likeliest: Sentence
    passed_over: Sentence | None = None  # the likelier option, if the thread closed with another


def decide(card: Card, read: ReadThread) -> MainDecision:
    thread, titled = read.thread, is_titled(read.thread)
    outcome, undecided = recorded_outcome(thread), went_on_elsewhere(thread)
    if not read.sentences:
        return MainDecision(titled=titled, outcome=outcome, undecided=undecided)
    choice = _choice(card, read)
    stated = [choice.sentence.quote] if choice.sentence else []
    if not (stated or titled):
        return MainDecision(problem=_problem(read, []), undecided=undecided)
    if outcome == "open" and not undecided:
        outcome = _outcome(card, read, choice.likeliest)
    reasons, against = _arguments(card, read, choice, outcome)
    taken = [*stated, *reasons, *against]
    leaning = [s.quote for s in read.sentences if s.leans and s.quote in taken]
    before = {quote.id: thread.sentence_before(quote) for quote in leaning}
    return MainDecision(
        problem=_problem(read, taken),
        choice=next(iter(stated), None),
        titled=titled,
        reasons=reasons,
        against=against,
        outcome=outcome,
        undecided=undecided,
        solution=next((s.id for s in thread.solutions for q in stated if q in s.quotes), None),
        alternatives=_alternatives(card, read, choice, outcome, taken),
        context={id: quote for id, quote in before.items() if quote and quote not in taken},
    )


def _choice(card: Card, read: ReadThread) -> _Choice:
    likeliest, chance = likeliest_choice(card, read)
    least = card.thresholds.beside_title if is_titled(read.thread) else card.thresholds.choice
    sure = likeliest if chance >= least else None
    closing = closing_option(read)
    if closing and not _are_one_option(read.thread, closing, sure):
        return _Choice(closing, closing, passed_over=sure)
    return _Choice(sure, likeliest)


def _arguments(
    card: Card, read: ReadThread, choice: _Choice, outcome: Outcome
) -> tuple[tuple[Quote, ...], tuple[Quote, ...]]:
    """The reasons for the outcome, and what weighed the other way."""
    least, chosen, earlier = card.thresholds, choice.sentence, choice.passed_over
    table = features.argument_features(read, chosen, outcome)
    stated = [chosen.quote] if chosen else []
    others = allowed = [sentence is not chosen for sentence in read.sentences]
    if chosen and earlier and earlier.post < chosen.post:
        # A thread that changed course gives the reason between the two proposals.
        allowed = [s is not chosen and earlier.post < s.post <= chosen.post for s in read.sentences]
    each_least = [least.reason, *[least.more] * (MOST_REASONS - 1)]
    reasons = _best(read, _shares(card.reason, table, allowed), stated, each_least)
    against = _best(
        read, _shares(card.against, table, others), [*stated, *reasons], [least.against]
    )
    return reasons, against


def is_titled(thread: Thread) -> bool:
    """What a pull request or a refused request asked for is in its title and its opening."""
    return thread.kind == "pull" or is_refused(thread)


def may_state_the_choice(read: ReadThread, sentence: Sentence) -> bool:
    return sentence.post == 0 or not is_titled(read.thread)


def likeliest_choice(card: Card, read: ReadThread) -> tuple[Sentence, float]:
    """The sentence that best states the option, and the chance that it states the right one."""
    allowed = [may_state_the_choice(read, sentence) for sentence in read.sentences]
    shares = _shares(card.choice, features.choice_features(read), allowed)
    best = read.sentences[int(shares.argmax())]
    same = next((s.quotes for s in read.thread.solutions if best.quote in s.quotes), (best.quote,))
    return best, float(shares @ [sentence.quote in same for sentence in read.sentences])


def closing_option(read: ReadThread) -> Sentence | None:
    """The proposal that the words with which an issue was closed as fixed are about.

    The weights favour a thread's first proposal, which is not always the one that it ends with.
    """
    thread = read.thread
    if thread.kind != "issue" or thread.ending != "done" or not thread.closed:
        return None
    day = thread.closed[:10]
    on_the_day = [p.id for p in thread.posts[1:] if p.sentences and (p.date or "")[:10] == day]
    options = {q.id for s in thread.solutions if s.outcome != "rejected" for q in s.quotes}
    stating = [sentence for sentence in read.sentences if sentence.quote.id in options]
    closing = [s for s in stating if s.quote.post in on_the_day[-1:] and s.quote.text[-1] != "?"]
    if not closing:
        return None
    last = closing[-1]
    cosines = {s: float(s.vector @ last.vector) for s in stating if s.post < last.post}
    akin = sorted((s for s in cosines if cosines[s] >= _AKIN), key=lambda s: -cosines[s])
    if not akin:
        return None
    # "A rather than B" is near to both, so the miner's outcomes must tell them apart.
    adopted = {quote.id for solution in thread.adopted() for quote in solution.quotes}
    names_two = not all(_are_one_option(thread, akin[0], other) for other in akin)
    if names_two and last.quote.id in adopted and akin[0].quote.id not in adopted:
        return last
    return akin[0]


def _are_one_option(thread: Thread, one: Sentence, other: Sentence | None) -> bool:
    return other is not None and any(
        one.quote in s.quotes and other.quote in s.quotes for s in thread.solutions
    )


def _shares(weights: Features, table: features.Table, allowed: Sequence[bool]) -> np.ndarray:
    """Each allowed sentence's chance beside the others and "none of these", whose score is 0."""
    scores = np.where(allowed, [weigh(weights, own) for own in table], -np.inf)
    return np.asarray(softmax([*scores, 0])[:-1])


def _outcome(card: Card, read: ReadThread, choice: Sentence) -> Outcome:
    own = features.outcome_features(read, choice)
    chances = softmax([weigh(card.outcomes.get(outcome, {}), own) for outcome in OUTCOMES])
    if chances.max() < card.thresholds.outcome:
        return "open"
    guess = OUTCOMES[int(chances.argmax())]
    # However a thread ended, it turned nothing down unless someone spoke against the option.
    if guess == "rejected" and not own["mined_rejected"] and own["opposed"] <= 0:
        return "open"
    return possible_outcome(read.thread, choice.quote, guess)


def _best(
    read: ReadThread, chances: np.ndarray, taken: Sequence[Quote], least: Sequence[float]
) -> tuple[Quote, ...]:
    """The likeliest sentences that are not yet `taken`. `least` has a chance for each place."""
    found: list[Quote] = []
    for index in np.argsort(-chances, kind="stable"):
        if len(found) == len(least) or chances[index] < least[len(found)]:
            break
        if _is_new(read.sentences[index].quote, [*taken, *found]):
            found.append(read.sentences[index].quote)
    return tuple(found)


def _problem(read: ReadThread, taken: Sequence[Quote]) -> tuple[Quote, ...]:
    stating = [
        s
        for s in read.sentences
        # A link that stands alone is one word, and says nothing on the screen.
        if s.roles[2] >= _LEAST_PROBLEM and _is_new(s.quote, taken) and s.quote.text.split()[1:]
    ]
    best = sorted(stating, key=lambda sentence: -sentence.roles[2])[:MOST_PROBLEM_SENTENCES]
    return tuple(sentence.quote for sentence in stating if sentence in best)


def _alternatives(
    card: Card, read: ReadThread, choice: _Choice, outcome: Outcome, taken: Sequence[Quote]
) -> tuple[Alternative, ...]:
    chosen, passed_over = choice.sentence, choice.passed_over

    def chance_of(solution: Solution, lead: Sentence) -> float:
        if passed_over and passed_over.quote in solution.quotes and solution.argued("con"):
            return 1.0
        own = features.alternative_features(read, chosen, solution, lead)
        return float(expit(weigh(card.alternative, own)))

    scored = [
        (chance_of(solution, lead), solution)
        for solution, lead in other_options(read, chosen)
        # What went in beside the choice did not compete with it.
        if _is_new(lead.quote, taken) and (solution.outcome != "adopted" or outcome == "rejected")
    ]
    scored.sort(key=lambda each: -each[0])
    real = [s for chance, s in scored[:MOST_ALTERNATIVES] if chance >= card.thresholds.alternative]
    return tuple(
        Alternative(
            solution=s.id,
            quote=s.quotes[0],
            outcome=s.outcome,
            argument=_surest_argument(read, s, taken),
        )
        for s in real
    )


def other_options(read: ReadThread, choice: Sentence | None) -> list[tuple[Solution, Sentence]]:
    """The miner's other Solutions whose first sentence was read, each with that sentence."""
    by_id = {sentence.quote.id: sentence for sentence in read.sentences}
    return [
        (solution, by_id[solution.quotes[0].id])
        for solution in read.thread.solutions
        if solution.quotes[0].id in by_id and not (choice and choice.quote in solution.quotes)
    ]


def _surest_argument(
    read: ReadThread, solution: Solution, taken: Sequence[Quote]
) -> Argument | None:
    """Only from what was read, which leaves out latecomers and orders to a model."""
    ids, shown = {sentence.quote.id for sentence in read.sentences}, [*taken, solution.quotes[0]]
    # An objection comes first, since it says why the option was not taken.
    for argument in sorted(solution.arguments, key=lambda argument: argument.stance != "con"):
        new = [quote for quote in argument.quotes if quote.id in ids and _is_new(quote, shown)]
        if new and argument.stance != "unclear":
            return Argument(stance=argument.stance, quotes=(new[0],))
    return None


def _is_new(quote: Quote, taken: Iterable[Quote]) -> bool:
    return not any(say_the_same(quote.text, other.text) for other in taken)
