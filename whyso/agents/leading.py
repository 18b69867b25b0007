"""Puts the reading of the discussions together with that of the repository.

A thread says how something came about, and the code says what holds today, so both are kept when
both answer. The thread leads unless the repository's answer is clearly the likelier.
"""

from collections.abc import Sequence
from math import log

from whyso.reader.reading import Reading
from whyso.text.words import say_the_same

# In log odds; docs/repository.md says how they were chosen.
_HEAD_START = 1.0  # of the discussions
_LEAST_ALONE = 0.0  # at which the repository answers a question that no discussion does
_LEAST_BESIDE = -0.5  # at which it is shown beside a discussion
_PLACE_OF_OTHER = 3  # among the reasons


def together(discussions: Sequence[Reading], repository: Sequence[Reading]) -> list[Reading]:
    """Each list has its best reason first, and so has the result."""
    if not (discussions and repository):
        return [*discussions, *repository]
    said, committed = _odds(discussions), _odds(repository)
    if discussions[0].answers and not (repository[0].answers and committed > said + _HEAD_START):
        return _ranked(discussions, repository[:1] if committed >= _LEAST_BESIDE else [])
    if repository[0].answers and committed >= _LEAST_ALONE:
        return _ranked(repository, discussions[:1])
    return list(discussions)


def _odds(readings: Sequence[Reading]) -> float:
    chance = min(max(readings[0].chance, 1e-6), 1 - 1e-6)
    return log(chance / (1 - chance))


def _ranked(leading: Sequence[Reading], others: Sequence[Reading]) -> list[Reading]:
    """The other's best reason gets a place among the first few, if it answers and is new."""
    first = leading[0].reasons[0].quote.text
    others = [o for o in others if o.answers and not say_the_same(o.reasons[0].quote.text, first)]
    if not others:
        return list(leading)
    best = others[0].reasons[0].model_copy(update={"rank": _PLACE_OF_OTHER})
    moved = [
        reading.model_copy(
            update={
                "reasons": tuple(
                    reason.model_copy(update={"rank": reason.rank + (reason.rank >= best.rank)})
                    for reason in reading.reasons
                )
            }
        )
        for reading in leading
    ]
    return [moved[0], others[0].model_copy(update={"reasons": (best,)}), *moved[1:]]
