"""Puts the reading of the discussions together with that of the repository.

A thread says how something came about, and the code says what holds today, so both are kept when
both answer. The thread leads unless the repository is clearly the likelier to hold the answer.
"""

from collections.abc import Sequence

from whyso.reader.reading import Reading
from whyso.text.words import say_the_same

# docs/evaluation.md has what these cost the tracker's own questions, and how they were chosen.
_LIKELIER = 9  # how many times the discussions' odds the repository needs in order to lead
_LEAST_TO_LEAD = 0.5
# The side that does not lead is shown if it, and its best thread, have at least these chances.
_LEAST_BESIDE, _LEAST_OF_BEST = 0.7, 0.5
_PLACE_OF_OTHER = 3  # among the reasons


def together(discussions: Sequence[Reading], repository: Sequence[Reading]) -> list[Reading]:
    """Each list has its best reason first, and so has the result."""
    if not (discussions and repository):
        return [*discussions, *repository]
    said, committed = _chance(discussions), _chance(repository)
    is_likelier = committed * (1 - said) > _LIKELIER * said * (1 - committed)
    if committed >= _LEAST_TO_LEAD and (is_likelier or not discussions[0].answers):
        return _beside(repository, discussions)
    return _beside(discussions, repository)


def _chance(readings: Sequence[Reading]) -> float:
    """That any of them answers."""
    return min(sum(reading.chance for reading in readings), 1) * readings[0].answers


def _beside(leading: Sequence[Reading], others: Sequence[Reading]) -> list[Reading]:
    """The other side's best reason gets a place among the first few, if it is likely and new."""
    other, best = others[0], others[0].reasons[0]
    is_likely = _chance(others) >= _LEAST_BESIDE and other.chance >= _LEAST_OF_BEST
    if not is_likely or say_the_same(best.quote.text, leading[0].reasons[0].quote.text):
        return list(leading)
    first, *rest = map(_making_room, leading)
    placed = best.model_copy(update={"rank": _PLACE_OF_OTHER})
    return [first, other.model_copy(update={"reasons": (placed,)}), *rest]


def _making_room(reading: Reading) -> Reading:
    reasons = tuple(
        reason.model_copy(update={"rank": reason.rank + (reason.rank >= _PLACE_OF_OTHER)})
        for reason in reading.reasons
    )
    return reading.model_copy(update={"reasons": reasons})
