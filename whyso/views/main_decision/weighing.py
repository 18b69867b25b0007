"""Puts a decision together: first from what the record knows, and then from the fitted weights."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import expit, softmax

from whyso.agents.endings import is_merged, is_refused, possible_outcome, went_on_elsewhere
from whyso.models.linear import Features, weigh
from whyso.reader.marks import OUTCOMES
from whyso.records import Alternative, Argument, MainDecision, Outcome, Quote, Solution
from whyso.text.words import say_the_same
from whyso.views.main_decision import features
from whyso.views.main_decision.card import Card
from whyso.views.main_decision.reading import ReadThread, Sentence
from whyso.views.main_decision.stated import MOST_ALTERNATIVES, MOST_PROBLEM_SENTENCES, MOST_REASONS

_LEAST_PROBLEM = 0.5


def decide(card: Card, read: ReadThread) -> MainDecision:
    thread, least = read.thread, card.thresholds
    # What a pull request or a refused request asked for is in its title and its opening.
    titled = thread.kind == "pull" or is_refused(thread)
    outcome: Outcome = (
        "adopted" if is_merged(thread) else "rejected" if is_refused(thread) else "open"
    )
    undecided = went_on_elsewhere(thread)
    if not read.sentences:
        return MainDecision(titled=titled, outcome=outcome, undecided=undecided)
    likeliest, chance = likeliest_choice(card, read, in_opening=titled)
    choice = likeliest if chance >= least.choice else None
    if not (choice or titled):
        return MainDecision(problem=_problem(read, []), undecided=undecided)
    if outcome == "open" and not undecided:
        outcome = _outcome(card, read, likeliest)
    table = features.argument_features(read, choice, outcome)
    taken = [choice.quote] if choice else []
    reasons = _best(
        card.reason, read, table, taken, [least.reason, *[least.more] * (MOST_REASONS - 1)]
    )
    against = _best(card.against, read, table, [*taken, *reasons], [least.against])
    taken += [*reasons, *against]
    solution = next((s for s in thread.solutions if choice and choice.quote in s.quotes), None)
    return MainDecision(
        problem=_problem(read, taken),
        choice=choice.quote if choice else None,
        titled=titled,
        reasons=reasons,
        against=against,
        outcome=outcome,
        undecided=undecided,
        solution=solution.id if solution else None,
        alternatives=_alternatives(card, read, choice, taken),
    )


def likeliest_choice(card: Card, read: ReadThread, *, in_opening: bool) -> tuple[Sentence, float]:
    """The sentence that best states the option, and the chance that it states the right one."""
    shares = softmax([weigh(card.choice, own) for own in features.choice_features(read)])
    if in_opening:
        shares *= [sentence.post == 0 for sentence in read.sentences]
    best = read.sentences[int(shares.argmax())]
    same = next((s.quotes for s in read.thread.solutions if best.quote in s.quotes), (best.quote,))
    return best, float(shares @ [sentence.quote in same for sentence in read.sentences])


def _outcome(card: Card, read: ReadThread, choice: Sentence) -> Outcome:
    own = features.outcome_features(read, choice)
    chances = softmax([weigh(card.outcomes.get(outcome, {}), own) for outcome in OUTCOMES])
    if chances.max() < card.thresholds.outcome:
        return "open"
    return possible_outcome(read.thread, choice.quote, OUTCOMES[int(chances.argmax())])


def _best(
    weights: Features,
    read: ReadThread,
    table: features.Table,
    taken: Sequence[Quote],
    least: Sequence[float],
) -> tuple[Quote, ...]:
    """The likeliest sentences that are not yet `taken`. `least` has a chance for each place."""
    chances = expit([weigh(weights, own) for own in table])
    found: list[Quote] = []
    for index in np.argsort(-chances, kind="stable"):
        if len(found) == len(least) or chances[index] < least[len(found)]:
            break
        if _is_new(read.sentences[index].quote, [*taken, *found]):
            found.append(read.sentences[index].quote)
    return tuple(found)


def _problem(read: ReadThread, taken: Sequence[Quote]) -> tuple[Quote, ...]:
    stating = [
        s for s in read.sentences if s.roles[2] >= _LEAST_PROBLEM and _is_new(s.quote, taken)
    ]
    best = sorted(stating, key=lambda sentence: -sentence.roles[2])[:MOST_PROBLEM_SENTENCES]
    return tuple(sentence.quote for sentence in stating if sentence in best)


def _alternatives(
    card: Card, read: ReadThread, choice: Sentence | None, taken: Sequence[Quote]
) -> tuple[Alternative, ...]:
    scored = [
        (expit(weigh(card.alternative, features.alternative_features(read, choice, s, lead))), s)
        for s, lead in other_options(read, choice)
        if _is_new(lead.quote, taken)
    ]
    scored.sort(key=lambda each: -each[0])
    real = [s for chance, s in scored[:MOST_ALTERNATIVES] if chance >= card.thresholds.alternative]
    return tuple(
        Alternative(
            solution=s.id, quote=s.quotes[0], outcome=s.outcome, argument=_surest_argument(s, taken)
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


def _surest_argument(solution: Solution, taken: Sequence[Quote]) -> Argument | None:
    for argument in solution.arguments:
        new = [quote for quote in argument.quotes if _is_new(quote, [*taken, solution.quotes[0]])]
        if new and argument.stance != "unclear":
            return Argument(stance=argument.stance, quotes=(new[0],))
    return None


def _is_new(quote: Quote, taken: Iterable[Quote]) -> bool:
    return not any(say_the_same(quote.text, other.text) for other in taken)
