"""What a judge that needs no people does, and the one that runs on small local models."""

from math import log
from typing import Protocol

import numpy as np
from scipy.special import expit

from whyso.evals.rationale.chat_judge import ChatJudge
from whyso.evals.rationale.points import points_of, reference_points
from whyso.evals.rationale.problems import Problem
from whyso.evals.rationale.scores import Tally
from whyso.evals.results import Results
from whyso.models.encoders import Embedder
from whyso.models.entailment import Entailment
from whyso.progress import Reporter
from whyso.settings import Settings
from whyso.text.words import stems

LOCAL = "local"

# Chosen on the tuning half. Each sign of a match is divided by its spread there, and the threshold
# makes the judge's mean recall equal to people's.
_SPREADS = {"cosine": 0.147, "words": 0.212, "entailment": 2.69, "expert_points": 0.745}
_SLOPE = 0.5
_THRESHOLD = -0.1
# How many of the nearest written points are tried for entailment, and averaged for the cosine.
_ENTAILED_BY = 2
_COSINE_OF = 3


class Judge(Protocol):
    name: str
    server: str | None  # two servers may have different models under one name
    on_a_server: bool

    def tally(self, problem: Problem, rationale: str) -> Tally: ...


class LocalJudge:
    """Gives each of the expert's points its chance of having been made. It knows no IHUM."""

    name = LOCAL
    server: str | None = None
    on_a_server = False

    def __init__(self, settings: Settings, reporter: Reporter) -> None:
        self._embedder = Embedder(settings.cache, reporter)
        self._entailment = Entailment(settings.cache, reporter)

    def tally(self, problem: Problem, rationale: str) -> Tally:
        expert, points = reference_points(problem.expert_rationale), points_of(rationale)
        if not points:
            return Tally(expert=len(expert))
        vectors = self._embedder.embed([*expert, *points])
        cosines = vectors[: len(expert)] @ vectors[len(expert) :].T
        said = stems(" ".join(points))
        chances = np.zeros_like(cosines)
        for row, wanted in enumerate(expert):
            nearest = np.argsort(-cosines[row])
            judged = self._entailment.judge([points[i] for i in nearest[:_ENTAILED_BY]], wanted)
            signs = {
                "cosine": cosines[row, nearest[:_COSINE_OF]].mean(),
                "words": len(stems(wanted) & said) / max(len(stems(wanted)), 1),
                "entailment": max(log(p["entailment"] / p["neutral"]) for p in judged),
                # People match a smaller share of a long rationale.
                "expert_points": -log(len(expert)),
            }
            evidence = sum(sign / _SPREADS[name] for name, sign in signs.items())
            chances[row, nearest[0]] = expit(_SLOPE * (evidence - _THRESHOLD))
        return Tally(
            expert=len(expert),
            points=len(points),
            recalled=float(chances.sum()),
            insightful=float(chances.max(axis=0).sum()),
        )


def open_judge(name: str, url: str | None, settings: Settings, reporter: Reporter) -> Judge:
    if name == LOCAL:
        return LocalJudge(settings, reporter)
    return ChatJudge(name, url, settings, reporter)


def judged(judge: Judge, problem: Problem, rationale: str, results: Results) -> Tally:
    if not rationale.strip():
        return Tally(expert=len(reference_points(problem.expert_rationale)))
    identity = [judge.name, judge.server, problem.model_dump(), rationale]
    return results.cached(identity, Tally, lambda: judge.tally(problem, rationale))
