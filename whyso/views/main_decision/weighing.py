"""Puts a decision together: first from what the record knows, and then from the fitted weights."""

from collections.abc import Iterable, Sequence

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

_LEAST_PROBLEM = 0.5
# The least cosines at which two sentences may be, and surely are, about one option.
_AKIN, _SAME_OPTION = 0.4, 0.6


def decide(card: Card, read: ReadThread) -> MainDecision:
    thread, least = read.thread, card.thresholds
    titled = is_titled(thread)
    outcome, undecided = recorded_outcome(thread), went_on_elsewhere(thread)
    if not read.sentences:
        return MainDecision(titled=titled, outcome=outcome, undecided=undecided)
    likeliest, chance = likeliest_choice(card, read)
    choice = likeliest if chance >= (least.beside_title if titled else least.choice) else None
    passed_over = None
    if (closing := closing_option(read)) and not _are_one_option(thread, closing, choice):
        passed_over, choice, likeliest = choice, closing, closing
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
    shown = [sentence for sentence in read.sentences if sentence.quote in taken]
    leaning = [(s, thread.sentence_before(s.quote)) for s in shown if s.leans]
    return MainDecision(
        problem=_problem(read, taken),
        choice=choice.quote if choice else None,
        titled=titled,
        reasons=reasons,
        against=against,
        outcome=outcome,
        undecided=undecided,
        solution=solution.id if solution else None,
        alternatives=_alternatives(card, read, choice, passed_over, outcome, taken),
        context={s.quote.id: quote for s, quote in leaning if quote and quote not in taken},
    )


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
    nearest = max(cosines, key=lambda sentence: cosines[sentence], default=None)
    if nearest is None or cosines[nearest] < _AKIN:
        return None
    if cosines[nearest] >= _SAME_OPTION:
        return nearest
    # "A rather than B" may be nearest to B, and then the miner's outcomes tell them apart.
    adopted = {quote.id for solution in thread.adopted() for quote in solution.quotes}
    return last if last.quote.id in adopted and nearest.quote.id not in adopted else nearest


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
    return possible_outcome(read.thread, choice.quote, OUTCOMES[int(chances.argmax())])


def _best(
    weights: Features,
    read: ReadThread,
    table: features.Table,
    taken: Sequence[Quote],
    least: Sequence[float],
) -> tuple[Quote, ...]:
    """The likeliest sentences that are not yet `taken`. `least` has a chance for each place."""
    chances = _shares(weights, table, [sentence.quote not in taken for sentence in read.sentences])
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
    card: Card,
    read: ReadThread,
    choice: Sentence | None,
    passed_over: Sentence | None,
    outcome: Outcome,
    taken: Sequence[Quote],
) -> tuple[Alternative, ...]:
    """`passed_over` would have been the choice, had the thread not closed with another."""

    def chance_of(solution: Solution, lead: Sentence) -> float:
        if passed_over and passed_over.quote in solution.quotes and solution.argued("con"):
            return 1.0
        own = features.alternative_features(read, choice, solution, lead)
        return float(expit(weigh(card.alternative, own)))

    scored = [
        (chance_of(solution, lead), solution)
        for solution, lead in other_options(read, choice)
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
    for argument in solution.arguments:
        new = [quote for quote in argument.quotes if quote.id in ids and _is_new(quote, shown)]
        if new and argument.stance != "unclear":
            return Argument(stance=argument.stance, quotes=(new[0],))
    return None


def _is_new(quote: Quote, taken: Iterable[Quote]) -> bool:
    return not any(say_the_same(quote.text, other.text) for other in taken)
