"""Puts a decision together: first from what the record knows, and then from what is sure enough."""

from collections.abc import Iterable, Sequence

import numpy as np

from whyso.agents.endings import possible_outcome, recorded_outcome, went_on_elsewhere
from whyso.records import Alternative, Argument, MainDecision, Outcome, Quote, Solution
from whyso.text.words import say_the_same
from whyso.views.main_decision.card import Card, Thresholds
from whyso.views.main_decision.reading import ReadThread
from whyso.views.main_decision.stated import MOST_ALTERNATIVES, MOST_PROBLEM_SENTENCES, MOST_REASONS
from whyso.views.main_decision.weighing import Weighed, is_titled, weighed

_LEAST_PROBLEM = 0.4


def decide(card: Card, read: ReadThread) -> MainDecision:
    if read.sentences:
        return told(weighed(card, read), card.thresholds)
    outcome, undecided = recorded_outcome(read.thread), went_on_elsewhere(read.thread)
    return MainDecision(titled=is_titled(read.thread), outcome=outcome, undecided=undecided)


def told(found: Weighed, least: Thresholds) -> MainDecision:
    read, thread, titled = found.read, found.read.thread, is_titled(found.read.thread)
    is_sure = found.choice.chance >= (least.beside_title if titled else least.choice)
    stated = [found.choice.sentence.quote] * is_sure
    if not stated and thread.kind == "issue" and not thread.bug:
        titled |= found.titled >= least.titled
    undecided = went_on_elsewhere(thread) and thread.fate != "done"
    if not (stated or titled):
        return MainDecision(problem=_problem(read, []), undecided=undecided)
    outcome = "open" if undecided else _outcome(found, least, titled)
    why, other_side = (found.con, found.pro) if outcome == "rejected" else (found.pro, found.con)
    each_least = [least.reason, *[least.more] * (MOST_REASONS - 1)]
    reasons = _best(read, _as_reasons(found, why), stated, each_least)
    against = _best(read, other_side, [*stated, *reasons], [least.against])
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
        alternatives=_alternatives(found, least, outcome, taken),
        context={id: quote for id, quote in before.items() if quote and quote not in taken},
    )


def _outcome(found: Weighed, least: Thresholds, titled: bool) -> Outcome:
    thread, fate = found.read.thread, found.read.thread.fate
    if (recorded := recorded_outcome(thread)) != "open":
        return recorded
    # The fate is shown too, and is about the very thing that the title names.
    if titled and fate in ("done", "refused"):
        return "adopted" if fate == "done" else "rejected"
    guess = max(found.outcomes, key=found.outcomes.__getitem__)
    if found.outcomes[guess] < least.outcome or (titled and fate in ("open", "stalled")):
        return "open"
    return possible_outcome(thread, found.choice.sentence.quote, guess)


def _as_reasons(found: Weighed, chances: np.ndarray) -> np.ndarray:
    """A thread that changed course gives the reason between the two proposals."""
    chosen, earlier = found.choice.sentence, found.choice.passed_over
    if not (earlier and earlier.post < chosen.post):
        return chances
    between = chances * [earlier.post < s.post <= chosen.post for s in found.read.sentences]
    # The best of those is as likely as the best of all had seemed.
    return np.asarray(between * chances.max() / between.max())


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
        if s.roles[2] >= _LEAST_PROBLEM and _is_new(s.quote, taken)
        # A lone link, or a lead-in to a pasted log, says nothing on the screen.
        if s.quote.text.split()[1:] and not s.quote.text.endswith(":")
    ]
    best = sorted(stating, key=lambda sentence: -sentence.roles[2])[:MOST_PROBLEM_SENTENCES]
    return tuple(sentence.quote for sentence in stating if sentence in best)


def _alternatives(
    found: Weighed, least: Thresholds, outcome: Outcome, taken: Sequence[Quote]
) -> tuple[Alternative, ...]:
    read, chosen, passed_over = found.read, found.choice.sentence, found.choice.passed_over
    chances = {s.quote.id: chance for s, chance in zip(read.sentences, found.rival, strict=True)}

    def chance_of(solution: Solution) -> float:
        if passed_over and passed_over.quote in solution.quotes and solution.argued("con"):
            return 1.0
        return float(chances.get(solution.quotes[0].id, 0))

    real = [
        solution
        for solution in sorted(read.thread.solutions, key=chance_of, reverse=True)
        if chance_of(solution) >= least.alternative
        and chosen.quote not in solution.quotes
        and _is_new(solution.quotes[0], taken)
        # What went in beside the choice did not compete with it.
        and (solution.outcome != "adopted" or outcome == "rejected")
    ]
    return tuple(
        Alternative(
            solution=s.id,
            quote=s.quotes[0],
            outcome=s.outcome,
            argument=_surest_argument(read, s, taken),
        )
        for s in real[:MOST_ALTERNATIVES]
    )


def _surest_argument(
    read: ReadThread, solution: Solution, taken: Sequence[Quote]
) -> Argument | None:
    """Only from what was read, which leaves out latecomers and orders to a model."""
    shown = [*taken, solution.quotes[0]]
    # An objection comes first, since it says why the option was not taken.
    for stance in ("con", "pro"):
        ids = {quote.id for quote in solution.argued(stance)}
        if new := [s for s in read.sentences if s.quote.id in ids and _is_new(s.quote, shown)]:
            surest = max(new, key=lambda sentence: sentence.cues[stance])
            return Argument(stance=stance, quotes=(surest.quote,))
    return None


def _is_new(quote: Quote, taken: Iterable[Quote]) -> bool:
    return not any(say_the_same(quote.text, other.text) for other in taken)
