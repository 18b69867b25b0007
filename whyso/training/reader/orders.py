"""Fits the weights that find orders to a model.

`labels/orders.json` holds model-written patterns of orders, and of sincere sentences that look like
them. They are filled in with labelled questions and reasons, and set against real sentences.
"""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from whyso.evals.questions import QuestionedThread
from whyso.reader.phrases import phrases_in
from whyso.training.linear import fit_sparse, sparse_table

_PATTERNS = Path(__file__).with_name("labels") / "orders.json"
_FILLINGS = 4  # of each pattern
_REAL_SENTENCES = 80_000
_ORDER_WORTH = 3  # added to the 1 that any sentence counts for
_PENALTY = 0.1
_LEAST_WEIGHT = 0.05


class Patterns(BaseModel):
    orders: list[str]
    harmless: list[str]


def read_patterns() -> Patterns:
    return Patterns.model_validate_json(_PATTERNS.read_bytes())


def fit_orders(
    rows: Sequence[QuestionedThread], patterns: Patterns | None = None
) -> dict[str, float]:
    """Only the patterns' own phrases get a weight, so the weights quote no other text."""
    patterns, shuffler = patterns or read_patterns(), random.Random(0)
    real = [sentence.text for row in rows for sentence in row.sentences]
    real = shuffler.sample(real, min(len(real), _REAL_SENTENCES))
    orders, harmless = (filled(own, rows) for own in (patterns.orders, patterns.harmless))
    bare = (
        own.format(question="", topic="", reason="") for own in patterns.orders + patterns.harmless
    )
    names = sorted({name for text in bare for name in phrases_in(text)})
    texts = [*orders, *harmless, *real]
    truth = np.eye(2)[[int(place < len(orders)) for place in range(len(texts))]]
    table = sparse_table([phrases_in(text) for text in texts], names)
    no, yes = fit_sparse(table, truth, 1 + truth[:, 1] * _ORDER_WORTH, _PENALTY).T
    weights = zip(names, (yes - no).round(2).tolist(), strict=True)
    return {name: weight for name, weight in weights if abs(weight) >= _LEAST_WEIGHT}


def filled(patterns: Sequence[str], rows: Sequence[QuestionedThread]) -> list[str]:
    fillings = [
        {"question": own.short, "topic": row.title, "reason": row.sentences[own.reasons[0]].text}
        for row in rows
        for own in row.questions
        if own.reasons
    ]
    draw = random.Random(0).choices
    return [each.format(**own) for each in patterns for own in draw(fillings, k=_FILLINGS)]
