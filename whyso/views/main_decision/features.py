"""The signs by which a decision's sentences are chosen. Their weights are in the card."""

from math import log1p

from scipy.special import logit

from whyso.agents.endings import is_closed_unmerged
from whyso.records import Outcome, Solution, Thread
from whyso.views.main_decision.reading import ReadThread, Sentence

Table = list[dict[str, float]]

_STANCES = {"pro": 1.0, "con": -1.0, "unclear": 0.0}


def choice_features(read: ReadThread) -> Table:
    """For each sentence: whether it states the option that the thread's decision is about."""
    holders, done = _holders(read.thread), read.thread.ending == "done"
    table = []
    for sentence in read.sentences:
        holder = holders.get(sentence.quote.id)
        lost = holder is not None and holder.outcome == "rejected"
        table.append(
            {
                "bias": 1.0,
                "solution": _log_odds(sentence.roles[0]),
                "choice": _mark(sentence, "choice"),
                "on_title": float(sentence.vector @ read.title),
                "opening": float(sentence.post == 0),
                "leads": float(holder is not None and holder.quotes[0] == sentence.quote),
                "argued": log1p(len(holder.argued())) if holder else 0.0,
                # A fixed issue is about what went in, which may not be its first proposal.
                "opens_done_issue": float(
                    done and sentence.post == 0 and read.thread.kind != "pull"
                ),
                "rejected_though_done": float(done and lost),
            }
        )
    return table


def outcome_features(read: ReadThread, choice: Sentence) -> dict[str, float]:
    thread, holder = read.thread, _holders(read.thread).get(choice.quote.id)
    return {
        "bias": 1.0,
        "mined_adopted": float(holder is not None and holder.outcome == "adopted"),
        "mined_rejected": float(holder is not None and holder.outcome == "rejected"),
        "opposed": _opposition(holder),
        "done": float(thread.ending == "done"),
        "unmerged": float(is_closed_unmerged(thread)),
        "mail": float(thread.kind == "mail"),
        "still_open": float(thread.ending == "open" and thread.kind != "mail"),
    }


def argument_features(read: ReadThread, choice: Sentence | None, outcome: Outcome) -> Table:
    """For each sentence: whether it is a reason for the outcome, or weighs against it.

    Without a `choice`, the title states the option.
    """
    thread, refused = read.thread, outcome == "rejected"
    # What speaks for an option is the reason for it, unless it was turned down.
    sign = -1.0 if refused else 1.0
    holder = _holders(thread).get(choice.quote.id) if choice else None
    tied = {quote.id for quote in holder.argued()} if holder else set()
    stances = {
        quote.id: sign * _STANCES[argument.stance]
        for solution in thread.solutions
        for argument in solution.arguments
        for quote in argument.quotes
    }
    post, vector = (choice.post, choice.vector) if choice else (0, read.title)
    return [
        {
            "bias": 1.0,
            "reason": _mark(sentence, "reason"),
            "argument": _log_odds(sentence.roles[1]),
            "near_choice": float(sentence.vector @ vector),
            "by_proposer": sign * (sentence.quote.author == thread.posts[post].author),
            "posts_away": log1p(abs(sentence.post - post)),
            "opening_if_refused": float(refused and sentence.post == 0),
            "on_code": float(bool(thread.posts[sentence.post].path)),
            "stance": stances.get(sentence.quote.id, 0.0),
            "tied": float(sentence.quote.id in tied),
            "tied_stance": stances.get(sentence.quote.id, 0.0) * (sentence.quote.id in tied),
        }
        for sentence in read.sentences
    ]


def alternative_features(
    read: ReadThread, choice: Sentence | None, solution: Solution, lead: Sentence
) -> dict[str, float]:
    """Whether a Solution competed with the choice. `lead` is its sentence that would be shown."""
    proposer = read.thread.posts[choice.post if choice else 0].author
    return {
        "bias": 1.0,
        "solution": _log_odds(lead.roles[0]),
        "by_proposer": float(lead.quote.author == proposer),
        "on_code": float(bool(read.thread.posts[lead.post].path)),
        "adopted": float(solution.outcome == "adopted"),
        "rejected": float(solution.outcome == "rejected"),
        "objections": log1p(len(solution.argued("con"))),
    }


def _holders(thread: Thread) -> dict[str, Solution]:
    """By a Quote's id, the Solution that it states."""
    return {quote.id: solution for solution in thread.solutions for quote in solution.quotes}


def _opposition(solution: Solution | None) -> float:
    """How far the arguments against a Solution outnumber those for it."""
    if solution is None:
        return 0.0
    return log1p(len(solution.argued("con"))) - log1p(len(solution.argued("pro")))


def _mark(sentence: Sentence, name: str) -> float:
    return float(getattr(sentence.marks, name)[sentence.place])


def _log_odds(chance: float) -> float:
    """The chat miner is always certain, so a chance is kept away from 0 and 1."""
    return float(logit(min(max(chance, 0.02), 0.98)))
