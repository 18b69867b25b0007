"""How likely each sentence is to play each part in a thread's decision, and how that ended."""

from dataclasses import dataclass

import numpy as np

from whyso.agents.endings import is_refused
from whyso.models.linear import Features, sigmoid, softmax, weigh
from whyso.reader.marks import OUTCOMES
from whyso.records import Outcome, Thread
from whyso.views.main_decision import features
from whyso.views.main_decision.card import Card
from whyso.views.main_decision.reading import ReadThread, Sentence

_AKIN = 0.4  # the least cosine between two sentences about one option


@dataclass(frozen=True, eq=False)
class Choice:
    sentence: Sentence  # the likeliest to state the option
    chance: float
    passed_over: Sentence | None = None  # a likelier one, if the thread closed with this instead


@dataclass(frozen=True, eq=False)
class Weighed:
    """Each array has a chance for each sentence that was read."""

    read: ReadThread
    choice: Choice
    titled: float  # the chance that the title states the option
    pro: np.ndarray
    con: np.ndarray
    rival: np.ndarray
    outcomes: dict[Outcome, float]


def weighed(card: Card, read: ReadThread) -> Weighed:
    """The thread must have a sentence that was read."""
    table = features.sentence_features(read)
    choice = likeliest_choice(card, read, table)
    table = features.beside_choice(read, table, choice.sentence)
    pro, con, rival = (_chances(weights, table) for weights in (card.pro, card.con, card.rival))
    own = features.outcome_features(read, choice.sentence, pro, con)
    outcomes = softmax([weigh(card.outcomes.get(outcome, {}), own) for outcome in OUTCOMES])
    [titled] = _chances(card.titled, [features.title_features(read)])
    return Weighed(
        read,
        choice,
        float(titled),
        pro,
        con,
        rival,
        dict(zip(OUTCOMES, outcomes.tolist(), strict=True)),
    )


def is_titled(thread: Thread) -> bool:
    """What a pull request or a refused request asked for is in its title and its opening."""
    was_refused = is_refused(thread) or (thread.kind == "issue" and thread.fate == "refused")
    return thread.kind == "pull" or was_refused


def likeliest_choice(card: Card, read: ReadThread, table: features.Table) -> Choice:
    allowed = [sentence.post == 0 or not is_titled(read.thread) for sentence in read.sentences]
    chances = _chances(card.choice, table) * allowed
    best, closing = read.sentences[int(chances.argmax())], _closing_option(read)
    if closing and closing is not best and not _are_one_option(read.thread, closing, best):
        return Choice(closing, 1.0, passed_over=best)
    return Choice(best, float(chances.max()))


def _closing_option(read: ReadThread) -> Sentence | None:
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


def _are_one_option(thread: Thread, one: Sentence, other: Sentence) -> bool:
    return any(one.quote in s.quotes and other.quote in s.quotes for s in thread.solutions)


def _chances(weights: Features, table: features.Table) -> np.ndarray:
    return sigmoid([weigh(weights, own) for own in table])
