"""Match a question to a thread's Solutions, and score its sentences as reasons."""

import re
from collections import defaultdict
from dataclasses import dataclass
from math import log, sqrt

import numpy as np
from scipy.special import logsumexp, softmax

from whyso.agents.mining import Mined
from whyso.records import Quote, Solution, Thread
from whyso.retrieval.ranking import weigh
from whyso.retrieval.search import Hit, Search
from whyso.text.words import stems, without_urls

_WHY_NOT = re.compile(
    r"\b(?:not|no(?! longer)|never|against|reject\w*|turned down|dropped|abandon\w*|ruled out"
    r"|object\w*|decline\w*|passed over|wrong with)\b|n['’]t\b",
    re.IGNORECASE,
)
_VALUE = re.compile(r"(?<![\w.#-])\d+(?![\w-]|\.\d)")
_ABOUT_DESIGN = 0.3
_STANDING = {"adopted": 1, "open": 0, "rejected": -1}
_EMBEDDED = 60
_RERANKED = 20
_LOW_LOGIT = -6.0


@dataclass
class Reason:
    quote: Quote
    features: dict[str, float]
    score: float


@dataclass
class Reading:
    """One thread, read with a question in mind. Both lists have the best first."""

    mined: Mined
    solutions: list[Solution]
    reasons: list[Reason]
    chance: float = 0  # that the first Solution is the one asked about

    def weight(self) -> float:
        """How good its reasons are together, as log odds."""
        return float(logsumexp([reason.score for reason in self.reasons] or [0]))


def asked_about(question: str) -> str:
    """In "why X and not Y?" it is X."""
    return re.split(r"\b(?:rather than|instead of|and not|but not)\b", question)[0]


def asks_why_not(question: str) -> bool:
    return bool(_WHY_NOT.search(asked_about(question)))


def read_for_reasons(search: Search, question: str, hit: Hit, mined: Mined) -> Reading:
    thread, roles = mined.thread, mined.rationale.roles
    quotes = thread.sentences()
    if not quotes:
        return Reading(mined, [], [])
    position = {post.id: index for index, post in enumerate(thread.posts)}
    logit = np.array([_passage_logit(hit, position[quote.post], quote) for quote in quotes])
    logit = np.maximum(logit - logit.max(), _LOW_LOGIT)
    role = np.array([roles[quote.id] for quote in quotes])
    shared = _shared_words(question, quotes)

    promise = role.max(axis=1) + 2 * shared + logit / 12
    embedded = np.argsort(-promise)[:_EMBEDDED]
    asked, *vectors = search.embedder.embed([question, *(quotes[i].text for i in embedded)])
    cosine = np.zeros(len(quotes))
    cosine[embedded] = np.array(vectors) @ asked
    near = cosine + shared / 2
    match = _match_solutions(
        search, question, thread.solutions, dict(zip([q.id for q in quotes], near, strict=True))
    )
    argued, agreeing, stating = _ties(question, thread.solutions, match)

    # What answers a sentence that echoes the question tends to come just after it.
    echo = np.convolve(near, [0, 0.5, 0.3, 0.2])[: len(quotes)]
    lead_up = np.append(near[1:], 0)
    ties = np.array([argued[quote.id] for quote in quotes])
    promise = role[:, 1] + near + echo + ties / 2 + logit / 12
    late = _latecomers(thread)
    chosen = sorted([i for i in np.argsort(-promise) if quotes[i].author not in late][:_RERANKED])
    logits = search.reranker.score(question, [without_urls(quotes[i].text) for i in chosen])
    reasons = []
    for i, own_logit in zip(chosen, logits.tolist(), strict=True):
        quote = quotes[i]
        features = {
            "logit": own_logit,
            "passage_logit": logit[i],
            "cosine": cosine[i],
            "shared_words": shared[i],
            "echo": echo[i],
            "lead_up": lead_up[i],
            "solution": role[i, 0],
            "argument": role[i, 1],
            "log_argument": log(role[i, 1] + 0.02),
            "problem": role[i, 2],
            "argues": argued[quote.id],
            "agrees": agreeing[quote.id],
            "states": stating[quote.id],
            "description": float(quote.post == thread.opening_id and not asks_why_not(question)),
            "asks": float(quote.text.endswith("?")),
            "length": log(min(len(quote.text), 300)) / 4,
        }
        reasons.append(Reason(quote, features, weigh(search.ranking.reasons, features)))
    return Reading(
        mined,
        sorted(thread.solutions, key=lambda solution: -match[solution.id]),
        sorted(reasons, key=lambda reason: -reason.score),
        max(match.values(), default=0),
    )


def argue_about_values(question: str, readings: list[Reading]) -> bool:
    """False if the threads state a number that was asked about, but only ever as a given."""
    for value in _VALUE.findall(question):
        holds = re.compile(rf"(?<![\d.]){value}(?!\.?\d)").search
        roles = [
            max(reading.mined.rationale.roles[quote.id][:2])
            for reading in readings
            for quote in reading.mined.thread.sentences()
            if holds(quote.text)
        ]
        titled = any(holds(reading.mined.thread.title) for reading in readings)
        if roles and max(roles) < _ABOUT_DESIGN and not titled:
            return False
    return True


def _latecomers(thread: Thread) -> set[str]:
    """Whoever first spoke after the change went in had no part in deciding on it."""
    if thread.ending != "done" or not thread.closed:
        return set()
    in_time = [post for post in thread.posts if (post.date or "") <= thread.closed]
    return {p.author for p in thread.posts} - {p.author for p in [thread.posts[0], *in_time]}


def _passage_logit(hit: Hit, position: int, quote: Quote) -> float:
    holding = (logit for p, logit in hit.passages.items() if p.holds(position, quote.start))
    return next(holding, min(hit.passages.values(), default=0) - 1)


def _shared_words(question: str, quotes: list[Quote]) -> np.ndarray:
    """The share of the question that each sentence holds. Words rare in the thread count most."""
    asked = sorted(stems(question))
    said = [stems(quote.text) for quote in quotes]
    holds = np.array([[stem in own for stem in asked] for own in said], dtype=float)
    rarity = np.log((len(quotes) + 2) / (holds.sum(axis=0) + 1))
    return np.asarray(holds @ rarity / max(rarity.sum(), 1e-9))


def _match_solutions(
    search: Search, question: str, solutions: tuple[Solution, ...], near: dict[str, float]
) -> dict[str, float]:
    """How likely each Solution is the one that the question is about."""
    stated = (" ".join(quote.text for quote in solution.quotes[:4]) for solution in solutions)
    asked, *vectors = search.embedder.embed([asked_about(question), *map(without_urls, stated)])
    side = -1 if asks_why_not(question) else 1
    place = {id: index / len(near) for index, id in enumerate(near)}
    # Among many things adopted, most are details of the review.
    adopted = max(sum(solution.outcome == "adopted" for solution in solutions), 1)
    fits = [  # log odds, fitted on dev
        4.9 * (vector @ asked)
        + 3.0 * max(near[quote.id] for quote in solution.quotes)
        + 0.5 * max((near[quote.id] for quote in solution.argued()), default=0)
        + 0.2 * log(len(solution.quotes) + len(solution.argued()))
        + 2.6 * side * _STANDING[solution.outcome] / sqrt(adopted)
        + 0.4 * side * np.sign(len(solution.argued("pro")) - len(solution.argued("con")))
        - 0.9 * min(place[quote.id] for quote in solution.quotes)
        for solution, vector in zip(solutions, vectors, strict=True)
    ]
    shares = softmax(fits).tolist() if fits else []
    return {solution.id: share for solution, share in zip(solutions, shares, strict=True)}


def _ties(
    question: str, solutions: tuple[Solution, ...], match: dict[str, float]
) -> tuple[dict[str, float], dict[str, float], dict[str, float]]:
    """By Quote id: the match of the Solution that it argues about, sides as asked on, states."""
    asked = "con" if asks_why_not(question) else "pro"
    argued: dict[str, float] = defaultdict(float)
    agreeing: dict[str, float] = defaultdict(float)
    stating: dict[str, float] = defaultdict(float)
    for solution in solutions:
        stating |= {quote.id: match[solution.id] for quote in solution.quotes}
        for argument in solution.arguments:
            side = 0 if argument.stance == "unclear" else 1 if argument.stance == asked else -1
            for quote in argument.quotes:
                argued[quote.id], agreeing[quote.id] = match[solution.id], side * match[solution.id]
    return argued, agreeing, stating
