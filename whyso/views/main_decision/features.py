"""The signs by which a decision's sentences are chosen. Their weights are in the card."""

from collections.abc import Sequence
from math import log, log1p

import numpy as np
from scipy.special import logit, logsumexp, softmax

from whyso.agents.endings import is_closed_unmerged
from whyso.reader.marks import OUTCOMES
from whyso.records import Outcome, Solution, Thread
from whyso.views.main_decision.reading import ReadThread, Sentence

Table = list[dict[str, float]]


def choice_features(read: ReadThread) -> Table:
    """For each sentence: whether it states the option that the thread's decision is about."""
    thread, holders = read.thread, _holders(read.thread)
    done = thread.ending == "done"
    table = []
    for sentence in read.sentences:
        own, holder = _own_features(read, sentence), holders.get(sentence.quote.id)
        outcome = holder.outcome if holder else "open"
        leaning = _side(sentence)
        table.append(
            own
            | {
                "leads": float(holder is not None and holder.quotes[0] == sentence.quote),
                "argued": log1p(len(holder.argued())) if holder else 0.0,
                "restated": log1p(len(holder.quotes)) if holder else 0.0,
                "opens_pull": own["opening"] * (thread.kind == "pull"),
                "opens_done_issue": own["opening"] * (done and thread.kind != "pull"),
                "adopted": float(outcome == "adopted"),
                "rejected_though_done": float(done and outcome == "rejected"),
                "opposed_though_done": done * _opposition(holder),
                "side_if_done": done * leaning,
            }
        )
    return table


def outcome_features(read: ReadThread, choice: Sentence) -> dict[str, float]:
    thread, holder = read.thread, _holders(read.thread).get(choice.quote.id)
    shares = softmax([_mark(sentence, "reason") / 2 for sentence in read.sentences])
    opposition = [_opposition(solution) for solution in thread.solutions]
    return {
        "bias": 1.0,
        "side": float(shares @ [_side(sentence) for sentence in read.sentences]),
        "last_side": _side(read.sentences[-1]),
        "mined_adopted": float(holder is not None and holder.outcome == "adopted"),
        "mined_rejected": float(holder is not None and holder.outcome == "rejected"),
        "opposed": _opposition(holder),
        "most_opposed": max(opposition, default=0.0),
        "opening": float(choice.post == 0),
        "done": float(thread.ending == "done"),
        "dropped": float(thread.ending == "dropped"),
        "unmerged": float(is_closed_unmerged(thread)),
        "mail": float(thread.kind == "mail"),
        "still_open": float(thread.ending == "open" and thread.kind != "mail"),
    }


def argument_features(read: ReadThread, choice: Sentence | None, outcome: Outcome) -> Table:
    """For each sentence: whether it is a reason for the outcome, or weighs against it.

    Without a `choice`, the title states the option.
    """
    thread = read.thread
    holder = _holders(thread).get(choice.quote.id) if choice else None
    ours = {quote.id for quote in holder.argued()} if holder else set()
    stances = {
        quote.id: {"pro": 1.0, "con": -1.0, "unclear": 0.0}[argument.stance]
        for solution in thread.solutions
        for argument in solution.arguments
        for quote in argument.quotes
    }
    refused = outcome == "rejected"
    sign = -1.0 if refused else 1.0
    post, vector = (choice.post, choice.vector) if choice else (0, read.title)
    best = max(_mark(sentence, "reason") for sentence in read.sentences)
    table = []
    for sentence in read.sentences:
        own, id = _own_features(read, sentence), sentence.quote.id
        stance = sign * stances.get(id, 0.0)
        by_proposer = sentence.quote.author == thread.posts[post].author
        table.append(
            own
            | {
                "bias": 1.0,
                "behind": best - own["reason"],
                "is_choice": float(sentence is choice),
                "near_choice": float(sentence.vector @ vector) * (sentence is not choice),
                "same_post": sign * (sentence.post == post),
                "by_proposer": sign * by_proposer,
                "posts_away": log1p(abs(sentence.post - post)),
                "opening_if_refused": own["opening"] * refused,
                "problem_if_refused": own["problem"] * refused,
                "reason_if_refused": own["reason"] * refused,
                "refused": float(refused),
                "side": sign * _side(sentence),
                "tied": float(id in ours),
                "tied_stance": stance * (id in ours),
                "other_stance": stance * (id not in ours),
            }
        )
    return table


def alternative_features(
    read: ReadThread, choice: Sentence | None, solution: Solution, lead: Sentence
) -> dict[str, float]:
    """Whether a Solution competed with the choice. `lead` is its sentence that would be shown."""
    post, vector = (choice.post, choice.vector) if choice else (0, read.title)
    own = _own_features(read, lead)
    kept = ("choice", "solution", "problem", "on_title", "on_code", "length", "asks", "opening")
    return {name: own[name] for name in kept} | {
        "bias": 1.0,
        "near_choice": float(lead.vector @ vector),
        "same_post": float(lead.post == post),
        "by_proposer": float(lead.quote.author == read.thread.posts[post].author),
        "adopted": float(solution.outcome == "adopted"),
        "rejected": float(solution.outcome == "rejected"),
        "objections": log1p(len(solution.argued("con"))),
        "argued": log1p(len(solution.argued())),
        "side": _side(lead),
    }


def _own_features(read: ReadThread, sentence: Sentence) -> dict[str, float]:
    thread, text = read.thread, sentence.quote.text
    solution, argument, problem = logit(np.clip(sentence.roles, 0.02, 0.98)).tolist()
    return {
        "reason": _mark(sentence, "reason"),
        "choice": _mark(sentence, "choice"),
        "against": _mark(sentence, "against"),
        "leans": _mark(sentence, "leans"),
        "window_reason": _together(sentence.marks.reason),
        "solution": solution,
        "argument": argument,
        "problem": problem,
        "on_title": float(sentence.vector @ read.title),
        "opening": float(sentence.post == 0),
        "by_opener": float(sentence.quote.author == thread.posts[0].author),
        "lateness": sentence.post / len(thread.posts),
        "on_code": float(bool(thread.posts[sentence.post].path)),
        "asks": float(text.endswith("?")),
        "length": log(min(len(text), 200)),
    }


def _holders(thread: Thread) -> dict[str, Solution]:
    """By a Quote's id, the Solution that it states."""
    return {quote.id: solution for solution in thread.solutions for quote in solution.quotes}


def _opposition(solution: Solution | None) -> float:
    """How far the arguments against a Solution outnumber those for it."""
    if solution is None:
        return 0.0
    return log1p(len(solution.argued("con"))) - log1p(len(solution.argued("pro")))


def _side(sentence: Sentence) -> float:
    """From 1, where its window reads as if the subject was adopted, to -1 for rejected."""
    chances = dict(zip(OUTCOMES, softmax(sentence.marks.outcome), strict=True))
    return float(chances["adopted"] - chances["rejected"])


def _mark(sentence: Sentence, name: str) -> float:
    return float(getattr(sentence.marks, name)[sentence.place])


def _together(logits: Sequence[float]) -> float:
    return float(logsumexp(logits))
